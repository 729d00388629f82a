import * as z from 'zod';
import type { PullCheck } from '@/lib/engine/change/pull';
import { workflowFile } from '@/lib/engine/pulls/checks';

export const checkRunSchema = z.object({
  id: z.number(),
  name: z.string(),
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
  path: z.string().transform(workflowFile),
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

const hasFailed = ({ status, conclusion }: CheckRun | WorkflowRun): boolean =>
  status === 'completed' && !PASSING.includes(conclusion ?? '');
const isSkipped = ({ conclusion }: CheckRun | WorkflowRun): boolean => conclusion === 'skipped';
const isIn = (workflow: WorkflowRun, job: CheckRun): boolean =>
  job.check_suite != null && job.check_suite.id === workflow.check_suite_id;

/**
 * A commit's check runs without the failures that were replaced. Each run of a workflow is a suite of its own, and
 * GitHub lists the latest checks of every suite. Only the workflow runs tell a repeat from another workflow's namesake.
 */
export function standingChecks(runs: readonly CheckRun[], workflows: readonly WorkflowRun[]): PullCheck[] {
  const jobs = runs.flatMap((run): PullCheck[] => {
    const own = workflows.find((workflow) => isIn(workflow, run));
    const isAction = run.app?.slug === ACTIONS;
    const check = { name: run.name, url: run.html_url, ...(isAction && { workflow: own?.path ?? null }) };
    if (!hasFailed(run)) return [{ ...check, state: run.status === 'completed' ? 'passed' : 'running' }];
    const failed = { ...check, state: 'failed' } as const;
    if (own) {
      const repeats = workflows.filter((each) => isRepeatOf(each, own));
      if (repeats.some((repeat) => replaces(repeat, run, runs))) return [];
      // A job that needs another is not listed before its turn.
      const underWay = repeats.find((repeat) => repeat.status !== 'completed');
      return [underWay ? { ...check, state: 'running', url: underWay.html_url } : failed];
    }
    const hasNamesake = runs.some(
      (each) => each.name === run.name && each.app?.slug === run.app?.slug && each.id > run.id && !isSkipped(each),
    );
    if (!hasNamesake) return [failed];
    return isAction ? [{ ...failed, has_namesake: true }] : [];
  });
  const unlisted = workflows.filter(({ html_url }) => !jobs.some(({ url }) => url === html_url));
  return [...jobs, ...unlisted.flatMap((workflow) => untoldByJobs(workflow, workflows, runs))];
}

/** A run has no job while it is queued or waits for approval, nor when its file is broken. */
function untoldByJobs(run: WorkflowRun, workflows: readonly WorkflowRun[], runs: readonly CheckRun[]): PullCheck[] {
  const jobs = runs.filter((job) => isIn(run, job));
  const check = { name: run.path, url: run.html_url, workflow: run.path, is_workflow: true };
  if (run.status !== 'completed')
    return jobs.some(({ status }) => status !== 'completed') ? [] : [{ ...check, state: 'running' }];
  const isReplaced = workflows.some((each) => isRepeatOf(each, run) && !isSkipped(each));
  if (!hasFailed(run) || jobs.some(hasFailed) || isReplaced) return [];
  return [{ ...check, state: run.conclusion === 'action_required' ? 'running' : 'failed' }];
}

/** A push's run and a pull request's verify different commits: the head, and its merge. */
function isRepeatOf(later: WorkflowRun, earlier: WorkflowRun): boolean {
  const order = later.run_started_at.localeCompare(earlier.run_started_at) || later.id - earlier.id;
  return later.workflow_id === earlier.workflow_id && later.event === earlier.event && order > 0;
}

/** It ran that job again, or passed and has no such job. One that skipped the job has checked nothing. */
function replaces(repeat: WorkflowRun, failed: CheckRun, runs: readonly CheckRun[]): boolean {
  const jobs = runs.filter((job) => isIn(repeat, job));
  const again = jobs.find(({ name }) => name === failed.name);
  if (again) return !isSkipped(again);
  // A skipped matrix or called workflow is listed once, under the start of its jobs' names.
  const wasSkipped = jobs.some((job) => isSkipped(job) && failed.name.startsWith(job.name.replace(/\$\{\{.*/, '')));
  return repeat.conclusion === 'success' && !wasSkipped;
}
