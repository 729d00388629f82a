import * as z from 'zod';
import { diffIdsOf, putLastLook } from '@/db/queries/diffs';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export const markSeen = defineOperation({
  name: 'diffs.mark_seen',
  summary: "Note that the caller has read a task's diff, so that they can later see what has changed since",
  roles: MAY.selfServe,
  action: 'mark a diff as seen',
  runs: 'records',
  /** `diffs` are those that the person read, and not those of the moment when they pressed the button. */
  input: z.object({ task: taskInput, diffs: z.array(z.string()).min(1) }),
  output: z.object({ task: z.string(), at: z.string() }),
  api: { route: 'PUT /bundles/{task}/seen', about: 'As `deck diff --seen`.', body: ['diffs'] },
  form: true,
  audit: { intent: ({ task }) => ({ task, subject: task }) },
  wording: { verb: ['mark', 'marked'], object: (act) => `the diff of ${act.task} as seen`, about: 'bundle' },
  async run(context, { task, diffs }) {
    const db = await context.records();
    const stored = diffIdsOf(db, task);
    if (!diffs.every((id) => stored.includes(id)))
      throw new DeckError('not_found', `That diff of ${task} is not stored here.`, 'Read the diff again.');
    const at = new Date().toISOString();
    putLastLook(db, { task, person: context.actor.name, at, diffs });
    return { task, at };
  },
});
