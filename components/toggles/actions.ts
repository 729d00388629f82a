'use server';

import { redirect } from 'next/navigation';
import { hrefs } from '@/components/ui/hrefs';
import { NO_REVISION } from '@/lib/engine/toggles/entries';
import { answerToggles } from '@/lib/operations/toggles/answer';
import { toggleHistory } from '@/lib/operations/toggles/history';
import { previewChoices } from '@/lib/operations/toggles/preview';
import { setToggle } from '@/lib/operations/toggles/set';
import { unsetToggle } from '@/lib/operations/toggles/unset';
import { act, type Failure, load } from '@/lib/server/page';
import { addressIn, entryKey, type FormState, requestOf } from './form-state';
import { viewFrom } from './view';

/** Previews or saves the form on a toggle's page. */
export async function submitChoice<State extends FormState>(previous: State, form: FormData): Promise<State> {
  const state = await previewed(received(previous, form));
  const {
    changes: [change],
    ...place
  } = asSeen(state);
  if (!change || !isToBeSaved(state)) return state;
  const { value, ...entry } = { ...place, ...change };
  const before = await lastChanges([change.id]);
  const saved = await (value === null ? act(unsetToggle, entry) : act(setToggle, { ...entry, value }));
  if (!saved.ok) return refused(state, saved.error);
  redirect(
    hrefs.toggle(change.id, { ...viewFrom(state.view, saved.value), saved: await lastChanges([change.id], before) }),
  );
}

/** Previews or saves the answers to pending questions. */
export async function submitAnswers<State extends FormState>(previous: State, form: FormData): Promise<State> {
  const state = await previewed(received(previous, form));
  if (!isToBeSaved(state)) return state;
  const { changes, ...place } = asSeen(state);
  const ids = changes.map(({ id }) => id);
  const before = await lastChanges(ids);
  const saved = await act(answerToggles, {
    ...place,
    answers: changes.map((each) => ({ ...each, value: each.value ?? '' })),
  });
  if (!saved.ok) return refused(state, saved.error);
  const view = viewFrom(state.view, addressIn(state.fields));
  const numbers = await lastChanges(ids, before);
  if (state.page === 'board') redirect(hrefs.board({ view: 'decisions', scope: state.view.scope, saved: numbers }));
  redirect(hrefs.toggles({ ...view, show: 'pending', saved: numbers }));
}

function received<State extends FormState>(previous: State, form: FormData): State {
  const typed = [...form].flatMap(([name, value]) =>
    typeof value === 'string' && !name.startsWith('$') ? [[name, value]] : [],
  );
  return { ...previous, fields: Object.fromEntries(typed), round: previous.round + 1, preview: null, error: null };
}

function asSeen(state: FormState): ReturnType<typeof requestOf> {
  const { changes, ...place } = requestOf(state);
  const seen = (id: string): string => state.seen[entryKey(id, addressIn(state.fields))] ?? NO_REVISION;
  return { ...place, changes: changes.map((change) => ({ ...change, seen: seen(change.id) })) };
}

/** A form that is wrong or changes nothing comes back with its preview, which says so. */
const isToBeSaved = ({ fields, error, preview }: FormState): boolean =>
  fields.intent === 'save' && !error && Boolean(preview?.diff);

async function previewed<State extends FormState>(state: State): Promise<State> {
  const preview = await load(previewChoices, asSeen(state));
  return preview.ok ? { ...state, preview: preview.value } : refused(state, preview.error);
}

/** After a conflict the form shows what it would replace. It has then seen the newer edit, and may be sent again. */
async function refused<State extends FormState>(state: State, error: Failure): Promise<State> {
  const fresh = error.code === 'conflict' ? await load(previewChoices, requestOf(state)) : null;
  if (!fresh?.ok) return { ...state, error, preview: null };
  const seen = Object.fromEntries(fresh.value.changes.map((change) => [entryKey(change.id, change), change.seen]));
  return { ...state, error, preview: fresh.value, seen: { ...state.seen, ...seen } };
}

/** An edit that became a pull request is no change yet, so an older one must not be shown as saved. */
async function lastChanges(ids: readonly string[], except: readonly number[] = []): Promise<number[]> {
  const histories = await Promise.all(ids.map((id) => load(toggleHistory, { id, limit: 1 })));
  const changes = histories.flatMap((history) => (history.ok ? history.value.changes : []));
  return changes.map(({ change }) => change).filter((change) => !except.includes(change));
}
