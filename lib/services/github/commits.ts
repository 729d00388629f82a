import * as z from 'zod';
import type { CommitStatus } from '@/lib/engine/bundles/pull-comment';
import { STATUS_CONTEXT } from '@/lib/engine/pulls/checks';

import { at, type GitHubClient } from './client';

const statusSchema = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullable(),
  target_url: z.string().nullable(),
});
type Status = z.infer<typeof statusSchema>;

/** The statuses of commits. */
export class GitHubCommits {
  constructor(private readonly client: GitHubClient) {}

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
  async statuses(repository: string, sha: string): Promise<Status[]> {
    const pageSchema = z.object({ statuses: z.array(statusSchema) });
    const pages = await this.client.all(pageSchema, `/repos/${repository}/commits/${sha}/status`);
    return pages.flatMap(({ statuses }) => statuses);
  }
}
