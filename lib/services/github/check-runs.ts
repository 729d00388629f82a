import * as z from 'zod';
import type { PullCheck } from '@/lib/engine/pulls/record';

export const checkRunSchema = z.object({
  id: z.number(),
  name: z.string(),
  head_sha: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
});
export type CheckRun = z.infer<typeof checkRunSchema>;

export const workflowRunSchema = z.object({
  id: z.number(),
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.number().optional(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  html_url: z.string(),
  /** Of its latest attempt. */
  run_started_at: z.string().default(''),
});
export type WorkflowRun = z.infer<typeof workflowRunSchema>;

/** What a branch rule takes for a pass. Any other conclusion, also one that GitHub adds later, is none. */
const PASSING = ['success', 'neutral', 'skipped'];
const ACTIONS = 'github-actions';

const hasFailed = ({ status, conclusion }: CheckRun): boolean =>
  status === 'completed' && !PASSING.includes(conclusion ?? '');
const isSkipped = ({ conclusion }: CheckRun): boolean => conclusion === 'skipped';

/**
 * A commit's check runs without the failures that were replaced. Each run of a workflow is a suite of its own, and
 * GitHub lists the latest checks of every suite. Only the workflow runs tell a repeat from another workflow's namesake.
 */
export async function standingChecks(
  runs: readonly CheckRun[],
  readWorkflows: (failed: CheckRun) => Promise<WorkflowRun[]>,
): Promise<PullCheck[]> {
  const failedJob = runs.find((run) => hasFailed(run) && run.app?.slug === ACTIONS);
  const workflows = failedJob ? await readWorkflows(failedJob) : [];
  return runs.flatMap((run): PullCheck[] => {
    const { name, status, html_url: url } = run;
    if (!hasFailed(run)) return [{ name, state: status === 'completed' ? 'passed' : 'running', url }];
    const failed = { name, state: 'failed', url } as const;
    const own = workflows.find(({ check_suite_id }) => check_suite_id === run.check_suite?.id);
    if (own) {
      const repeats = workflows.filter((each) => isRepeatOf(each, own));
      if (repeats.some((repeat) => replaces(repeat, run, runs))) return [];
      // A job that needs another is not listed before its turn.
      const underWay = repeats.find((repeat) => repeat.status !== 'completed');
      return [underWay ? { name, state: 'running', url: underWay.html_url } : failed];
    }
    const hasNamesake = runs.some(
      (each) => each.name === name && each.app?.slug === run.app?.slug && each.id > run.id && !isSkipped(each),
    );
    if (!hasNamesake) return [failed];
    return run.app?.slug === ACTIONS && run.conclusion !== 'cancelled' ? [{ ...failed, has_namesake: true }] : [];
  });
}

/** A push's run and a pull request's verify different commits: the head, and its merge. */
function isRepeatOf(later: WorkflowRun, earlier: WorkflowRun): boolean {
  const order = later.run_started_at.localeCompare(earlier.run_started_at) || later.id - earlier.id;
  return later.workflow_id === earlier.workflow_id && later.event === earlier.event && order > 0;
}

/** It ran that job again, or passed and has no such job. One that skipped the job has checked nothing. */
function replaces(repeat: WorkflowRun, failed: CheckRun, runs: readonly CheckRun[]): boolean {
  const jobs = runs.filter(({ check_suite }) => check_suite?.id === repeat.check_suite_id);
  const again = jobs.find(({ name }) => name === failed.name);
  if (again) return !isSkipped(again);
  // A skipped matrix or called workflow is listed once, under the start of its jobs' names.
  const wasSkipped = jobs.some((job) => isSkipped(job) && failed.name.startsWith(job.name.replace(/\$\{\{.*/, '')));
  return repeat.conclusion === 'success' && !wasSkipped;
}
