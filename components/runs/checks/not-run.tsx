import type { ReactNode } from 'react';
import { More } from '@/components/ui/more';
import { type Outcome, OutcomeMark } from '@/components/ui/outcome';
import { Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { listOf, plural } from '@/lib/system/words';
import { type Column, groupsOf, keyOf } from './model';

const NAMES_IN_SIGHT = 6;
const ROW = 'grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[2fr_3fr]';

interface Gap {
  outcome: Outcome;
  reason: string | null;
  repos: string[];
}

function gapsOf({ squares, downstream }: Column, repos: readonly string[], outcomes: Outcome[]): Gap[] {
  if (squares.length === 0) return [];
  const chosen = squares.filter(({ outcome }) => outcomes.includes(outcome));
  const gaps = groupsOf(chosen, (square) => `${square.outcome} ${square.reason}`).map((group) => ({
    ...group[0],
    repos: group.flatMap(({ repo }) => repo ?? []),
  }));
  if (!downstream || squares.some(({ repo }) => repo === null)) return gaps;
  const covered = new Set([...downstream, ...squares.map(({ repo }) => repo)]);
  const leftOut: Gap[] = [
    { outcome: 'not_applicable', reason: 'it leaves out downstream repositories', repos: downstream },
    {
      outcome: 'not_applicable',
      reason: 'the gate is not declared there',
      repos: repos.filter((repo) => !covered.has(repo)),
    },
  ];
  return [...gaps, ...leftOut.filter((gap) => gap.repos.length > 0)];
}

interface NotRunProps {
  columns: Column[];
  repos: readonly string[];
  /** The outcomes that count as not run. */
  outcomes: Outcome[];
}

/** Each gate's gaps, with the repositories that share a reason on one line. */
export function NotRun({ columns, repos, outcomes }: NotRunProps): ReactNode {
  const gates = columns
    .map((column) => ({ column, gaps: gapsOf(column, repos, outcomes) }))
    .filter(({ gaps }) => gaps.length > 0);
  const idle = groupsOf(
    columns.filter(({ squares }) => squares.length === 0),
    ({ reason }) => reason ?? '',
  );
  if (gates.length + idle.length === 0) return null;
  return (
    <Section id="not-run" title="What did not run, and why">
      <Rows>
        {gates.map(({ column, gaps }) => (
          <li key={keyOf(column)} className={ROW}>
            <div className="min-w-0">
              <p className="wrap-anywhere">
                <span className="font-medium">{column.id}</span>{' '}
                {column.title !== column.id && <span className="text-muted">{column.title}</span>}
              </p>
              <SourceRef source={column.source} />
            </div>
            <div className="flex min-w-0 flex-col gap-1">
              {gaps.map((gap) => (
                <GapLine key={`${gap.outcome} ${gap.reason}`} {...gap} />
              ))}
            </div>
          </li>
        ))}
        {idle.map((group) => (
          <li key={group[0].reason} className={ROW}>
            <p className="wrap-anywhere font-medium">{group.map(({ id }) => id).join(', ')}</p>
            <GapLine outcome="not_applicable" reason={group[0].reason} repos={[]} />
          </li>
        ))}
      </Rows>
    </Section>
  );
}

function GapLine({ outcome, reason, repos }: Gap): ReactNode {
  return (
    <div className="wrap-anywhere">
      <OutcomeMark outcome={outcome} />
      {repos.length > 0 && ` in ${listOf(repos, NAMES_IN_SIGHT)}`}
      {reason && <span className="text-muted">: {reason}.</span>}
      {repos.length > NAMES_IN_SIGHT && (
        <More label={`All ${plural(repos.length, 'repository', 'repositories')}`}>
          <p className="text-muted">{repos.join(', ')}</p>
        </More>
      )}
    </div>
  );
}
