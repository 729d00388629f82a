import * as z from 'zod';
import { problemOf } from '@/lib/engine/board/read-source';
import {
  audienceOf,
  type CommitStatus,
  commentMarker,
  commentOn,
  STATUS_STATES,
  statusOfCommit,
} from '@/lib/engine/bundles/pull-comment';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { githubHosts } from '@/lib/engine/change/hosts';
import { nameOfPull } from '@/lib/engine/change/pull';
import type { ListedPull } from '@/lib/engine/pulls/view';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { requireTrackerWrites } from '@/lib/operations/shared/board-writes';
import { connections } from '@/lib/services/github/connections';
import type { GitHubPulls } from '@/lib/services/github/pulls';
import { DeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { linkToBundle } from './link';

export const postSchema = z.object({
  repos: z.array(z.string()),
  /** `owner/name#number`; null for a repository whose pull requests are unknown. */
  pull: z.string().nullable(),
  sha: z.string().nullable(),
  state: z.enum(STATUS_STATES).nullable(),
  outcome: z.enum(['posted', 'unchanged', 'failed']),
  problem: problemSchema.nullable(),
});
export type Post = z.infer<typeof postSchema>;

export const postingSchema = z.object({
  /** Other jobs may yet bring results, so their lack is no failure. */
  under_way: z.boolean().default(false),
  /** Statuses alone, as at the start of a job. */
  briefly: z.boolean().default(false),
});
export type Posting = z.output<typeof postingSchema>;

export interface Posted {
  /** The one that was posted last. */
  bundle: Bundle;
  link: string | null;
  posts: Post[];
}

const ROUNDS = 3;

/**
 * Puts a task's verdict on its pull requests. GitHub has no conditional write, and another pipeline may have posted a
 * newer verdict just before: so the verdict is asked again after the writes, until it holds.
 */
export async function postVerdict(context: Context, first: Bundle, posting: Posting): Promise<Posted> {
  const task = first.task.id;
  requireTrackerWrites(context, true, 'pull requests on GitHub', task);
  const connect = connections(context.knowledge);
  const githubOf = (bundle: Bundle, { repos }: ListedPull): Promise<GitHubPulls> => {
    const remote = bundle.pull_status?.repositories.find((home) => home.repos[0] === repos[0])?.remote;
    const host = context.knowledge.part(githubHosts).find(({ name }) => remote?.startsWith(`${name}/`));
    if (host) return connect(host);
    throw new DeckError(
      'refused',
      `${remote} is on no declared host.`,
      'Add "github: { host: HOST }" to the descriptor.',
    );
  };
  const statusOf = (bundle: Bundle, pull: ListedPull): CommitStatus =>
    statusOfCommit(bundle, pull.head_sha, pull.repos, posting.under_way);
  const gist = (bundle: Bundle): string =>
    JSON.stringify(audienceOf(bundle).map((pull) => [pull.head_sha, statusOf(bundle, pull)]));

  const written = new Set<string>();
  for (let bundle = first, round = 1; ; round++) {
    const [link, posts] = [await linkToBundle(context, task, posting), unknownHomes(bundle)];
    for (const pull of audienceOf(bundle).filter(({ stale }) => !stale)) {
      const [name, status] = [nameOfPull(pull), statusOf(bundle, pull)];
      const about = { repos: pull.repos, pull: name, sha: pull.head_sha, state: status.state };
      try {
        const { commits, comments } = await githubOf(bundle, pull);
        if (await commits.setStatus(pull.repository, pull.head_sha, status, link)) written.add(name);
        const comment = commentOn(bundle, status, link);
        if (!posting.briefly && (await comments.keep(pull, commentMarker(task), comment))) written.add(name);
        posts.push({ ...about, outcome: written.has(name) ? 'posted' : 'unchanged', problem: null });
      } catch (error) {
        posts.push({ ...about, outcome: 'failed', problem: problemOf(error) });
      }
    }
    if (written.size === 0 || round === ROUNDS) return { bundle, link, posts };
    const now = await call(showBundle, context, { task, freshness: 'live' });
    if (gist(now) === gist(bundle)) return { bundle, link, posts };
    bundle = now;
  }
}

function unknownHomes({ pull_status, pull_requests }: Bundle): Post[] {
  return (pull_status?.repositories ?? [])
    .filter(
      ({ state, touched, repos }) =>
        state === 'unknown' && (touched || pull_requests.some((pull) => pull.repos[0] === repos[0])),
    )
    .map(({ repos, problem }) => ({ repos, pull: null, sha: null, state: null, outcome: 'failed', problem }));
}
