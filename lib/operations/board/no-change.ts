import * as z from 'zod';
import { putUnchangedRepo, removeUnchangedRepo, unchangedReposOf } from '@/db/queries/tasks';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { requireOwnWord } from './authorship';

export const markUnchanged = defineOperation({
  name: 'board.no_change',
  summary:
    'Record that a reached repository needs no change; without a reason, take that back. Its gates are still required',
  roles: MAY.judge,
  action: 'say that a repository needs no change',
  runs: 'records',
  input: z.object({ id: taskInput, repo: z.string(), reason: reasonInput.nullable() }),
  output: z.object({ id: z.string(), repo: z.string(), reason: z.string().nullable() }),
  api: {
    route: 'POST /tasks/{id}/no-change',
    about: 'As `deck board no-change`; a `null` reason takes it back.',
    body: ['repo', 'reason'],
  },
  form: true,
  audit: { intent: ({ id, repo, reason }) => ({ task: id, subject: repo, detail: { reason } }) },
  wording: {
    verb: ['mark', 'marked'],
    object: (act) =>
      `${act.subject} as ${act.get('reason') ? 'needing no change' : 'open to change again'} for ${act.task}`,
    about: 'bundle',
  },
  async run(context, { id, repo, reason }) {
    requireRepo(context.knowledge.workspace, repo);
    const { change, frozen } = await call(showBundle, context, { task: id });
    if (frozen) throw new DeckError('conflict', `The bundle of ${id} is frozen.`, 'Reopen the task first.');
    const db = await context.records();
    const earlier = unchangedReposOf(db, id).find((each) => each.repo === repo);
    if (earlier) requireOwnWord(context, earlier.actor, `found that ${repo} needs no change`);
    if (reason === null) {
      if (!removeUnchangedRepo(db, id, repo))
        throw new DeckError('not_found', `${repo} is not marked for ${id}.`, 'There is nothing to withdraw.');
    } else if (change.untouched.includes(repo)) {
      putUnchangedRepo(db, id, repo, reason, context.actor.name);
    } else {
      const why = change.touched.includes(repo) ? `${id} has commits in ${repo}.` : `${id} does not reach ${repo}.`;
      throw new DeckError('refused', why, `Reached and unchanged: ${listOf(change.untouched, 12) || 'none'}.`);
    }
    return { id, repo, reason };
  },
});
