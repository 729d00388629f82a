import { appendFileSync } from 'node:fs';
import * as z from 'zod';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { type Bundle, bundleSchema } from '@/lib/engine/bundles/schema';
import { hasGitHubToken } from '@/lib/operations/bundles/pulls/follow';
import { showBundle, shownBundleSchema } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTrackerWrites } from '@/lib/operations/shared/board-writes';
import { LIMITS } from '@/lib/system/limits';
import { type Posted, type Posting, postingSchema, postSchema, postVerdict } from './post';

export const postOnPulls = defineOperation({
  name: 'pulls.post',
  summary: "Have the keeper of the records put a task's verdict on its pull requests",
  roles: MAY.sendEvidence,
  action: 'put a verdict on pull requests',
  runs: 'records',
  input: postingSchema.extend({ task: taskInput }),
  output: z.object({ bundle: bundleSchema, link: z.string().nullable(), posts: z.array(postSchema) }),
  audit: {
    intent: ({ task }) => ({ task, subject: task }),
    outcome: ({ posts }) => ({ posts: posts.map(({ pull, state, outcome }) => ({ pull, state, outcome })) }),
  },
  wording: {
    verb: ['post', 'posted'],
    object: ({ subject: task }) => `the verdict of ${task} on GitHub`,
    about: 'bundle',
  },
  run: async (context, { task, ...posting }) =>
    postVerdict(context, await call(showBundle, context, { task, pr: true }), posting),
});

export const announceBundle = defineOperation({
  name: 'bundles.github',
  summary: "Set a commit status and keep one comment on each of a task's pull requests, and write the step summary",
  roles: MAY.sendEvidence,
  action: 'put a verdict on pull requests',
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({ task: taskInput.optional(), since: z.string().optional(), repo: z.string().optional() }),
  output: shownBundleSchema.extend({ link: z.string().nullable(), posts: z.array(postSchema) }),
  audit: {
    intent: ({ task }, { knowledge }) => ({ task: task ?? knowledge.session, subject: task ?? knowledge.session }),
    outcome: ({ posts }) => ({ posts: posts.map(({ pull, state, outcome }) => ({ pull, state, outcome })) }),
  },
  wording: {
    verb: ['post', 'posted'],
    object: ({ subject: task }) => `the verdict of ${task} on GitHub`,
    about: 'bundle',
  },
  async run(context, { task = context.knowledge.session, since, repo }) {
    requireTrackerWrites(context, true, 'pull requests on GitHub', task);
    const shown = await call(showBundle, context, { task, since, repo, pr: true });
    const { bundle, link, posts } = await announce(context, shown, { under_way: false, briefly: false });
    writeStepSummary(context, bundle, link);
    return { ...shown, ...bundle, link, posts };
  },
});

/** With the caller's token where it has one, else with the team server's. */
export async function announce(context: Context, bundle: Bundle, posting: Posting): Promise<Posted> {
  if (!context.team() || (await hasGitHubToken(context))) return postVerdict(context, bundle, posting);
  return call(postOnPulls, context, { task: bundle.task.id, ...posting });
}

/** GitHub drops a summary that is too long without a word, so it is cut here. */
export function writeStepSummary({ env }: Context, bundle: Bundle, link: string | null): void {
  const file = env.vars.GITHUB_STEP_SUMMARY;
  if (!file) return;
  const whole = Buffer.from(`${link ? `[Open the bundle](<${link}>)\n\n` : ''}${bundleMarkdown(bundle)}`);
  const cut = Buffer.from('\n\nThe rest is past the length that GitHub allows.\n');
  const fits = whole.length <= LIMITS.stepSummaryBytes;
  const end = whole.lastIndexOf('\n', LIMITS.stepSummaryBytes - cut.length);
  appendFileSync(file, fits ? whole : Buffer.concat([whole.subarray(0, end), cut]));
}
