import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Point } from '@/lib/engine/metrics/sample';
import { amount } from '@/lib/engine/metrics/words';
import { lineName, runHref } from './chart-layout';

export function SampleTable({ points, runsHere }: { points: Point[]; runsHere: string[] }): ReactNode {
  const head = (
    <>
      <Th>Task</Th>
      <Th>Repository</Th>
      <Th numeric>Value</Th>
      <Th secondary className="pl-10">
        Gate
      </Th>
      <Th secondary>Machine</Th>
      <Th numeric>When</Th>
    </>
  );
  return (
    <Table label="Samples" head={head}>
      {points.map((point, index) => {
        const { task, repo, value, unit, reason, gate_status: status, machine, at } = point;
        const href = runHref(point, runsHere);
        return (
          <Tr key={index}>
            <Td>
              {href ? (
                <TextLink href={href}>{task}</TextLink>
              ) : (
                <span title="Its run is not in these records">{task || '–'}</span>
              )}
            </Td>
            <Td>{lineName(repo)}</Td>
            <Td numeric>
              {value === null ? <StatusMark status="missing">No value</StatusMark> : amount(value, unit)}
              {status === 'failed' && <p className="text-bad text-xs sm:hidden">gate failed</p>}
              {reason && <p className="text-faint text-xs">{reason}</p>}
            </Td>
            <Td secondary className="pl-10 text-faint">
              {status === 'passed' || status === 'failed' ? <StatusMark status={status} /> : 'not recorded'}
            </Td>
            <Td secondary className="text-muted">
              {machine ?? '–'}
            </Td>
            <Td numeric className="text-muted">
              <Time at={Date.parse(at)} />
            </Td>
          </Tr>
        );
      })}
    </Table>
  );
}
