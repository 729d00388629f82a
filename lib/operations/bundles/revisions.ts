import { quote } from 'shlex';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { appendRevision, findRevision, type RevisionRow, revisionsOf } from '@/db/queries/bundles';
import { differenceSchema, differencesBetween } from '@/lib/engine/bundles/differences';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, signatureOf } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { collectReports } from './refresh';
import { bundleFromStore } from './stored';

const summarySchema = z.object({
  task: z.string(),
  number: z.number(),
  at: z.string(),
  actor: z.string(),
  state: verdictSchema.shape.state,
  headline: z.string(),
  /** Of its page on the server. */
  path: z.string(),
});
export type RevisionSummary = z.infer<typeof summarySchema>;

const revisionSchema = summarySchema.extend({
  bundle: bundleSchema,
  /** From the revision before it. */
  changes: z.array(differenceSchema),
});

const pathOf = ({ task, number }: Pick<RevisionRow, 'task' | 'number'>): string =>
  `/bundles/${encodeURIComponent(task)}/revisions/${number}`;

function fullRevision(db: Db, row: RevisionRow): z.infer<typeof revisionSchema> {
  // Parsed, so that one from an earlier release gains the newer keys.
  const [bundle, before] = [bundleSchema.parse(row.bundle), findRevision(db, row.task, row.number - 1)];
  return {
    ...row,
    path: pathOf(row),
    bundle,
    changes: before ? differencesBetween(bundleSchema.parse(before.bundle), bundle) : [],
  };
}

export const publishBundle = defineOperation({
  name: 'bundles.publish',
  summary: 'Keep the bundle as it is now, as a revision that never changes. An unchanged bundle adds none',
  roles: MAY.sendEvidence,
  action: 'publish a bundle',
  runs: 'records',
  needsTask: ({ task }) => task,
  repeatable: true,
  input: z.object({ task: taskInput }),
  output: revisionSchema.extend({ already: z.boolean() }),
  api: { route: 'POST /bundles/{task}/revisions', about: 'As `deck bundle --publish`, from the stored reports.' },
  audit: {
    intent: ({ task }) => ({ task, subject: task }),
    outcome: ({ number, state, already }) => ({ number, state, already }),
  },
  wording: {
    verb: ['publish', 'published'],
    object: (act) => `the bundle of ${act.task}${act.get('number') ? ` as revision ${act.get('number')}` : ''}`,
    about: 'bundle',
  },
  reportFirst: (context, { task }) => collectReports(context, task),
  async run(context, { task }) {
    const db = await context.records();
    return inTransaction(db, () => {
      const [bundle, last] = [bundleFromStore(db, context.knowledge, task), findRevision(db, task)];
      if (last && differencesBetween(bundleSchema.parse(last.bundle), bundle).length === 0)
        return { ...fullRevision(db, last), already: true };
      const { state, headline } = bundle.verdict;
      const row = {
        task,
        number: (last?.number ?? 0) + 1,
        at: new Date().toISOString(),
        actor: signatureOf(context.actor),
        state,
        headline,
        bundle,
      };
      appendRevision(db, row);
      return { ...fullRevision(db, row), already: false };
    });
  },
});

export const listRevisions = defineOperation({
  name: 'bundles.revisions',
  summary: "A task's published revisions, newest first",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput }),
  output: z.object({ revisions: z.array(summarySchema) }),
  api: { route: 'GET /bundles/{task}/revisions', list: 'revisions' },
  run: async (context, { task }) => ({
    revisions: revisionsOf(await context.records(), task).map((row) => ({ ...row, path: pathOf(row) })),
  }),
});

export const showRevision = defineOperation({
  name: 'bundles.revision',
  summary: 'One published revision, and what changed since the one before',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput, number: z.coerce.number().int().min(1) }),
  output: revisionSchema,
  api: { route: 'GET /bundles/{task}/revisions/{number}' },
  async run(context, { task, number }) {
    const db = await context.records();
    const row = findRevision(db, task, number);
    if (row) return fullRevision(db, row);
    const latest = findRevision(db, task)?.number;
    const next = latest ? `The latest is ${latest}.` : `Publish one: "deck bundle --task ${quote(task)} --publish".`;
    throw new DeckError('not_found', `${task} has no revision ${number}.`, next);
  },
});
