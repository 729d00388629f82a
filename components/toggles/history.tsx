import { ArrowRight, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { type PastChange, toggleHistory } from '@/lib/operations/toggles/history';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { type ChoiceList, stillHolds } from './layers-of';
import { Reason } from './reason';
import { Value } from './value';
import type { View } from './view';

interface HistoryProps {
  id: string;
  view: View;
  before: number | undefined;
  list: ChoiceList;
}

export async function History({ id, view, before, list }: HistoryProps): Promise<ReactNode> {
  const loaded = await load(toggleHistory, { id, before });
  const { changes = [], next = null } = loaded.ok ? loaded.value : {};
  const revertHref = (past: PastChange): string | null =>
    (list.may_write === 'all' || (list.may_write === 'task' && past.task !== null)) && stillHolds(past, list)
      ? hrefs.toggle(id, { ...view, revert: past.change }, 'change')
      : null;
  return (
    <Section
      id="history"
      title="History"
      description="Changes made through this deck. An edit by hand is in the file's git log."
    >
      {!loaded.ok ? (
        <ErrorState error={loaded.error} />
      ) : changes.length === 0 ? (
        <EmptyLine>No change is recorded.</EmptyLine>
      ) : (
        <Rows ordered>
          {changes.map((each) => (
            <ChangeRow key={each.change} change={each} revert={revertHref(each)} />
          ))}
        </Rows>
      )}
      <p className="flex gap-4 empty:hidden">
        {before !== undefined && <TextLink href={hrefs.toggle(id, view, 'history')}>Newest changes</TextLink>}
        {next !== null && (
          <TextLink href={hrefs.toggle(id, { ...view, before: next }, 'history')}>Older changes</TextLink>
        )}
      </p>
    </Section>
  );
}

function ChangeRow({
  change: { who, when, layer, before, after, why },
  revert,
}: {
  change: PastChange;
  revert: string | null;
}): ReactNode {
  return (
    <li className="flex items-start gap-3 px-3.5 py-2.5">
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <Value value={before.value} /> <ArrowRight size={13} aria-label="to" className="text-faint" />
          <Value value={after.value} look="chosen" /> <span className="wrap-anywhere text-muted">at {layer}</span>
        </p>
        <Reason value={after.value} reason={why} />
        {before.reason && before.reason !== after.reason && (
          <p className="wrap-anywhere text-muted text-xs">The reason before: {before.reason}</p>
        )}
        <p className="text-faint text-xs">
          {who}, <Time at={when} />
        </p>
      </div>
      {revert && (
        <ButtonLink href={revert} size="small" className="print:hidden">
          <Undo2 size={13} aria-hidden /> Revert
        </ButtonLink>
      )}
    </li>
  );
}
