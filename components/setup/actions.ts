'use server';

import { redirect } from 'next/navigation';
import { addEdge, addEdges, previewEdge, removeEdge } from '@/lib/operations/graph/edges';
import { discover } from '@/lib/operations/setup/discover';
import { chooseRepositories } from '@/lib/operations/setup/guided';
import { addGate, changeGate } from '@/lib/operations/setup/guided-gates';
import { startFirstRun } from '@/lib/operations/setup/guided-run';
import { formAction, listField, textField, unlessBlank, withoutValue } from '@/lib/server/form';
import { callAndRefresh, load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { decodeEdge } from './edge-value';

export const saveRepositories = formAction(async (form) => {
  const done = await callAndRefresh(chooseRepositories, {
    collection: textField(form, 'collection'),
    repos: listField(form, 'repos'),
  });
  if (!done.ok) return done;
  const { joined, repos } = done.value;
  redirect(hrefs.setup(joined ? { step: 'found', joined: 'yes' } : { step: repos.length > 1 ? 'edges' : 'gate' }));
});

export const addFound = formAction(async (form) => {
  const done = await callAndRefresh(discover, { write: true, only: listField(form, 'only') });
  if (!done.ok || !form.has('next') || !done.value.gates.some(({ taken }) => taken)) return withoutValue(done);
  redirect(hrefs.setup({ step: 'run' }));
});

export const addTickedEdges = formAction(async (form) =>
  withoutValue(await callAndRefresh(addEdges, { edges: listField(form, 'edges').map(decodeEdge) })),
);

export const removeListedEdge = formAction(async (form) =>
  withoutValue(await callAndRefresh(removeEdge, decodeEdge(textField(form, 'edge')))),
);

/** A refusal's value is what would be granted in its place, and `instead` asks for that. */
export const addEdgeOrOffer = formAction<'coupling' | 'edge' | null>(async (form) => {
  const request = {
    action: 'add' as const,
    from: textField(form, 'from'),
    to: textField(form, 'to'),
    couple: textField(form, 'relation') === 'couples',
  };
  const preview = await load(previewEdge, request);
  if (!preview.ok) return preview;
  const { offer, cycle } = preview.value.refusal ?? {};
  const done = await callAndRefresh(addEdge, (form.has('instead') && offer) || request);
  if (done.ok || !offer) return withoutValue(done);
  const next = cycle
    ? 'A cycle has no order. If the two must change together, couple them.'
    : 'One can take the place of the other.';
  return { ok: false, error: { ...done.error, next }, value: offer.couple ? 'coupling' : 'edge' };
});

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());

export const saveGate = formAction(async (form) => {
  const gate = {
    command: textField(form, 'command'),
    repos: listField(form, 'repos'),
    outputs: linesOf(textField(form, 'outputs')),
  };
  const done = await (form.has('id')
    ? callAndRefresh(changeGate, { ...gate, id: textField(form, 'id') })
    : callAndRefresh(addGate, gate));
  if (!done.ok) return done;
  redirect(hrefs.setup({ step: 'run' }));
});

/** With `gate`, that gate is first given the outputs. */
export const startRun = formAction(async (form) => {
  if (form.has('gate')) {
    const changed = await callAndRefresh(changeGate, {
      id: textField(form, 'gate'),
      outputs: listField(form, 'outputs'),
    });
    if (!changed.ok) return changed;
  }
  const started = await callAndRefresh(startFirstRun, { task: unlessBlank(textField(form, 'task')) });
  if (!started.ok) return started;
  // Without a script, the reload that follows the run would otherwise send the form again.
  redirect(hrefs.setup({ step: 'run', task: started.value.task }));
});
