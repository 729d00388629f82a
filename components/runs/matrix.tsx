import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link, TextLink } from '@/components/ui/link';
import { More, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { Outcome } from '@/components/ui/status';
import { OutcomeMark, STATUSES, StatusIcon, statusOfOutcome } from '@/components/ui/status';
import { TONE_TEXT } from '@/components/ui/tone';
import type { Source } from '@/lib/system/errors';
import { groupsOf, listOf, plural, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

/** A run's gates and a bundle's are drawn alike, from this. */
export interface Column {
  id: string;
  title: string;
  pack: string;
  from_level: string;
  source: Source;
  /** Why it has no squares, when it has none. */
  reason: string | null;
  /** The downstream repositories that it leaves out, where that is known. */
  downstream?: string[];
  squares: Square[];
}

interface Square {
  /** Null for a gate that runs once. */
  repo: string | null;
  outcome: Outcome;
  reason: string | null;
  /** A word beside the outcome, such as its time. */
  note?: string | undefined;
  href?: string | undefined;
  selected?: boolean;
}

const columnKey = ({ id, pack }: Column): string => `${id} ${pack}`;

const VISIBLE_ROWS = 14;
/** With more gates than this, the columns are narrow on every screen. */
const WIDE_COLUMNS = 7;
const URGENT: Outcome[] = ['failed', 'blocked', 'interrupted', 'running', 'stale', 'missing'];

interface Row {
  repo: string | null;
  squares: (Square | undefined)[];
}

function rowsOf(columns: Column[], repos: readonly string[]): Row[] {
  const byRepo = columns.map(({ squares }) => new Map(squares.map((square) => [square.repo, square])));
  const others = byRepo.flatMap((squares) => [...squares.keys()]);
  const names = unique([...others.filter((repo) => repo === null), ...repos, ...others]);
  const rows = names.map((repo) => ({ repo, squares: byRepo.map((squares) => squares.get(repo)) }));
  const rank = ({ squares }: Row): number =>
    [...URGENT, null].findIndex((outcome) => !outcome || squares.some((square) => square?.outcome === outcome));
  return rows.length > VISIBLE_ROWS ? rows.toSorted((a, b) => rank(a) - rank(b)) : rows;
}

/** A row for each repository and a column for each gate, under its rung. Narrow columns keep the shape, and a legend has the words. */
export function Matrix({ columns, repos }: { columns: Column[]; repos: readonly string[] }): ReactNode {
  const rows = rowsOf(columns, repos);
  const rungs = groupsOf(columns, ({ from_level }) => from_level);
  const edge = (column: Column | undefined): string | false => rungs.some(([first]) => first === column) && 'border-l';
  const outcomes = unique(columns.flatMap(({ squares }) => squares.map(({ outcome }) => outcome)));
  const isLong = rows.length > VISIBLE_ROWS;
  return (
    <div data-roomy={columns.length <= WIDE_COLUMNS || undefined} className="group/matrix flex min-w-0 flex-col gap-2">
      <div
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
        tabIndex={0}
        className={clsx(
          'relative overflow-auto rounded-lg border bg-surface print:max-h-none print:overflow-visible',
          isLong && 'max-h-[34rem]',
        )}
      >
        <table
          aria-label="Results by repository and gate"
          className="w-full border-separate border-spacing-0 text-left"
        >
          <thead className="sticky top-0 z-10 bg-canvas text-xs print:static">
            <tr>
              <th
                rowSpan={2}
                scope="col"
                className="sticky left-0 bg-canvas px-3.5 py-2 align-bottom font-medium text-faint"
              >
                Repository
              </th>
              {rungs.map((gates) => (
                <th
                  key={gates[0].from_level}
                  scope="colgroup"
                  colSpan={gates.length}
                  className="border-l px-1 pt-2 text-center font-normal text-faint xl:group-data-roomy/matrix:px-3 xl:group-data-roomy/matrix:text-left max-sm:text-[10px]"
                >
                  {gates[0].from_level}
                </th>
              ))}
            </tr>
            <tr>
              {columns.map((column) => (
                <th
                  key={columnKey(column)}
                  scope="col"
                  title={column.title}
                  className={clsx(
                    'px-1 pt-1 pb-2 text-center align-bottom font-semibold xl:group-data-roomy/matrix:px-3 xl:group-data-roomy/matrix:text-left',
                    edge(column),
                  )}
                >
                  <span className="inline-block max-h-28 whitespace-nowrap align-bottom max-sm:rotate-180 max-sm:truncate max-sm:[writing-mode:vertical-rl]">
                    {column.id}
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ repo, squares }) => (
              <tr key={repo ?? ''}>
                <th
                  scope="row"
                  className="wrap-anywhere sticky left-0 z-1 min-w-26 border-t bg-surface py-1.5 pr-2 pl-3.5 font-normal"
                >
                  {repo === null ? (
                    <span className="text-muted">All together</span>
                  ) : (
                    <TextLink quiet href={hrefs.repo(repo)}>
                      {repo}
                    </TextLink>
                  )}
                </th>
                {columns.map((column, index) => (
                  <td key={columnKey(column)} className={clsx('border-t p-0.5', edge(column))}>
                    <Cell column={column} repo={repo} square={squares[index]} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="flex flex-wrap gap-x-4 gap-y-1 text-faint text-xs">
        {outcomes.map((outcome) => (
          <span key={outcome} className="xl:group-data-roomy/matrix:hidden">
            <OutcomeMark outcome={outcome} />
          </span>
        ))}
        {rows.some(({ squares }) => squares.includes(undefined)) && <span>· The gate does not run there</span>}
        {isLong && <span>{rows.length} rows; those that need attention come first</span>}
      </p>
    </div>
  );
}

const CELL =
  'flex h-8 items-center justify-center gap-1.5 whitespace-nowrap rounded-md px-1 xl:group-data-roomy/matrix:justify-start xl:group-data-roomy/matrix:px-2.5';

interface CellProps {
  column: Column;
  repo: string | null;
  square: Square | undefined;
}

function Cell({ column, repo, square }: CellProps): ReactNode {
  if (!square) {
    const why = repo && column.downstream?.includes(repo) ? 'Left out: downstream' : 'Not run here';
    return (
      <span role="img" aria-label={why} title={why} className={clsx(CELL, 'text-faint')}>
        <span className="w-3.5 text-center">·</span>
      </span>
    );
  }
  const { status, word } = statusOfOutcome(square.outcome);
  const { tone } = STATUSES[status];
  const name = `${column.id}${repo === null ? '' : ` in ${repo}`}: ${word}`;
  const shared = {
    title: [name, square.note, square.reason].filter(Boolean).join(' · '),
    'data-outcome': square.outcome,
    className: clsx(CELL, TONE_TEXT[tone], tone === 'bad' && 'bg-bad-soft', tone === 'warn' && 'bg-warn-soft'),
  };
  const content = (
    <>
      <StatusIcon status={status} />
      <span className="sr-only font-medium xl:group-data-roomy/matrix:not-sr-only xl:group-data-roomy/matrix:whitespace-nowrap">
        {word}
      </span>
      {square.note && <span className="hidden text-faint text-xs tabular-nums sm:inline">{square.note}</span>}
    </>
  );
  if (!square.href) return <span {...shared}>{content}</span>;
  return (
    <Link
      {...shared}
      href={square.href}
      aria-label={name}
      aria-current={square.selected ? 'true' : undefined}
      className={clsx(
        shared.className,
        'ring-inset hover:ring-line-strong [&[href]]:hover:ring-1 aria-[current]:ring-1 aria-[current]:ring-accent',
      )}
    >
      {content}
    </Link>
  );
}

const VISIBLE_NAMES = 6;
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
          <li key={columnKey(column)} className={ROW}>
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
      {repos.length > 0 && ` in ${listOf(repos, VISIBLE_NAMES)}`}
      {reason && <span className="text-muted">: {reason}.</span>}
      {repos.length > VISIBLE_NAMES && (
        <More label={`All ${plural(repos.length, 'repository', 'repositories')}`}>
          <p className="text-muted">{repos.join(', ')}</p>
        </More>
      )}
    </div>
  );
}
