import { History, Scissors } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { FilterButtons } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { HiddenFields, Input, Options, Select } from '@/components/ui/fields';
import { Link, TextLink } from '@/components/ui/link';
import { CursorPagination, Pagination } from '@/components/ui/pagination';
import { EmptyLine, Rows } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { Status } from '@/components/ui/status';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { ActivityEntry } from '@/lib/engine/activity/wording';
import type { listActivity } from '@/lib/operations/activity/list';
import type { Shortcut } from '@/lib/operations/activity/shortcut-sources';
import type { listShortcuts } from '@/lib/operations/activity/shortcuts';
import type { OutputOf } from '@/lib/operations/operation';
import { signatureOf } from '@/lib/operations/roles';
import type { Loaded } from '@/lib/server/page';
import { capitalize, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { AboutLink, Reason } from './parts';

interface TrailProps {
  filter: Filter;
  before: string | undefined;
  loaded: Loaded<OutputOf<typeof listActivity>>;
}

const labelOf = (kind: string): string => capitalize(kind.replaceAll('_', ' '));

export function Trail({ filter, before, loaded }: TrailProps): ReactNode {
  const { entries = [], next = null, people = [], kinds = [] } = loaded.ok ? loaded.value : {};
  return (
    <div className="flex flex-col gap-3">
      <Filters filter={filter} people={people} kinds={kinds.map((kind) => ({ kind, label: labelOf(kind) }))} />
      {!loaded.ok ? (
        <ErrorState error={loaded.error} />
      ) : entries.length > 0 ? (
        <Rows ordered>
          {entries.map((entry) => (
            <EntryRow key={entry.id} entry={entry} filter={filter} />
          ))}
        </Rows>
      ) : isFiltered(filter) || before ? (
        <EmptyLine>Nothing matches. A task is matched by its whole id.</EmptyLine>
      ) : (
        <EmptyState icon={History} title="Nothing has happened yet" command="deck gate run">
          Runs, waivers and each change that deck makes to a file appear here.
        </EmptyState>
      )}
      <CursorPagination before={before} next={next} hrefOf={(to) => hrefs.activity({ ...filter, before: to })} />
    </div>
  );
}

function EntryRow({ entry, filter }: { entry: ActivityEntry; filter: Filter }): ReactNode {
  const { at, kind, actor, role, text, reason, note, outcome, forced, about } = entry;
  return (
    <li className="flex gap-x-3 gap-y-1 px-3.5 py-2.5 max-sm:flex-col">
      <span className="w-20 shrink-0 max-sm:hidden">
        <Badge>{labelOf(kind)}</Badge>
      </span>
      <div className="wrap-anywhere flex min-w-0 flex-1 flex-col gap-1">
        <p>
          <TextLink quiet href={hrefs.activity({ ...filter, person: actor })}>
            {signatureOf({ name: actor, role })}
          </TextLink>{' '}
          {text} {forced && <Badge tone="warn">Forced</Badge>}
        </p>
        {reason && <Reason>{reason}</Reason>}
        {note && (
          <p className="text-muted">
            <StatusMark status={outcome === 'failed' ? 'failed' : 'unknown'} /> {note}
          </p>
        )}
      </div>
      <div className="flex shrink-0 items-baseline gap-3">
        <AboutLink about={about} />
        <span className="text-faint sm:w-26 sm:text-right">
          <Time at={at} />
        </span>
      </div>
    </li>
  );
}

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
      <KindCounts kinds={kinds} filter={filter} />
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

function KindCounts({ kinds, filter }: { kinds: Listing['kinds']; filter: Filter }): ReactNode {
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
            {describeCount(standing, total)}
          </span>
        </Link>
      ))}
    </nav>
  );
}

function describeCount(active: number | null, total: number): string {
  if (active === null) return 'could not all be read';
  if (active > 0) return `${active} still standing`;
  return total > 0 ? 'in the past' : 'none recorded';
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

type Filter = Record<'person' | 'task' | 'kind', string | undefined>;

interface FiltersProps {
  view?: 'shortcuts';
  filter: Filter;
  people: string[];
  kinds: { kind: string; label: string }[];
}

const isFiltered = (filter: Filter): boolean => Object.values(filter).some(Boolean);

function Filters({ view, filter, people, kinds }: FiltersProps): ReactNode {
  // What the address asks for stays chosen, even when nothing matches it.
  const labels = new Map(kinds.map(({ kind, label }) => [kind, label]));
  const options = (known: Iterable<string>, chosen: string | undefined): string[] =>
    unique([...known, ...(chosen ? [chosen] : [])]);
  return (
    <Form
      prefetch={false}
      key={hrefs.activity(filter)}
      action={hrefs.activity()}
      className="grid grid-cols-2 gap-2 sm:flex print:hidden"
    >
      <HiddenFields values={{ view }} />
      <Select name="person" aria-label="Person" defaultValue={filter.person ?? ''} className="sm:w-40">
        <option value="">Anyone</option>
        <Options of={options(people, filter.person)} />
      </Select>
      <Select name="kind" aria-label="Kind" defaultValue={filter.kind ?? ''} className="sm:w-40">
        <option value="">Any kind</option>
        <Options of={options(labels.keys(), filter.kind).map((kind) => [kind, labels.get(kind) ?? kind])} />
      </Select>
      <Input name="task" aria-label="Task" placeholder="Task" defaultValue={filter.task} className="sm:w-40" />
      <div className="flex gap-2">
        <FilterButtons clear={isFiltered(filter) ? hrefs.activity({ view }) : null} />
      </div>
    </Form>
  );
}
