import * as z from 'zod';
import { STATUS_CONTEXT } from '@/lib/engine/pulls/checks';
import type { Pull, PullCheck } from '@/lib/engine/pulls/record';
import { isDenied, ServiceError } from '@/lib/services/http/failure';
import { isDeckError } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { type CheckRun, checkRunSchema, standingChecks, type WorkflowRun, workflowRunSchema } from './check-runs';
import type { GitHubClient } from './client';
import type { GitHubCommits } from './commits';

const STATUSES_DENIED: Problem = {
  message: 'The token may not read commit statuses.',
  next: 'Give the token the right to read commit statuses.',
};
const CHECKS_DENIED: Problem = {
  message: 'The token may not read check runs.',
  next: 'Use a classic token, or that of a job or a GitHub App with the right to read checks. A fine-grained token cannot read them.',
};

/** The statuses and check runs of commits, but for deck's own status. */
export class GitHubChecks {
  constructor(
    private readonly client: GitHubClient,
    private readonly commits: GitHubCommits,
  ) {}

  /** Each of the two needs a right of its own, so one is given even when the other cannot be read. */
  async of(repository: string, ref: string): Promise<{ checks: PullCheck[] } & Pick<Pull, 'checks_problem'>> {
    const parts = await Promise.all([
      orProblem(this.statuses(repository, ref), STATUSES_DENIED),
      orProblem(this.checkRuns(repository, ref), CHECKS_DENIED),
    ]);
    return {
      checks: parts.flatMap(({ checks }) => checks).sort((a, b) => a.name.localeCompare(b.name)),
      checks_problem: parts.find(({ problem }) => problem)?.problem,
    };
  }

  private async statuses(repository: string, ref: string): Promise<PullCheck[]> {
    return (await this.commits.statuses(repository, ref))
      .filter(({ context }) => context !== STATUS_CONTEXT)
      .map(({ context, state, target_url }) => {
        const unsettled = state === 'pending' ? 'running' : 'failed';
        return { name: context, state: state === 'success' ? 'passed' : unsettled, url: target_url };
      });
  }

  private async checkRuns(repository: string, ref: string): Promise<PullCheck[]> {
    const pageSchema = z.object({ check_runs: z.array(checkRunSchema) });
    const pages = await this.client.all(pageSchema, `/repos/${repository}/commits/${ref}/check-runs`, {
      filter: 'latest',
    });
    const runs = pages.flatMap(({ check_runs }) => check_runs);
    return standingChecks(runs, (failed) => this.workflowRuns(repository, failed));
  }

  /** None where the token may not read them. */
  private async workflowRuns(repository: string, { head_sha }: CheckRun): Promise<WorkflowRun[]> {
    const pageSchema = z.object({ workflow_runs: z.array(workflowRunSchema) });
    const pages = await this.client
      .all(pageSchema, `/repos/${repository}/actions/runs`, { head_sha })
      .catch((error: unknown) => (isDenied(error) ? [] : Promise.reject(error)));
    return pages.flatMap(({ workflow_runs }) => workflow_runs);
  }
}

async function orProblem(
  reading: Promise<PullCheck[]>,
  denied: Problem,
): Promise<{ checks: PullCheck[]; problem?: Problem }> {
  try {
    return { checks: await reading };
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const lacksRight = error instanceof ServiceError && error.facts.status === 403;
    return { checks: [], problem: lacksRight ? denied : { message: error.message, next: error.next } };
  }
}
