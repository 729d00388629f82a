import * as z from 'zod';
import type { Db } from '@/db/open';
import { addWaiver, withdrawWaivers } from '@/db/queries/bundles';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import type { Knowledge } from '@/lib/engine/knowledge';
import { everyEdit } from '@/lib/engine/policy/descriptor-edits';
import type { Edit } from '@/lib/engine/runs/records';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import { frozenBundle } from './freeze';
import { collectReports, refreshReports } from './refresh';
import { bundleFromStore } from './stored';

export const waive = defineOperation({
  name: 'bundles.waive',
  summary: 'Let a task merge in spite of one blocker, until its difference or the gate changes',
  roles: MAY.decide,
  action: 'waive a blocker',
  runs: 'records',
  needsTask: ({ task }) => task,
  /** `inputs` is the blocker's digest as the lead saw it, so that an old form cannot waive newer code. */
  input: z.object({ task: taskInput, blocker: z.string(), reason: reasonInput, inputs: z.string().optional() }),
  output: z.object({ task: z.string(), verdict: verdictSchema }),
  api: {
    route: 'POST /bundles/{task}/waivers',
    about: "As `deck waive`. With the blocker's `inputs`, it is refused if the code has changed since.",
    body: ['blocker', 'reason', 'inputs'],
  },
  audit: { intent: ({ task, blocker, reason }) => ({ task, subject: blocker, detail: { reason } }) },
  wording: {
    verb: ['waive', 'waived'],
    object: (act) => `the blocker “${act.subject}” of ${act.task}`,
    about: 'bundle',
  },
  reportFirst: (context, { task }) => collectReports(context, task),
  async run(context, { task, blocker: id, reason, inputs }) {
    await refreshReports(context, task);
    const db = await context.records();
    const {
      verdict: { blockers, waivers },
      frozen,
    } = bundleFromStore(db, context.knowledge, task);
    if (frozen) throw new DeckError('conflict', `The bundle of ${task} is frozen.`, 'Reopen the task first.');
    const earlier = waivers.find(({ blocker }) => blocker === id);
    if (earlier)
      throw new DeckError(
        'conflict',
        `${earlier.actor} has waived ${id} already.`,
        'Withdraw that waiver to give another reason.',
      );
    const blocker = blockers.find((each) => each.id === id);
    if (blockers.length === 0) throw new DeckError('not_found', `Nothing blocks ${task}.`, 'No waiver is needed.');
    if (!blocker)
      throw unknownName(
        'blocker',
        id,
        blockers.map((each) => each.id),
      );
    if (blocker.inputs === null) {
      throw new DeckError(
        'refused',
        `${id} cannot be waived: while it stands, deck cannot tell what a waiver would cover.`,
        blocker.fix,
      );
    }
    if (inputs !== undefined && inputs !== blocker.inputs) {
      throw new DeckError(
        'conflict',
        `What ${id} is about has changed since you read the bundle.`,
        'Read it again, then decide.',
      );
    }
    const edits = blocker.kind === 'weakened' ? editsBehind(db, context.knowledge, task, id) : null;
    addWaiver(db, { task, blocker: id, inputs: blocker.inputs, edits, reason, actor: context.actor.name });
    return { task, verdict: bundleFromStore(db, context.knowledge, task).verdict };
  },
});

/** An acceptance covers an edit for all tasks, and so in the repositories that this one does not reach too. */
function editsBehind(db: Db, knowledge: Knowledge, task: string, blocker: string): Edit[] {
  const { policy, versions, toggles, locator, last } = gatherFacts(knowledge, recordsOfTask(db, knowledge, task));
  const isMeant = ({ name }: { name: string }): boolean => `weakened:${name}` === blocker;
  const everywhere = everyEdit(versions.fork, versions.work, {
    toggleContext: toggles.toggleContext,
    locator,
    levels: last,
  });
  return [...policy.edits.filter(isMeant).flatMap(({ edits }) => edits), ...everywhere.filter(isMeant)];
}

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
