import path from 'node:path';
import * as z from 'zod';
import { moderatorPrompt, reasonToStop } from '@/lib/engine/advisors/council';
import { requireExecutor } from '@/lib/engine/advisors/executors';
import { recipientInWords } from '@/lib/engine/advisors/handoff';
import { answersOf, shownRunSchema } from '@/lib/engine/advisors/outcome';
import { type Run, rulingSchema, runIdInput } from '@/lib/engine/advisors/run';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { promptFor } from '@/lib/services/executors';
import { DeckError } from '@/lib/system/errors';
import { readText, withLock, writeText } from '@/lib/system/files';
import { requireAssist } from './permission';
import { ASKING, adviceInput, prepareAdvice, previewSchema } from './prepare';
import { requireRun } from './records';
import { advance } from './rounds';
import { folderOf, Sitting } from './sitting';

export const consultedSchema = previewSchema.extend({
  /** Null when only the prompts were asked for. */
  run: shownRunSchema.nullable(),
  folder: z.string().nullable(),
  /** While a council waits for the calling agent: what to weigh, and the form of the ruling. */
  to_moderate: z.string().nullable(),
});
type Consulted = z.input<typeof consultedSchema>;

const briefFile = (context: Context, id: string): string => path.join(folderOf(context, id), 'brief.md');
export const keepBrief = (context: Context, id: string, brief: string): Promise<void> =>
  writeText(briefFile(context, id), brief, { mode: 0o600 });

export async function sit(context: Context, run: Run): Promise<Pick<Consulted, 'run' | 'folder' | 'to_moderate'>> {
  const file = briefFile(context, run.id);
  const brief = readText(file);
  if (brief === null)
    throw new DeckError('not_found', 'The brief of this run is not here.', `Go on with it on ${run.machine}.`, {
      file,
    });
  const sitting = new Sitting(context, run);
  const ended = await sitting.hold(() => advance(sitting, brief));
  const to_moderate =
    ended.status === 'waiting' ? promptFor({ prompt: moderatorPrompt(brief, run), shape: rulingSchema }) : null;
  return { run: ended, folder: folderOf(context, run.id), to_moderate };
}

export const consultAdvisors = defineOperation({
  name: 'advisors.consult',
  summary: 'Ask one model, compare several, or hold a council',
  roles: MAY.work,
  action: 'ask a model for advice',
  runs: 'checkout',
  input: adviceInput,
  output: consultedSchema,
  audit: {
    intent: ({ kind, executors, task, show_prompt }) =>
      show_prompt ? null : { subject: kind, task, detail: { executors } },
    outcome: ({ run }) => ({ id: run?.id, status: run?.status }),
  },
  wording: ASKING,
  async run(context, input) {
    const { run, handoff, disclosure, prompts } = await prepareAdvice(context, input);
    if (input.show_prompt) return { disclosure, prompts, run: null, folder: null, to_moderate: null };
    requireAssist(context, disclosure, input.yes, run.task);
    await keepBrief(context, run.id, handoff.text);
    return { disclosure, prompts: [], ...(await sit(context, run)) };
  },
});

export const moderateCouncil = defineOperation({
  name: 'advisors.moderate',
  summary: "Give the calling agent's ruling on a round, and hold the next if one is due",
  roles: MAY.work,
  action: 'moderate a council',
  runs: 'checkout',
  input: z.object({ id: runIdInput, ruling: rulingSchema, yes: z.boolean().default(false) }),
  output: consultedSchema,
  audit: { intent: ({ id }) => ({ subject: id, detail: { id } }), outcome: ({ run }) => ({ status: run?.status }) },
  wording: { verb: ['rule', 'ruled'], object: () => 'on a round of a council', about: 'advice' },
  async run(context, { id, ruling, yes }) {
    const db = await context.records();
    // Two rulings at once would each pay for the next round.
    return withLock(folderOf(context, requireRun(db, id).id), async () => {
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
      if (next.length > 0) requireAssist(context, disclosure, yes, run.task);
      return { disclosure, prompts: [], ...(await sit(context, run)) };
    });
  },
});
