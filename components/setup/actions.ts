'use server';

import { redirect } from 'next/navigation';
import { hrefs } from '@/components/ui/hrefs';
import { addEdge } from '@/lib/operations/edges/change';
import { adoptWorkspace } from '@/lib/operations/setup/adopt';
import { addFirstGate } from '@/lib/operations/setup/first-gate';
import { startFirstRun } from '@/lib/operations/setup/first-run';
import { formAction, ticked, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const adopt = formAction(async (form) => {
  const repos = ticked(form, 'repo');
  const done = await act(adoptWorkspace, {
    collection: typed(form, 'collection'),
    without: ticked(form, 'found').filter((path) => !repos.includes(path)),
  });
  if (!done.ok) return done;
  redirect(hrefs.setup({ step: done.value.repos.length > 1 ? 'edges' : 'gate' }));
});

/** The edges that are ticked, or the one that was picked. Each is two lines: from, and to. */
export const link = formAction<unknown>(async (form) => {
  const edges = form.has('from')
    ? [[typed(form, 'from'), typed(form, 'to')]]
    : ticked(form, 'edge').map((edge) => edge.split('\n'));
  for (const [from = '', to = ''] of edges) {
    const done = await act(addEdge, { from, to });
    if (!done.ok) return done;
  }
  return { ok: true, value: null };
});

export const gate = formAction(async (form) => {
  const done = await act(addFirstGate, { command: typed(form, 'command'), repos: ticked(form, 'repo') });
  if (!done.ok) return done;
  redirect(hrefs.setup({ step: 'run' }));
});

export const run = formAction(async (form) => {
  const done = await act(startFirstRun, form);
  if (!done.ok) return done;
  redirect(hrefs.setup({ step: 'run', task: done.value.task }));
});
