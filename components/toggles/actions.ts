'use server';

import { redirect } from 'next/navigation';
import { NO_REVISION } from '@/lib/engine/toggles/entries';
import { answerToggles, previewChoices } from '@/lib/operations/toggles/batch';
import { toggleHistory } from '@/lib/operations/toggles/history';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';
import { entriesOf, formAction } from '@/lib/server/form';
import type { FormAction } from '@/lib/server/form-reply';
import { callAndRefresh, type Failure, load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { addressIn, entryKey, type FormState, requestOf, unusedText } from './form-state';
import { viewFrom } from './view';

/** Previews or saves the form on a toggle's page. */
export const submitChoice = choicesAction(async (sent) => {
  const {
    changes: [change],
    ...address
  } = requestWithRevisions(sent);
  if (!change) return null;
  const { value, ...entry } = { ...address, ...change };
  const before = await lastChanges([change.id]);
  const saved = await (value === null
    ? callAndRefresh(unsetToggle, entry)
    : callAndRefresh(setToggle, { ...entry, value }));
  if (!saved.ok) return saved.error;
  redirect(
    hrefs.toggle(change.id, { ...viewFrom(sent.view, saved.value), saved: await lastChanges([change.id], before) }),
  );
});

/** Previews or saves the answers to pending questions. */
export const submitAnswers = choicesAction(async (sent) => {
  const { changes, ...address } = requestWithRevisions(sent);
  const ids = changes.map(({ id }) => id);
  const before = await lastChanges(ids);
  const saved = await callAndRefresh(answerToggles, {
    ...address,
    answers: changes.map((each) => ({ ...each, value: each.value ?? '' })),
  });
  if (!saved.ok) return saved.error;
  const view = viewFrom(sent.view, addressIn(sent.fields));
  const numbers = await lastChanges(ids, before);
  if (sent.page === 'board') redirect(hrefs.board({ view: 'decisions', scope: sent.view.scope, saved: numbers }));
  redirect(hrefs.toggles({ ...view, show: 'pending', saved: numbers }));
});

/** A form that is wrong or changes nothing comes back with its preview, which says so. `save` leaves the page. */
function choicesAction(save: (sent: FormState) => Promise<Failure | null>): FormAction<FormState> {
  return formAction<FormState>(async (form, opened) => {
    if (!opened) throw new Error('A form of choices came without its state.');
    const sent = { ...opened, fields: Object.fromEntries(entriesOf(form)) };
    const unused = unusedText(opened.fields, sent.fields);
    if (unused) return { ok: false, error: unused, value: { ...opened, preview: null } };
    const planned = await load(previewChoices, requestWithRevisions(sent));
    const preview = planned.ok ? planned.value : null;
    const error = planned.ok ? sent.fields.intent === 'save' && preview?.diff && (await save(sent)) : planned.error;
    if (!error) return { ok: false, value: { ...opened, preview } };

    // After a conflict the form shows what it would replace. It has then seen the newer edit, and may be sent again.
    const fresh = error.code === 'conflict' ? await load(previewChoices, requestOf(sent)) : null;
    if (!fresh?.ok) return { ok: false, error, value: { ...opened, preview: null } };
    const seen = Object.fromEntries(fresh.value.changes.map((change) => [entryKey(change.id, change), change.seen]));
    return { ok: false, error, value: { ...opened, preview: fresh.value, seen: { ...opened.seen, ...seen } } };
  });
}

function requestWithRevisions(state: FormState): ReturnType<typeof requestOf> {
  const { changes, ...address } = requestOf(state);
  const seen = (id: string): string => state.seen[entryKey(id, addressIn(state.fields))] ?? NO_REVISION;
  return { ...address, changes: changes.map((change) => ({ ...change, seen: seen(change.id) })) };
}

/** An edit that became a pull request is no change yet, so an older one must not be shown as saved. */
async function lastChanges(ids: readonly string[], except: readonly number[] = []): Promise<number[]> {
  const histories = await Promise.all(ids.map((id) => load(toggleHistory, { id, limit: 1 })));
  const changes = histories.flatMap((history) => (history.ok ? history.value.changes : []));
  return changes.map(({ change }) => change).filter((change) => !except.includes(change));
}
