import type { ReactNode } from 'react';
import { More } from '@/components/ui/more';
import { type Outcome, OutcomeMark } from '@/components/ui/outcome';
import { Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { listOf, plural } from '@/lib/system/words';
import { type Column, groupBy, keyOf } from './model';

const NAMES_IN_SIGHT = 6;

interface Gap {
  outcome: Outcome;
  reason: string | null;
  repos: string[];
}

function gapsOf({ squares, reason, downstream }: Column, repos: readonly string[], outcomes: Outcome[]): Gap[] {
  if (squares.length === 0) return [{ outcome: 'not_applicable', reason, repos: downstream ?? [] }];
  const chosen = squares.filter(({ outcome }) => outcomes.includes(outcome));
  const gaps = groupBy(chosen, (square) => `${square.outcome} ${square.reason}`).map((group) => ({
    ...group[0],
    repos: group.flatMap(({ repo }) => repo ?? []),
  }));
  if (!downstream || squares.some(({ repo }) => repo === null)) return gaps;
  const covered = new Set([...downstream, ...squares.map(({ repo }) => repo)]);
  const leftOut: Gap[] = [
    { outcome: 'not_applicable', reason: 'it leaves out downstream repositories', repos: downstream },
    { outcome: 'not_applicable', reason: 'it does not cover them', repos: repos.filter((repo) => !covered.has(repo)) },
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
  if (gates.length === 0) return null;
  return (
    <Section id="not-run" title="What did not run, and why">
      <Rows>
        {gates.map(({ column, gaps }) => (
          <li key={keyOf(column)} className="grid gap-x-4 gap-y-1 px-3.5 py-2.5 md:grid-cols-[15rem_1fr]">
            <div className="min-w-0">
              <p className="wrap-anywhere">
                <span className="font-medium">{column.id}</span>{' '}
                {column.title !== column.id && <span className="text-muted">{column.title}</span>}
              </p>
              <SourceRef source={column.source} short />
            </div>
            <div className="flex min-w-0 flex-col gap-1">
              {gaps.map((gap) => (
                <GapLine key={`${gap.outcome} ${gap.reason}`} {...gap} />
              ))}
            </div>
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
