import type { ReactNode } from 'react';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code } from '@/components/ui/text';
import type { ExecutorHealth } from '@/lib/engine/advisors/executors';
import type { listExecutors } from '@/lib/operations/advisors/executors';
import type { OutputOf } from '@/lib/operations/operation';

const HEALTH_MARKS: Record<ExecutorHealth['state'], ReactNode> = {
  usable: <StatusMark status="passed">Usable</StatusMark>,
  untested: <StatusMark status="not_attempted">Untested</StatusMark>,
  failing: <StatusMark status="failed">Last call failed</StatusMark>,
  unusable: <StatusMark status="blocked">Unusable</StatusMark>,
};

const ENFORCEMENT = { enforced: 'Enforced', declared: <span className="text-warn">Only declared</span> };

export function Executors({ executors }: Pick<OutputOf<typeof listExecutors>, 'executors'>): ReactNode {
  const head = (
    <>
      <Th>Executor</Th>
      <Th secondary>Modes</Th>
      <Th secondary>Read-only</Th>
      <Th secondary>Budget</Th>
      <Th>Health</Th>
    </>
  );
  return (
    <Table label="Executors" head={head}>
      {executors.map(({ name, adapter, provider, model, role, modes, read_only, budget, health }) => (
        <Tr key={name}>
          <Td>
            <p className="font-medium">
              {name} {model && <Code>{model}</Code>}
            </p>
            <p className="text-muted">
              {[provider ?? 'Unknown provider', `through ${adapter}`, role].filter(Boolean).join(' · ')}
            </p>
          </Td>
          <Td secondary>{modes.join(', ')}</Td>
          <Td secondary>{ENFORCEMENT[read_only]}</Td>
          <Td secondary>{ENFORCEMENT[budget]}</Td>
          <Td className="max-w-sm">
            {HEALTH_MARKS[health.state]}
            <p className="wrap-anywhere text-muted first-letter:uppercase">
              {health.why}. {health.next}
            </p>
          </Td>
        </Tr>
      ))}
    </Table>
  );
}
