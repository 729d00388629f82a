import { ArrowRight, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { EmptyLine, Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { ASK } from '@/lib/engine/packs/toggles';
import type { EntryValue } from '@/lib/engine/toggles/entries';
import { previewChoices } from '@/lib/operations/toggles/batch';
import type { LayerAddress } from '@/lib/operations/toggles/change';
import { type PastChange, toggleHistory } from '@/lib/operations/toggles/history';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, type SearchParams } from '@/lib/text/hrefs';
import type { Explanation } from './about';
import { ChoiceForm } from './choice-form';
import { type ChoiceList, layersOf, stillHolds } from './choice-list';
import { defaultAddress, entryKey, type InitialReply, openForm, PICK, requestOf, unshadowed } from './form-state';
import { Reason } from './reason';
import { Value } from './value';
import type { View } from './view';

interface ChangeProps {
  toggle: Explanation;
  list: ChoiceList;
  view: View;
  params: SearchParams;
}

/** What a link to the form fills in. */
type Draft = EntryValue & { title: string; address: LayerAddress; previewed: boolean };

const LEFT_OPEN = {
  value: ASK,
  label: 'Leave it open',
  description: 'Nobody decides here, whatever the layers below say.',
};

export async function ChangeSection(props: ChangeProps): Promise<ReactNode> {
  const { toggle, list, params } = props;
  const layers = layersOf(list, toggle);
  if (!layers.workspace && !layers.task && layers.repos.length === 0) {
    return (
      <Section id="change" title="Change it">
        <EmptyLine>Your role cannot change this toggle. Ask a lead.</EmptyLine>
      </Section>
    );
  }
  const past = await toRevert(props);
  const isSuperseded = past && !stillHolds(past, list);
  const draft = draftOf(props, isSuperseded ? undefined : past);
  const listed = toggle.values ? toggle.consequences : [];
  return (
    <Section
      id="change"
      title={draft?.title ?? 'Change it'}
      description={list.may_write === 'task' && 'You can choose for a task. A lead decides for more.'}
    >
      {isSuperseded && (
        <Notice tone="warn" title={`${past.who}'s change cannot be reverted`}>
          The choice at {past.layer} has changed again since. To replace that later decision, choose a value here.
        </Notice>
      )}
      <ChoiceForm
        key={JSON.stringify(params)}
        id={toggle.id}
        legend={toggle.question?.question ?? 'Value'}
        options={listed.some(({ value }) => value === ASK) ? listed : [...listed, LEFT_OPEN]}
        typed={toggle.values ? null : typedLabel(toggle)}
        layers={layers}
        initial={await formOf(props, draft)}
      />
    </Section>
  );
}

function typedLabel({ range }: Explanation): string {
  if (!range) return 'Any text';
  return `A whole number${range.min === undefined ? '' : ` from ${range.min}`}${range.max === undefined ? '' : ` up to ${range.max}`}`;
}

async function toRevert({ toggle: { id }, params }: ChangeProps): Promise<PastChange | undefined> {
  const change = Number(oneValue(params.revert));
  const history = Number.isSafeInteger(change) ? await load(toggleHistory, { id, before: change + 1, limit: 1 }) : null;
  return history?.ok ? history.value.changes.find((each) => each.change === change) : undefined;
}

function draftOf({ toggle: { id }, list, params }: ChangeProps, past: PastChange | undefined): Draft | null {
  const entryOf = (name: string): ChoiceList['choices'][number] | undefined =>
    list.choices.find(({ address }) => entryKey(id, address) === oneValue(params[name]));
  const [edit, withdraw] = [entryOf('edit'), entryOf('withdraw')];
  if (edit) return { ...edit, title: 'Edit a choice', previewed: false };
  if (withdraw)
    return { address: withdraw.address, value: null, reason: null, title: 'Withdraw a choice', previewed: true };
  if (!past) return null;
  const reason = past.before.value === null ? `Reverts change ${past.change}.` : past.before.reason;
  return { address: past, value: past.before.value, reason, title: `Revert ${past.who}'s change`, previewed: true };
}

async function formOf({ toggle, list, view }: ChangeProps, draft: Draft | null): Promise<InitialReply> {
  const { id, values, team_only, chosen_at } = toggle;
  const address =
    draft?.address ??
    unshadowed(
      defaultAddress(team_only ? { ...view, task: undefined } : view, list.scope, list.may_write, chosen_at),
      list.machine ? list.choices : [],
    );
  const form = openForm(view, address, list.choices);
  if (!draft) return { ok: false, value: form };
  const { value, reason } = draft;
  const isTyped = !values && value !== null && value !== ASK;
  form.fields[`pick.${id}`] = value === null ? PICK.withdraw : isTyped ? PICK.typed : `=${value}`;
  form.fields[`typed.${id}`] = isTyped ? value : '';
  form.fields[`why.${id}`] = reason ?? '';
  if (!draft.previewed) return { ok: false, value: form };
  const preview = await load(previewChoices, requestOf(form));
  return preview.ok ? { ok: false, value: { ...form, preview: preview.value } } : { ...preview, value: form };
}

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
      ) : (
        <Rows ordered empty="No change is recorded.">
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
          <Value value={after.value} variant="chosen" /> <span className="wrap-anywhere text-muted">at {layer}</span>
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
