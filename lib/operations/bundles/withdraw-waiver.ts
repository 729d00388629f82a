import * as z from 'zod';
import { withdrawWaivers } from '@/db/queries/waivers';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { frozenBundle } from './freeze';
import { refreshReports } from './refresh';
import { bundleFromStore } from './stored';

export const withdrawWaiver = defineOperation({
  name: 'bundles.withdraw_waiver',
  summary: 'Take a waiver back',
  roles: MAY.decide,
  action: 'withdraw a waiver',
  runs: 'records',
  input: z.object({ task: taskInput, blocker: z.string() }),
  output: z.object({ task: z.string(), verdict: verdictSchema }),
  api: { route: 'DELETE /bundles/{task}/waivers/{blocker}', about: 'The verdict without that waiver.' },
  form: true,
  audit: { intent: ({ task, blocker }) => ({ task, subject: blocker }) },
  wording: {
    verb: ['withdraw', 'withdrew'],
    object: (act) => `the waiver of “${act.subject}” for ${act.task}`,
    about: 'bundle',
  },
  async run(context, { task, blocker }) {
    await refreshReports(context, task);
    const db = await context.records();
    if (frozenBundle(db, context.knowledge, task))
      throw new DeckError('conflict', `The bundle of ${task} is frozen.`, 'Reopen the task first.');
    const inForce = bundleFromStore(db, context.knowledge, task).verdict.waivers.find(
      (each) => each.blocker === blocker,
    );
    if (withdrawWaivers(db, task, blocker, inForce?.id) === 0) {
      throw new DeckError(
        'not_found',
        `${task} has no waiver for "${blocker}".`,
        "The task's bundle lists its waivers.",
      );
    }
    return { task, verdict: bundleFromStore(db, context.knowledge, task).verdict };
  },
});
