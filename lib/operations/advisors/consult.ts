import path from 'node:path';
import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { enqueueJob } from '@/db/queries/jobs';
import { moderatorPrompt, reasonToStop } from '@/lib/engine/advisors/council';
import { requireExecutor } from '@/lib/engine/advisors/executors';
import { recipientInWords } from '@/lib/engine/advisors/handoff';
import { answersOf, runWithOutcomeSchema, withOutcome } from '@/lib/engine/advisors/outcome';
import { type AdvisorRun, isOpen, markAborted, rulingSchema, runIdInput } from '@/lib/engine/advisors/run';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { type AuditNote, defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { isLead } from '@/lib/operations/shared/board-writes';
import type { JobKind } from '@/lib/operations/shared/jobs';
import { promptFor } from '@/lib/services/executors';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, readText, withLock, writeText } from '@/lib/system/files';
import { ADVICE_WORDING, adviceInput, aiAssistSetting, prepareAdvice, previewSchema, requireAiAssist } from './prepare';
import { AdvisorRunner, cancelFileOf, runFolder, runRounds, writeResults } from './runner';
import { recordAdvice, requireRun, storeRun } from './runs';

export const adviceResultSchema = previewSchema.extend({
  /** Null when only the prompts were asked for. */
  run: runWithOutcomeSchema.nullable(),
  folder: z.string().nullable(),
  /** While a council waits for the calling agent: what to weigh, and the form of the ruling. */
  to_moderate: z.string().nullable(),
});
type AdviceResult = z.input<typeof adviceResultSchema>;

const briefFile = (context: Context, id: string): string => path.join(runFolder(context, id), 'brief.md');
export const saveBrief = (context: Context, id: string, brief: string): Promise<void> =>
  writeText(briefFile(context, id), brief, { mode: 0o600 });

async function continueRun(
  context: Context,
  run: AdvisorRun,
): Promise<Pick<AdviceResult, 'run' | 'folder' | 'to_moderate'>> {
  const file = briefFile(context, run.id);
  const brief = readText(file);
  if (brief === null)
    throw new DeckError('not_found', 'The brief of this run is not here.', `Go on with it on ${run.machine}.`, {
      file,
    });
  const runner = new AdvisorRunner(context, run);
  const ended = await runner.execute(() => runRounds(runner, brief));
  const to_moderate =
    ended.status === 'waiting' ? promptFor({ prompt: moderatorPrompt(brief, run), shape: rulingSchema }) : null;
  return { run: ended, folder: runFolder(context, run.id), to_moderate };
}

function adviceIntent(input: Omit<z.output<typeof adviceInput>, 'files'>): AuditNote | null {
  const { kind, executors, task, show_prompt } = input;
  return show_prompt ? null : { subject: kind, task, detail: { executors } };
}

export const consultAdvisors = defineOperation({
  name: 'advisors.consult',
  summary: 'Ask one model, compare several, or hold a council',
  roles: MAY.work,
  action: 'ask a model for advice',
  runs: 'checkout',
  input: adviceInput,
  output: adviceResultSchema,
  audit: {
    intent: adviceIntent,
    outcome: ({ run }) => ({ id: run?.id, status: run?.status }),
  },
  wording: ADVICE_WORDING,
  async run(context, input) {
    const { run, handoff, disclosure, prompts } = await prepareAdvice(context, input);
    if (input.show_prompt) return { disclosure, prompts, run: null, folder: null, to_moderate: null };
    requireAiAssist(context, disclosure, input.yes, run.task);
    await saveBrief(context, run.id, handoff.text);
    return { disclosure, prompts: [], ...(await continueRun(context, run)) };
  },
});

export const moderateCouncil = defineOperation({
  name: 'advisors.moderate',
  summary: "Give the calling agent's ruling on a round, and hold the next if one is due",
  roles: MAY.work,
  action: 'moderate a council',
  runs: 'checkout',
  input: z.object({ id: runIdInput, ruling: rulingSchema, yes: z.boolean().default(false) }),
  output: adviceResultSchema,
  audit: { intent: ({ id }) => ({ subject: id, detail: { id } }), outcome: ({ run }) => ({ status: run?.status }) },
  wording: { verb: ['rule', 'ruled'], object: () => 'on a round of a council', about: 'advice' },
  async run(context, { id, ruling, yes }) {
    const db = await context.records();
    // Two rulings at once would each pay for the next round.
    return withLock(runFolder(context, requireRun(db, id).id), async () => {
      const run = requireRun(db, id);
      if (run.status !== 'waiting')
        throw new DeckError(
          'refused',
          `This run waits for no ruling: it is ${run.status}.`,
          `Run "deck advisor show ${id}".`,
        );
      run.rulings.push(ruling);
      const next = reasonToStop(run)
        ? []
        : answersOf(run).map(({ executor }) => requireExecutor(context.knowledge, executor, 'council'));
      const disclosure = next.map(
        (executor) => `The brief and the open disagreements go to ${recipientInWords(executor)}.`,
      );
      if (next.length > 0) requireAiAssist(context, disclosure, yes, run.task);
      return { disclosure, prompts: [], ...(await continueRun(context, run)) };
    });
  },
});

export const requestAdvice = defineOperation({
  name: 'advisors.request',
  summary: 'Have the server ask for a second opinion, a comparison or a council, in the background',
  roles: MAY.decide,
  action: 'have the server ask for advice',
  runs: 'records',
  // No files: a request must not be able to send the server's own.
  input: adviceInput.omit({ files: true }),
  output: previewSchema.extend({ run: runWithOutcomeSchema.nullable() }),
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
    intent: adviceIntent,
    outcome: ({ run }) => ({ id: run?.id, task: run?.task }),
  },
  wording: ADVICE_WORDING,
  async run(context, input) {
    const { run, handoff, disclosure, prompts } = await prepareAdvice(context, { ...input, files: [] });
    if (run.kind === 'council' && run.moderator === null)
      throw new DeckError(
        'invalid_input',
        'A council in the background needs a moderator.',
        'Name an executor for it.',
      );
    if (input.show_prompt) return { disclosure, prompts, run: null };
    requireAiAssist(context, disclosure, input.yes, run.task);
    await saveBrief(context, run.id, handoff.text);
    const db = await context.records();
    run.status = 'queued';
    inTransaction(db, () => {
      storeRun(db, run);
      enqueueJob(db, { kind: adviceJob.name, key: `advice ${run.id}`, lane: `advice ${run.id}`, payload: run.id });
    });
    return { disclosure, prompts: [], run: withOutcome(run) };
  },
});

/** A run that a crash cut short is never started again: that would pay twice, unasked. */
export const adviceJob: JobKind = {
  name: 'advice',
  async run(context, payload) {
    const db = await context.records();
    const run = requireRun(db, runIdInput.parse(payload));
    if (run.status === 'queued' && aiAssistSetting(context, run.task).value !== 'off') await continueRun(context, run);
    else if (isOpen(run) || run.status === 'interrupted') {
      const ended = markAborted(run, run.status === 'queued' ? 'cancelled' : 'interrupted');
      storeRun(db, ended);
      await writeResults(context, ended);
    }
    return null;
  },
};

const cancelInput = z.object({ id: runIdInput });

async function cancelRun(context: Context, id: string): Promise<z.input<typeof runWithOutcomeSchema>> {
  const run = requireRun(await context.records(), id);
  if (run.by !== context.actor.name && !isLead(context))
    throw new DeckError('forbidden', `This run is that of ${run.by}.`, 'Ask them, or a lead.');
  if (!isOpen(run))
    throw new DeckError('refused', `This run has ended: it is ${run.status}.`, 'There is nothing to cancel.');
  if (!isDirectory(runFolder(context, id)))
    throw new DeckError('refused', `It runs on ${run.machine}.`, `Run "deck advisor cancel ${id}" there.`);
  await writeText(cancelFileOf(context, id), '');
  // A running one sees the file, ends its calls, and records that itself.
  if (run.status === 'running') return withOutcome(run);
  const ended = { ...markAborted(run, 'cancelled'), ended: new Date().toISOString() };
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
  input: cancelInput,
  output: runWithOutcomeSchema,
  api: { route: 'POST /advice/{id}/cancel', about: 'For whoever started it, or a lead.', body: [] },
  form: true,
  audit: { intent: ({ id }) => ({ subject: id, detail: { id } }) },
  wording: { verb: ['cancel', 'cancelled'], object: () => 'an advisor run', about: 'advice' },
  run: (context, { id }) => cancelRun(context, id),
});

export const cancelAdviceHere = defineOperation({
  name: 'advisors.cancel_here',
  summary: "Stop an advisor run of this machine, or else the team server's",
  roles: MAY.work,
  action: 'cancel an advisor run',
  runs: 'checkout',
  input: cancelInput,
  output: runWithOutcomeSchema,
  run: (context, { id }) =>
    context.team() && isDirectory(runFolder(context, id))
      ? cancelRun(context, id)
      : call(cancelAdvice, context, { id }),
});
