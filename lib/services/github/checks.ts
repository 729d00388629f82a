import * as z from 'zod';
import type { Pull, PullCheck } from '@/lib/engine/change/pull';
import { STATUS_CONTEXT } from '@/lib/engine/pulls/checks';
import { ServiceError, unlessAbsent } from '@/lib/services/http/failure';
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

const ACTIONS_DENIED: Problem = {
  message: 'The token may not read the runs of workflows, so one that is queued or failed to start would go unseen.',
  next: 'Give the token the right to read Actions. For the token of a job, add "actions: read" to the permissions of its workflow.',
};

/** The statuses, check runs and workflow runs of commits, but for deck's own status. */
export class GitHubChecks {
  constructor(
    private readonly client: GitHubClient,
    private readonly commits: GitHubCommits,
  ) {}

  /** Each of the three needs a right of its own, so one is given even when another cannot be read. */
  async of(repository: string, ref: string): Promise<{ checks: PullCheck[] } & Pick<Pull, 'checks_problem'>> {
    const [statuses, runs, workflows] = await Promise.all([
      orProblem(this.statuses(repository, ref), STATUSES_DENIED),
      orProblem(this.checkRuns(repository, ref), CHECKS_DENIED),
      orProblem(this.workflowRuns(repository, ref), ACTIONS_DENIED),
    ]);
    const checks = [...statuses.read, ...standingChecks(runs.read, workflows.read)];
    return {
      checks: checks.sort((a, b) => a.name.localeCompare(b.name)),
      checks_problem: statuses.problem ?? runs.problem ?? workflows.problem,
    };
  }

  /** The name of the job that a runner is working on. Undefined unless there is just one: runners may share a name. */
  async jobOn(repository: string, runner: { run: string; name: string }): Promise<string | undefined> {
    const jobSchema = z.object({ name: z.string(), status: z.string(), runner_name: z.string().nullish() });
    const path = `/repos/${repository}/actions/runs/${encodeURIComponent(runner.run)}/jobs`;
    const pages = await this.client.all(z.object({ jobs: z.array(jobSchema) }), path);
    const [job, another] = pages
      .flatMap(({ jobs }) => jobs)
      .filter(({ status, runner_name }) => status === 'in_progress' && runner_name === runner.name);
    return another ? undefined : job?.name;
  }

  private async statuses(repository: string, ref: string): Promise<PullCheck[]> {
    return (await this.commits.statuses(repository, ref))
      .filter(({ context }) => context !== STATUS_CONTEXT)
      .map(({ context, state, target_url }) => {
        const unsettled = state === 'pending' ? 'running' : 'failed';
        return { name: context, state: state === 'success' ? 'passed' : unsettled, url: target_url };
      });
  }

  private async checkRuns(repository: string, ref: string): Promise<CheckRun[]> {
    const pageSchema = z.object({ check_runs: z.array(checkRunSchema) });
    const pages = await this.client.all(pageSchema, `/repos/${repository}/commits/${ref}/check-runs`, {
      filter: 'latest',
    });
    return pages.flatMap(({ check_runs }) => check_runs);
  }

  /** None on a server that has no Actions. */
  private async workflowRuns(repository: string, head_sha: string): Promise<WorkflowRun[]> {
    const pageSchema = z.object({ workflow_runs: z.array(workflowRunSchema) });
    const pages = await unlessAbsent(this.client.all(pageSchema, `/repos/${repository}/actions/runs`, { head_sha }));
    return pages?.flatMap(({ workflow_runs }) => workflow_runs) ?? [];
  }
}

async function orProblem<T>(reading: Promise<T[]>, denied: Problem): Promise<{ read: T[]; problem?: Problem }> {
  try {
    return { read: await reading };
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const lacksRight = error instanceof ServiceError && error.facts.status === 403;
    return { read: [], problem: lacksRight ? denied : { message: error.message, next: error.next } };
  }
}
