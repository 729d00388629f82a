import * as z from 'zod';
import type { CommitStatus } from '@/lib/engine/pulls/announcement';
import { STATUS_CONTEXT } from '@/lib/engine/pulls/checks';
import type { PullCheck } from '@/lib/engine/pulls/record';
import { at, type GitHubClient } from './client';

const statusSchema = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullable(),
  target_url: z.string().nullable(),
});
type Status = z.infer<typeof statusSchema>;

const checkRunSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
});

/** What a branch rule takes for a pass. Any other conclusion, also one that GitHub adds later, is none. */
const PASSING = ['success', 'neutral', 'skipped'];

/** The statuses and check runs of commits. */
export class GitHubCommits {
  constructor(private readonly client: GitHubClient) {}

  /** All but deck's own status. */
  async checks(repository: string, sha: string): Promise<PullCheck[]> {
    const pageSchema = z.object({ check_runs: z.array(checkRunSchema) });
    const [statuses, pages] = await Promise.all([
      this.statuses(repository, sha),
      this.client.all(pageSchema, `/repos/${repository}/commits/${sha}/check-runs`, { filter: 'latest' }),
    ]);
    const runs = pages.flatMap(({ check_runs }) => check_runs);
    // A run that a later one of its name replaced stays listed, as cancelled.
    const current = runs.filter(
      (run) => run.conclusion !== 'cancelled' || !runs.some(({ id, name }) => name === run.name && id > run.id),
    );
    return [
      ...statuses
        .filter(({ context }) => context !== STATUS_CONTEXT)
        .map(({ context, state, target_url }): PullCheck => {
          const unsettled = state === 'pending' ? 'running' : 'failed';
          return { name: context, state: state === 'success' ? 'passed' : unsettled, url: target_url };
        }),
      ...current.map(({ name, status, conclusion, html_url }): PullCheck => {
        const ended = PASSING.includes(conclusion ?? '') ? 'passed' : 'failed';
        return { name, state: status === 'completed' ? ended : 'running', url: html_url };
      }),
    ].sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Returns whether it had to change: GitHub keeps only 1,000 for a commit and context. */
  async setStatus(repository: string, sha: string, status: CommitStatus, link: string | null): Promise<boolean> {
    const last = (await this.statuses(repository, sha)).find(({ context }) => context === STATUS_CONTEXT);
    if (last?.state === status.state && last.description === status.description && (last.target_url || null) === link)
      return false;
    const about = { ...at(repository), sha, context: STATUS_CONTEXT, target_url: link };
    await this.client.read(statusSchema, this.client.rest.repos.createCommitStatus({ ...about, ...status }));
    return true;
  }

  /** The latest of each context. */
  private async statuses(repository: string, sha: string): Promise<Status[]> {
    const pageSchema = z.object({ statuses: z.array(statusSchema) });
    const pages = await this.client.all(pageSchema, `/repos/${repository}/commits/${sha}/status`);
    return pages.flatMap(({ statuses }) => statuses);
  }
}
