import { Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyLine, EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Link } from '@/components/ui/link';
import { Pagination } from '@/components/ui/pagination';
import { Rows } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { type Status, StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { listShortcuts } from '@/lib/operations/activity/shortcuts';
import type { Shortcut } from '@/lib/operations/activity/shortcuts/source';
import type { OutputOf } from '@/lib/operations/operation';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { type Filter, Filters, isFiltered } from './filters';
import { AboutLink, Reason } from './parts';

type Listing = OutputOf<typeof listShortcuts>;

const view = 'shortcuts';
const STATES: Record<Shortcut['state'], { status: Status; word: string }> = {
  stands: { status: 'caveat', word: 'Stands' },
  unknown: { status: 'unknown', word: 'Unknown' },
  ended: { status: 'not_applicable', word: 'Ended' },
};

export function Shortcuts({ filter, loaded }: { filter: Filter; loaded: Loaded<Listing> }): ReactNode {
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { shortcuts, kinds, people, problems, total, page, limit } = loaded.value;
  const labels = new Map(kinds.map(({ kind, label }) => [kind, label]));
  return (
    <>
      <Problems problems={problems} title="This list is incomplete." />
      <Tally kinds={kinds} filter={filter} />
      <div className="flex flex-col gap-3">
        <Filters view={view} filter={filter} people={people} kinds={kinds} />
        {shortcuts.length > 0 ? (
          <Rows ordered>
            {shortcuts.map((shortcut) => (
              <ShortcutRow
                key={`${shortcut.text} ${shortcut.at}`}
                shortcut={shortcut}
                label={labels.get(shortcut.kind)}
              />
            ))}
          </Rows>
        ) : isFiltered(filter) || total > 0 || problems.length > 0 ? (
          <EmptyLine>Nothing that could be read matches.</EmptyLine>
        ) : (
          <EmptyState icon={Scissors} title="No shortcut is recorded">
            A run below the team's level, a waiver, a value with no reason or a forced action would appear here.
          </EmptyState>
        )}
        <Pagination
          page={page}
          pageSize={limit}
          total={total}
          hrefOf={(to) => hrefs.activity({ view, ...filter, page: to })}
        />
      </div>
    </>
  );
}

function Tally({ kinds, filter }: { kinds: Listing['kinds']; filter: Filter }): ReactNode {
  return (
    <nav
      aria-label="Kinds of shortcut"
      className="grid grid-cols-2 gap-3 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none"
    >
      {kinds.map(({ kind, label, standing, total }) => (
        <Link
          key={kind}
          href={hrefs.activity({ view, ...filter, kind: filter.kind === kind ? null : kind })}
          aria-current={filter.kind === kind ? 'true' : undefined}
          className="flex flex-col rounded-lg border bg-surface px-4 py-3 hover:border-line-strong aria-[current]:border-accent"
        >
          <span className="text-faint text-xs">{label}</span>
          <span className="font-semibold text-xl tabular-nums">{standing === null ? 'Unknown' : total}</span>
          <span className={standing ? 'text-warn text-xs' : 'text-faint text-xs'}>
            {standing === null
              ? 'could not all be read'
              : standing > 0
                ? `${standing} still standing`
                : total > 0
                  ? 'in the past'
                  : 'none recorded'}
          </span>
        </Link>
      ))}
    </nav>
  );
}

function ShortcutRow({ shortcut, label }: { shortcut: Shortcut; label: string | undefined }): ReactNode {
  const { text, reason, owner, at, state, note, about, source } = shortcut;
  return (
    <li className="flex gap-x-3 gap-y-1.5 px-3.5 py-3 max-sm:flex-col">
      <span className="w-22 shrink-0">
        <StatusMark status={STATES[state].status}>{STATES[state].word}</StatusMark>
      </span>
      <div className="wrap-anywhere flex min-w-0 flex-1 flex-col gap-1.5">
        <p className={state === 'ended' ? 'text-muted' : 'font-medium'}>{text}</p>
        {reason && <Reason>{reason}</Reason>}
        <p className="flex flex-wrap items-baseline gap-x-3 gap-y-1 text-muted">
          <Badge>{label}</Badge>
          {!reason && shortcut.kind !== 'no_reason' && <Badge>No reason</Badge>}
          <AboutLink about={about} />
          {source && <SourceRef source={source} short />}
          {note}
        </p>
      </div>
      <div className="wrap-anywhere flex shrink-0 gap-x-3 sm:w-36 sm:flex-col sm:text-right">
        {owner ? <span className="font-medium">{owner}</span> : <span className="text-faint">Owner unknown</span>}
        <span className="text-faint">{at ? <Time at={at} /> : 'Age unknown'}</span>
      </div>
    </li>
  );
}
