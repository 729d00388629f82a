import * as z from 'zod';
import { trailerOf } from '@/lib/engine/check-changes/trailers';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { git } from '@/lib/system/git';
import { groupBy, oneLine } from '@/lib/system/words';
import { showBundle } from './show';
import { taskState } from './task-state';

export const commitAcknowledgements = defineOperation({
  name: 'bundles.commit_acknowledgements',
  summary: "Put a task's acknowledgements in an empty commit on its branches, for a pipeline that has no team server",
  roles: MAY.judge,
  action: 'commit an acknowledgement',
  runs: 'checkout',
  input: z.object({ task: taskInput }),
  output: z.object({ repos: z.array(z.string()) }),
  audit: { intent: ({ task }) => ({ task, subject: task }), outcome: ({ repos }) => ({ repos }) },
  wording: { verb: ['commit', 'committed'], object: (act) => `the acknowledgements of ${act.task}`, about: 'bundle' },
  async run(context, { task }) {
    const { knowledge, env } = context;
    if (context.team() || context.remote || knowledge.location.hosted)
      throw new DeckError('refused', 'A team server has the acknowledgements already.', 'Leave out --commit.');
    const { review, change } = await call(showBundle, context, { task });
    const { reports } = (await taskState(context, task)).records;
    const committed = new Set(
      [...reports.values()].flatMap(({ scan }) => scan?.trailers?.map((each) => each.change) ?? []),
    );
    const fresh = review.check_changes.flatMap(({ id, acknowledged, ...about }) => {
      const trailer = acknowledged && trailerOf({ change: id, ...acknowledged });
      return trailer && !committed.has(trailer.split(' ')[1] ?? '') ? [{ ...about, trailer }] : [];
    });
    const locator = new UnitLocator(knowledge.workspace);
    const commits = [];
    for (const changes of groupBy(fresh, ({ checkout }) => checkout).values()) {
      const [{ repo }] = changes;
      const { head, branch, worktree } = change.repos[repo] ?? {};
      const where = { cwd: worktree ?? locator.of(repo).dir ?? '', vars: env.vars };
      if ((await git(['rev-parse', 'HEAD'], where)).trim() !== head)
        throw new DeckError('conflict', `${repo} is not on the head of ${task}.`, `Switch to ${branch ?? head} there.`);
      commits.push({ repo, where, changes });
    }
    for (const { where, changes } of commits) {
      const input = [
        `${task}: Acknowledge the changes to the checks`,
        changes.map(({ summary, file }) => oneLine(`- ${file ? `${file}: ` : ''}${summary}`)).join('\n'),
        changes.map(({ trailer }) => trailer).join('\n'),
      ].join('\n\n');
      // With no paths, `--only` leaves out whatever is staged.
      await git(['commit', '--quiet', '--allow-empty', '--only', '--file=-'], { ...where, input });
    }
    return { repos: commits.map(({ repo }) => repo) };
  },
});
