import type { ReactNode } from 'react';
import { EmptyLine } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Held } from '@/lib/engine/toggles/entries';
import { type PastChange, toggleHistory } from '@/lib/operations/toggles/history';
import type { Address } from '@/lib/operations/toggles/place';
import { previewChoices } from '@/lib/operations/toggles/preview';
import { load } from '@/lib/server/page';
import { oneValue, type SearchParams } from '@/lib/text/hrefs';
import type { Explanation } from './about';
import { ChoiceForm } from './choice-form';
import { defaultAddress, entryKey, type Opened, openForm, PICK, requestOf, unshadowed } from './form-state';
import { type ChoiceList, layersOf, stillHolds } from './layers-of';
import type { View } from './view';

interface ChangeProps {
  toggle: Explanation;
  list: ChoiceList;
  view: View;
  params: SearchParams;
}

/** What a link to the form fills in. */
type Draft = Held & { title: string; address: Address; previewed: boolean };

const LEFT_OPEN = {
  value: ASK,
  label: 'Leave it open',
  description: 'Nobody decides here, whatever the layers below say.',
};

export async function Change(props: ChangeProps): Promise<ReactNode> {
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

async function formOf({ toggle, list, view }: ChangeProps, draft: Draft | null): Promise<Opened> {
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
