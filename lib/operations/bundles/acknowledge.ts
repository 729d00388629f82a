import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { acknowledgementsOf, addAcknowledgements, endAcknowledgement } from '@/db/queries/diffs';
import { reviewSchema } from '@/lib/engine/bundles/review-schema';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { covers, MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { plural, unique } from '@/lib/system/words';
import { collectReports, refreshReports } from './refresh';
import { bundleFromStore } from './stored';

async function openBundle(context: Context, task: string): Promise<[Db, Bundle]> {
  await refreshReports(context, task);
  const db = await context.records();
  const bundle = bundleFromStore(db, context.knowledge, task);
  if (bundle.frozen) throw new DeckError('conflict', `The bundle of ${task} is frozen.`, 'Reopen the task first.');
  return [db, bundle];
}

export const acknowledge = defineOperation({
  name: 'bundles.acknowledge',
  summary: "Say that a task's changes to the checks are meant, until those lines change again",
  roles: MAY.judge,
  action: 'acknowledge a change to the checks',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({
    task: taskInput,
    changes: z
      .array(z.string())
      .min(1)
      .describe("The ids under the bundle's `review.check_changes`, as the person read them."),
  }),
  output: z.object({ task: z.string(), acknowledged: reviewSchema.shape.check_changes, verdict: verdictSchema }),
  api: {
    route: 'POST /bundles/{task}/acknowledgements',
    about: 'As `deck acknowledge`. It is refused if any of the lines have changed since.',
    body: ['changes'],
  },
  form: true,
  audit: {
    intent: ({ task }) => ({ task, subject: task }),
    outcome: ({ acknowledged }) => ({
      count: plural(acknowledged.length, 'change'),
      changes: acknowledged.slice(0, 20).map(({ id, summary }) => `${id} ${summary}`),
    }),
  },
  wording: {
    verb: ['acknowledge', 'acknowledged'],
    object: (act) => `${act.get('count') || 'changes'} to the checks in ${act.task}`,
    about: 'bundle',
  },
  reportFirst: (context, { task }) => collectReports(context, task),
  async run(context, { task, changes }) {
    const [db, { review }] = await openBundle(context, task);
    const listed = new Map(review.check_changes.filter(({ blocks }) => blocks).map((each) => [each.id, each]));
    const gone = changes.find((id) => !listed.has(id));
    if (gone !== undefined)
      throw new DeckError(
        'conflict',
        `${task} has no change ${gone} to the checks now. Its lines may have changed since you read them.`,
        'Read the bundle again, then decide.',
      );
    const fresh = unique(changes).filter((id) => !listed.get(id)?.acknowledged);
    inTransaction(db, () => addAcknowledgements(db, task, fresh, context.actor.name));
    const now = bundleFromStore(db, context.knowledge, task);
    const given = new Set(fresh);
    return { task, acknowledged: now.review.check_changes.filter(({ id }) => given.has(id)), verdict: now.verdict };
  },
});

export const withdrawAcknowledgement = defineOperation({
  name: 'bundles.withdraw_acknowledgement',
  summary: 'Take an acknowledgement back',
  roles: MAY.judge,
  action: 'withdraw an acknowledgement',
  runs: 'records',
  input: z.object({ task: taskInput, change: z.string() }),
  output: z.object({ task: z.string(), verdict: verdictSchema }),
  api: { route: 'DELETE /bundles/{task}/acknowledgements/{change}', about: 'The verdict without it.' },
  form: true,
  audit: { intent: ({ task, change }) => ({ task, subject: change }) },
  wording: {
    verb: ['withdraw', 'withdrew'],
    object: (act) => `the acknowledgement of a change to the checks in ${act.task}`,
    about: 'bundle',
  },
  async run(context, { task, change }) {
    const [db] = await openBundle(context, task);
    const given = acknowledgementsOf(db, task).find((each) => each.change === change);
    if (given && given.actor !== context.actor.name && !covers(context.actor.role, 'lead'))
      throw new DeckError(
        'forbidden',
        `${given.actor} acknowledged that.`,
        `Ask ${given.actor} or a lead to withdraw it.`,
      );
    if (!endAcknowledgement(db, task, change))
      throw new DeckError('not_found', `Nobody has acknowledged "${change}" for ${task}.`, 'The bundle lists the ids.');
    return { task, verdict: bundleFromStore(db, context.knowledge, task).verdict };
  },
});
