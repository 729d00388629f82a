'use server';

import { redirect } from 'next/navigation';
import { addEdge, addEdges, previewEdge, removeEdge } from '@/lib/operations/graph/edges';
import { chooseRepositories } from '@/lib/operations/setup/guided';
import { addGate, changeGate } from '@/lib/operations/setup/guided-gates';
import { startFirstRun } from '@/lib/operations/setup/guided-run';
import { formAction, quietly, ticked, typed, unlessBlank } from '@/lib/server/form';
import { act, load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { decodeEdge } from './edge-value';

export const adopt = formAction(async (form) => {
  const done = await act(chooseRepositories, { collection: typed(form, 'collection'), repos: ticked(form, 'repos') });
  if (!done.ok) return done;
  const { joined, repos } = done.value;
  redirect(hrefs.setup(joined ? { step: 'found', joined: 'yes' } : { step: repos.length > 1 ? 'edges' : 'gate' }));
});

export const linkTicked = formAction(async (form) =>
  quietly(await act(addEdges, { edges: ticked(form, 'edges').map(decodeEdge) })),
);

export const unlink = formAction(async (form) => quietly(await act(removeEdge, decodeEdge(typed(form, 'edge')))));

/** A refusal's value is what would be granted in its place, and `instead` asks for that. */
export const link = formAction<'coupling' | 'edge' | null>(async (form) => {
  const request = {
    action: 'add' as const,
    from: typed(form, 'from'),
    to: typed(form, 'to'),
    couple: typed(form, 'relation') === 'couples',
  };
  const preview = await load(previewEdge, request);
  if (!preview.ok) return preview;
  const { offer, cycle } = preview.value.refusal ?? {};
  const done = await act(addEdge, (form.has('instead') && offer) || request);
  if (done.ok || !offer) return quietly(done);
  const next = cycle
    ? 'A cycle has no order. If the two must change together, couple them.'
    : 'One can take the place of the other.';
  return { ok: false, error: { ...done.error, next }, value: offer.couple ? 'coupling' : 'edge' };
});

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());

export const saveGate = formAction(async (form) => {
  const gate = {
    command: typed(form, 'command'),
    repos: ticked(form, 'repos'),
    outputs: linesOf(typed(form, 'outputs')),
  };
  const done = await (form.has('id') ? act(changeGate, { ...gate, id: typed(form, 'id') }) : act(addGate, gate));
  if (!done.ok) return done;
  redirect(hrefs.setup({ step: 'run' }));
});

/** With `gate`, that gate is first given the outputs. */
export const run = formAction(async (form) => {
  if (form.has('gate')) {
    const changed = await act(changeGate, { id: typed(form, 'gate'), outputs: ticked(form, 'outputs') });
    if (!changed.ok) return changed;
  }
  const started = await act(startFirstRun, { task: unlessBlank(typed(form, 'task')) });
  if (!started.ok) return started;
  // Without a script, the reload that follows the run would otherwise send the form again.
  redirect(hrefs.setup({ step: 'run', task: started.value.task }));
});
