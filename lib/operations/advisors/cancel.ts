import * as z from 'zod';
import { shownRunSchema, withOutcome } from '@/lib/engine/advisors/outcome';
import { cutShort, isOpen, runIdInput } from '@/lib/engine/advisors/run';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, writeText } from '@/lib/system/files';
import { recordAdvice, requireRun } from './records';
import { cancelFileOf, folderOf, writeResults } from './sitting';

const input = z.object({ id: runIdInput });

async function cancel(context: Context, id: string): Promise<z.input<typeof shownRunSchema>> {
  const run = requireRun(await context.records(), id);
  const { actor } = context;
  if (run.by !== actor.name && !MAY.decide.some((role) => role === actor.role))
    throw new DeckError('forbidden', `This run is that of ${run.by}.`, 'Ask them, or a lead.');
  if (!isOpen(run))
    throw new DeckError('refused', `This run has ended: it is ${run.status}.`, 'There is nothing to cancel.');
  if (!isDirectory(folderOf(context, id)))
    throw new DeckError('refused', `It runs on ${run.machine}.`, `Run "deck advisor cancel ${id}" there.`);
  await writeText(cancelFileOf(context, id), '');
  // A running one sees the file, ends its calls, and records that itself.
  if (run.status === 'running') return withOutcome(run);
  const ended = { ...cutShort(run, 'cancelled'), ended: new Date().toISOString() };
  await call(recordAdvice, { ...context, remote: false }, { run: ended });
  await writeResults(context, ended);
  return withOutcome(ended);
}

export const cancelAdvice = defineOperation({
  name: 'advisors.cancel',
  summary: 'Stop an advisor run. The answers that it has are kept',
  roles: MAY.work,
  action: 'cancel an advisor run',
  runs: 'records',
  input,
  output: shownRunSchema,
  api: { route: 'POST /advice/{id}/cancel', about: 'For whoever started it, or a lead.', body: [] },
  form: true,
  audit: { intent: ({ id }) => ({ subject: id, detail: { id } }) },
  wording: { verb: ['cancel', 'cancelled'], object: () => 'an advisor run', about: 'advice' },
  run: (context, { id }) => cancel(context, id),
});

export const cancelAdviceHere = defineOperation({
  name: 'advisors.cancel_here',
  summary: "Stop an advisor run of this machine, or else the team server's",
  roles: MAY.work,
  action: 'cancel an advisor run',
  runs: 'checkout',
  input,
  output: shownRunSchema,
  run: (context, { id }) =>
    context.team() && isDirectory(folderOf(context, id)) ? cancel(context, id) : call(cancelAdvice, context, { id }),
});
