import type { ReactNode } from 'react';
import { type Status, StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code } from '@/components/ui/text';
import type { ExecutorHealth } from '@/lib/engine/advisors/executors';
import type { listExecutors } from '@/lib/operations/advisors/executors';
import type { OutputOf } from '@/lib/operations/operation';

const Enforcement = ({ how }: { how: 'enforced' | 'declared' }): ReactNode =>
  how === 'enforced' ? 'Enforced' : <span className="text-warn">Only declared</span>;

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
          <Td secondary>
            <Enforcement how={read_only} />
          </Td>
          <Td secondary>
            <Enforcement how={budget} />
          </Td>
          <Td className="max-w-sm">
            <HealthMark health={health} />
            <p className="wrap-anywhere text-muted first-letter:uppercase">
              {health.why}. {health.next}
            </p>
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

const HEALTH: Record<ExecutorHealth['state'], [Status, string]> = {
  usable: ['passed', 'Usable'],
  untested: ['not_attempted', 'Untested'],
  failing: ['failed', 'Last call failed'],
  unusable: ['blocked', 'Unusable'],
};

function HealthMark({ health: { state } }: { health: ExecutorHealth }): ReactNode {
  const [status, word] = HEALTH[state];
  return <StatusMark status={status}>{word}</StatusMark>;
}
