import * as z from 'zod';
import type { GitHubHost } from '@/lib/engine/change/hosts';
import type { Pull } from '@/lib/engine/change/pull';
import { unlessAbsent } from '@/lib/services/http/failure';
import type { Environment } from '@/lib/system/environment';
import { LIMITS } from '@/lib/system/limits';
import { GitHubChecks } from './checks';
import { at, GitHubClient } from './client';
import { GitHubComments } from './comments';
import { GitHubCommits } from './commits';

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
type Page = { page: Reply[]; more: boolean };

export interface Listing {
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
      this.repositories.get(name) ?? this.client.read(repositorySchema, this.client.rest.repos.get(at(name)));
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
    return (await unlessAbsent(this.client.rest.git.getRef({ ...at(repository), ref: `heads/${branch}` }))) !== null;
  }

  async create(repository: string, draft: { title: string; body: string; head: string; base: string }): Promise<void> {
    await this.client.rest.pulls.create({ ...at(repository), ...draft });
  }

  /** Opens one from a branch of the repository itself, unless that branch has one: a lost reply is not doubled. */
  async openOnce(
    repository: string,
    draft: { title: string; body: string; head: string; base: string },
  ): Promise<Pull> {
    const place = at(repository);
    const asked = this.client.rest.pulls.list({ ...place, state: 'all', head: `${place.owner}:${draft.head}` });
    const found = (await this.client.read(z.array(replySchema), asked)).find(({ head }) => head.ref === draft.head);
    return pullOf(
      found ?? (await this.client.read(replySchema, this.client.rest.pulls.create({ ...place, ...draft }))),
    );
  }

  async get(repository: string, number: number): Promise<Pull> {
    const asked = this.client.rest.pulls.get({ ...at(repository), pull_number: number });
    return pullOf(await this.client.read(replySchema, asked));
  }

  async bodyOf({ repository, number }: Pull): Promise<string> {
    const asked = this.client.rest.pulls.get({ ...at(repository), pull_number: number });
    return (await this.client.read(replySchema, asked)).body ?? '';
  }

  async setBody({ repository, number }: Pull, body: string): Promise<void> {
    await this.client.rest.pulls.update({ ...at(repository), pull_number: number, body });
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
