import type { ReactNode } from 'react';
import type { GateHistory } from '@/lib/engine/packs/review/history';
import type { PackDetail } from '@/lib/engine/packs/review/review';
import { formatDuration, plural } from '@/lib/system/words';

export type PackSummary = PackDetail['summary'];

const Faint = ({ children }: { children: ReactNode }): ReactNode => <span className="text-faint">{children}</span>;

export const characters = (count: number): ReactNode =>
  count === 0 ? <Faint>nothing</Faint> : `${count.toLocaleString('en')} character${count === 1 ? '' : 's'}`;

export function packReach({ bound_to, scope }: PackSummary): string {
  if (bound_to) return `The repository ${bound_to}`;
  return scope ? `The scope ${scope}` : 'Every repository';
}

export function contentsOf({ gates, toggles, rules, skills, agents }: PackSummary): string {
  const counts = Object.entries({ gate: gates, toggle: toggles, rule: rules, skill: skills, agent: agents });
  const parts = counts.flatMap(([kind, count]) =>
    count === null ? `${kind}s unreadable` : count > 0 ? plural(count, kind) : [],
  );
  return parts.join(', ') || 'empty';
}

/** Why a pack has no history. */
export const NoGate = ({ pack }: { pack: PackSummary }): ReactNode => (
  <Faint>{pack.gates === null ? 'unknown' : 'no gate'}</Faint>
);

export function GateTime({ history }: { history: GateHistory }): ReactNode {
  return history.mean_seconds === null ? <Faint>never ran</Faint> : `${formatDuration(history.mean_seconds)} a run`;
}

/** A blocked gate checked nothing, so it is counted apart from a failure. */
export function Caught({ history: { runs, caught, blocked } }: { history: GateHistory }): ReactNode {
  if (runs === 0) return <Faint>never ran</Faint>;
  if (runs === blocked) return <span className="text-warn">blocked in {plural(runs, 'run')}</span>;
  return (
    <>
      {caught > blocked ? <span className="font-medium">{caught - blocked}</span> : 'nothing'} in {plural(runs, 'run')}
      {blocked > 0 && <span className="text-warn">, blocked in {blocked}</span>}
    </>
  );
}

export function historyBasis(runs: number): string {
  return runs === 0
    ? 'No run is recorded yet.'
    : `Time and catches are from the last ${plural(runs, 'run')}; a catch is a run in which a gate failed.`;
}
