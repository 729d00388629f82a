'use server';

import { redirect } from 'next/navigation';
import { forForm, typed } from '@/components/questions/typed';
import { hrefs } from '@/components/ui/hrefs';
import { addEdge } from '@/lib/operations/edges/change';
import { adoptWorkspace } from '@/lib/operations/setup/adopt';
import { addFirstGate } from '@/lib/operations/setup/first-gate';
import { startFirstRun } from '@/lib/operations/setup/first-run';
import { act, type Failure } from '@/lib/server/page';

/** A refusal, with the text that was typed, so that the form can show it again. */
export type Refused = { error: Failure; text: string } | null;

const all = (form: FormData, name: string): string[] => form.getAll(name).map(String);

export async function adopt(_: Refused, form: FormData): Promise<Refused> {
  const [collection, ticked] = [typed(form, 'collection'), all(form, 'repo')];
  const done = await act(adoptWorkspace, {
    collection,
    without: all(form, 'found').filter((path) => !ticked.includes(path)),
  });
  if (!done.ok) return { error: forForm(done.error), text: collection };
  redirect(hrefs.setup({ step: done.value.repos.length > 1 ? 'edges' : 'gate' }));
}

/** The edges that are ticked, or the one that was picked. Each is two lines: from, and to. */
export async function link(_: Refused, form: FormData): Promise<Refused> {
  const edges = form.has('from')
    ? [[typed(form, 'from'), typed(form, 'to')]]
    : all(form, 'edge').map((edge) => edge.split(/\r?\n/));
  for (const [from = '', to = ''] of edges) {
    const done = await act(addEdge, { from, to });
    if (!done.ok) return { error: forForm(done.error), text: '' };
  }
  return null;
}

export async function gate(_: Refused, form: FormData): Promise<Refused> {
  const command = typed(form, 'command');
  const done = await act(addFirstGate, { command, repos: all(form, 'repo') });
  if (!done.ok) return { error: forForm(done.error), text: command };
  redirect(hrefs.setup({ step: 'run' }));
}

export async function run(_: Refused, form: FormData): Promise<Refused> {
  const done = await act(startFirstRun, form);
  if (!done.ok) return { error: forForm(done.error), text: typed(form, 'task') };
  redirect(hrefs.setup({ step: 'run', task: done.value.task }));
}
