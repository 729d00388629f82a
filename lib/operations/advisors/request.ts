import { inTransaction } from '@/db/open';
import { enqueueJob } from '@/db/queries/jobs';
import { shownRunSchema, withOutcome } from '@/lib/engine/advisors/outcome';
import { cutShort, isOpen, runIdInput } from '@/lib/engine/advisors/run';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { DeckError } from '@/lib/system/errors';
import { keepBrief, sit } from './consult';
import { assistOf, requireAssist } from './permission';
import { ASKING, adviceInput, prepareAdvice, previewSchema } from './prepare';
import { requireRun, storeRun } from './records';
import { writeResults } from './sitting';

export const requestAdvice = defineOperation({
  name: 'advisors.request',
  summary: 'Have the server ask for a second opinion, a comparison or a council, in the background',
  roles: MAY.decide,
  action: 'have the server ask for advice',
  runs: 'records',
  // No files: a request must not be able to send the server's own.
  input: adviceInput.omit({ files: true }),
  output: previewSchema.extend({ run: shownRunSchema.nullable() }),
  api: {
    route: 'POST /advice',
    about: 'It answers at once with the queued run. It takes no files.',
    body: [
      'kind',
      'executors',
      'moderator',
      'rounds',
      'question',
      'objective',
      'constraints',
      'criteria',
      'consultation',
      'task',
      'budget',
      'yes',
      'show_prompt',
    ],
  },
  audit: {
    intent: ({ kind, executors, task, show_prompt }) =>
      show_prompt ? null : { subject: kind, task, detail: { executors } },
    outcome: ({ run }) => ({ id: run?.id, task: run?.task }),
  },
  wording: ASKING,
  async run(context, input) {
    const { run, handoff, disclosure, prompts } = await prepareAdvice(context, { ...input, files: [] });
    if (run.kind === 'council' && run.moderator === null)
      throw new DeckError(
        'invalid_input',
        'A council in the background needs a moderator.',
        'Name an executor for it.',
      );
    if (input.show_prompt) return { disclosure, prompts, run: null };
    requireAssist(context, disclosure, input.yes, run.task);
    await keepBrief(context, run.id, handoff.text);
    const db = await context.records();
    run.status = 'queued';
    inTransaction(db, () => {
      storeRun(db, run);
      enqueueJob(db, { kind: advising.name, key: `advice ${run.id}`, lane: `advice ${run.id}`, payload: run.id });
    });
    return { disclosure, prompts: [], run: withOutcome(run) };
  },
});

/** A run that a crash cut short is never started again: that would pay twice, unasked. */
export const advising: JobKind = {
  name: 'advice',
  async run(context, payload) {
    const db = await context.records();
    const run = requireRun(db, runIdInput.parse(payload));
    if (run.status === 'queued' && assistOf(context, run.task).value !== 'off') await sit(context, run);
    else if (isOpen(run) || run.status === 'interrupted') {
      const ended = cutShort(run, run.status === 'queued' ? 'cancelled' : 'interrupted');
      storeRun(db, ended);
      await writeResults(context, ended);
    }
    return null;
  },
};
