import pMap from 'p-map';
import * as z from 'zod';
import type { GitHubHost } from '@/lib/engine/change/hosts';
import type { Pull } from '@/lib/engine/change/pull';
import { isSameBody } from '@/lib/engine/pulls/body';
import { isDenied, isFateUnknown, unlessAbsent } from '@/lib/services/http/failure';
import type { Environment } from '@/lib/system/environment';
import { LIMITS } from '@/lib/system/limits';
import { GitHubChecks, GitHubCommits } from './checks';
import { GitHubClient, repoParams } from './client';

const named = z.object({ full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/) });
const repositorySchema = named.extend({
  default_branch: z.string(),
  owner: z.object({ type: z.string() }),
  parent: named.optional(),
});
export type Repository = z.infer<typeof repositorySchema>;

const replySchema = z.object({
  number: z.number(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.string(),
  draft: z.boolean().default(false),
  title: z.string(),
  body: z.string().nullable(),
  updated_at: z.string(),
  merged_at: z.string().nullable(),
  merge_commit_sha: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: named.nullable() }),
  base: z.object({ ref: z.string(), repo: named }),
});
type Reply = z.infer<typeof replySchema>;
type PullDraft = { title: string; body: string; head: string; base: string };
type Page = { page: Reply[]; more: boolean };

interface Listing {
  pulls: Pull[];
  /** When the newest of them was updated. */
  mark: string | undefined;
  /** The ceiling was reached first. */
  cut: boolean;
}

/** The pull requests of one host, for one piece of work. Tasks that share a repository share its pages. */
export class GitHubPulls {
  readonly commits: GitHubCommits;
  readonly checks: GitHubChecks;
  readonly comments: GitHubComments;
  private readonly client: GitHubClient;
  private readonly repositories = new Map<string, Promise<Repository>>();
  private readonly lists = new Map<string, { rest: AsyncGenerator<Page>; read: Promise<IteratorResult<Page>>[] }>();

  constructor(host: GitHubHost, env: Environment) {
    const vars = Object.entries(env.vars).filter(([name]) => !/^(DECK_TOKEN_GITHUB|GITHUB_(API_)?TOKEN)$/.test(name));
    this.client = new GitHubClient(host, host.withoutVariables ? { ...env, vars: Object.fromEntries(vars) } : env);
    this.commits = new GitHubCommits(this.client);
    this.checks = new GitHubChecks(this.client, this.commits);
    this.comments = new GitHubComments(this.client);
  }

  repository(name: string): Promise<Repository> {
    const asked =
      this.repositories.get(name) ?? this.client.read(repositorySchema, this.client.rest.repos.get(repoParams(name)));
    this.repositories.set(name, asked);
    return asked;
  }

  /** The last updated first, down to `since`. GitHub's search would be shorter, but it lags and cannot match a word of a branch. */
  async list(repository: string, state: 'all' | 'open', since?: string): Promise<Listing> {
    const replies: Reply[] = [];
    for (let index = 0; ; index++) {
      const { page, more } = await this.page(repository, state, index);
      replies.push(...page);
      const oldest = page.at(-1)?.updated_at;
      const isWhole = !more || Boolean(since && oldest && Date.parse(oldest) < Date.parse(since));
      if (isWhole || !oldest || replies.length >= LIMITS.pullsPerRepository)
        return { pulls: replies.map(pullOf), mark: replies[0]?.updated_at, cut: !isWhole };
    }
  }

  async hasBranch(repository: string, branch: string): Promise<boolean> {
    return (
      (await unlessAbsent(this.client.rest.git.getRef({ ...repoParams(repository), ref: `heads/${branch}` }))) !== null
    );
  }

  async create(repository: string, draft: PullDraft): Promise<void> {
    await this.client.rest.pulls.create({ ...repoParams(repository), ...draft });
  }

  /** Opens one from a branch of the repository itself, unless that branch has one: a lost reply is not doubled. */
  async openOnce(repository: string, draft: PullDraft): Promise<Pull> {
    const params = repoParams(repository);
    const asked = this.client.rest.pulls.list({ ...params, state: 'all', head: `${params.owner}:${draft.head}` });
    const found = (await this.client.read(z.array(replySchema), asked)).find(({ head }) => head.ref === draft.head);
    return pullOf(
      found ?? (await this.client.read(replySchema, this.client.rest.pulls.create({ ...params, ...draft }))),
    );
  }

  async get(repository: string, number: number): Promise<Pull> {
    const asked = this.client.rest.pulls.get({ ...repoParams(repository), pull_number: number });
    return pullOf(await this.client.read(replySchema, asked));
  }

  async bodyOf({ repository, number }: Pull): Promise<string> {
    const asked = this.client.rest.pulls.get({ ...repoParams(repository), pull_number: number });
    return (await this.client.read(replySchema, asked)).body ?? '';
  }

  async setBody({ repository, number }: Pull, body: string): Promise<void> {
    await this.client.rest.pulls.update({ ...repoParams(repository), pull_number: number, body });
  }

  private async page(repository: string, state: string, index: number): Promise<Page> {
    const [key, query] = [`${repository} ${state}`, { state, sort: 'updated', direction: 'desc' }];
    const list = this.lists.get(key) ?? {
      rest: this.client.pages(z.array(replySchema), `/repos/${repository}/pulls`, query),
      read: [],
    };
    this.lists.set(key, list);
    list.read[index] ??= list.rest.next();
    return (await list.read[index]).value;
  }
}

function pullOf({ number, html_url, state, draft, title, merged_at, merge_commit_sha, head, base }: Reply): Pull {
  return {
    repository: base.repo.full_name,
    number,
    url: html_url,
    state: merged_at ? 'merged' : state === 'open' ? 'open' : 'closed',
    draft,
    title,
    head: head.ref,
    head_sha: head.sha,
    head_repository: head.repo?.full_name ?? null,
    base: base.ref,
    merged_at,
    // Before the merge, this is GitHub's trial merge.
    merge_sha: (merged_at && merge_commit_sha) || null,
    at_merge: null,
  };
}

const commentSchema = z.object({
  id: z.number(),
  body: z.string().default(''),
  user: z.object({ type: z.string(), login: z.string() }).nullable(),
  author_association: z.string().optional(),
});
type Comment = z.infer<typeof commentSchema>;
type Thread = Pick<Pull, 'repository' | 'number'>;

const OF_THE_TEAM = ['OWNER', 'MEMBER', 'COLLABORATOR'];

/** deck's comments on pull requests. */
class GitHubComments {
  private me: Promise<{ login: string } | null> | undefined;

  constructor(private readonly client: GitHubClient) {}

  /** Keeps one comment that starts with the marker. Returns whether anything had to change. */
  async keep(pull: Thread, marker: string, body: string): Promise<boolean> {
    const [{ issues }, params] = [this.client.rest, repoParams(pull.repository)];
    let found = await this.marked(pull, marker);
    const isNew = found.length === 0;
    if (isNew) {
      const lost = await issues.createComment({ ...params, issue_number: pull.number, body }).then(
        () => null,
        (error: unknown) => (isFateUnknown(error) ? error : Promise.reject(error)),
      );
      // Read back: the answer may have been lost, and another pipeline may have made one meanwhile.
      found = await this.marked(pull, marker);
      if (lost && found.length === 0) throw lost;
    }
    const [first, ...doubles] = found;
    const differs = first !== undefined && !isSameBody(first.body, body);
    if (differs) await issues.updateComment({ ...params, comment_id: first.id, body });
    for (const { id } of doubles) await unlessAbsent(issues.deleteComment({ ...params, comment_id: id }));
    return isNew || differs;
  }

  /** Oldest first. Anyone can type the marker, and could later edit a comment of theirs that deck had adopted. */
  private async marked({ repository, number }: Thread, marker: string): Promise<Comment[]> {
    const path = `/repos/${repository}/issues/${number}/comments`;
    const found = (await this.client.all(z.array(commentSchema), path))
      .flat()
      .filter(({ body }) => body.startsWith(marker));
    const isOurs = await pMap(found, (comment) => this.isOfTheTeam(repository, comment), { concurrency: 1 });
    return found.filter((_, index) => isOurs[index]);
  }

  /** A private member of the organisation shows as a contributor, so GitHub is asked about anybody else. */
  private async isOfTheTeam(repository: string, { user, author_association = '' }: Comment): Promise<boolean> {
    if (!user) return false;
    if (user.type === 'Bot' || OF_THE_TEAM.includes(author_association)) return true;
    const { users, repos } = this.client.rest;
    // The token of a job or an app has no user.
    this.me ??= this.client.read(z.object({ login: z.string() }), users.getAuthenticated()).catch(nullIfDenied);
    if ((await this.me)?.login === user.login) return true;
    const asked = repos.getCollaboratorPermissionLevel({ ...repoParams(repository), username: user.login });
    const access = await this.client.read(z.object({ permission: z.string() }), asked).catch(nullIfDenied);
    return ['admin', 'write'].includes(access?.permission ?? '');
  }
}

const nullIfDenied = (error: unknown): Promise<null> =>
  isDenied(error) ? Promise.resolve(null) : Promise.reject(error);
