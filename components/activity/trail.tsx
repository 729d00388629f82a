import { ChevronRight, History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { EmptyLine, EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { Entry } from '@/lib/engine/activity/act';
import type { listActivity } from '@/lib/operations/activity/list';
import type { OutputOf } from '@/lib/operations/operation';
import { signatureOf } from '@/lib/operations/roles';
import type { Loaded } from '@/lib/server/page';
import { capitalize } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type Filter, Filters, isFiltered } from './filters';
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
      {(before || next) && (
        <nav aria-label="Pagination" className="flex justify-end gap-2 print:hidden">
          {before && (
            <ButtonLink href={hrefs.activity(filter)} size="small">
              Newest
            </ButtonLink>
          )}
          {next && (
            <ButtonLink href={hrefs.activity({ ...filter, before: next })} rel="next" size="small">
              Older <ChevronRight size={13} aria-hidden />
            </ButtonLink>
          )}
        </nav>
      )}
    </div>
  );
}

function EntryRow({ entry, filter }: { entry: Entry; filter: Filter }): ReactNode {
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
