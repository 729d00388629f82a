import * as z from 'zod';
import { workflowFile } from '@/lib/engine/pulls/checks';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { readJson } from '@/lib/system/json';

/** What a job was started for. Branch and title are a stranger's text: they are data, and reach no shell. */
export interface Pipeline {
  provider: 'github' | 'gitlab' | null;
  /** Its path on the host, such as `acme/orders`. */
  repository?: string | undefined;
  job?: string | undefined;
  /** The file of the job's workflow. */
  workflow?: string | undefined;
  /** The run of that workflow, and the runner that has this job of it. */
  runner?: { run: string; name: string } | undefined;
  /** The author's commit, never the trial merge. */
  head?: string | undefined;
  branch?: string | undefined;
  /** The branch that it would merge into. */
  base?: string | undefined;
  /** Where the branch stood before a push. */
  before?: string | undefined;
  /** Not a proposal but its result: a tag, or the commit of a merge queue. */
  landed?: boolean;
  pull?: { number: number; title: string; fork: boolean; closed: boolean } | undefined;
}

export interface PipelineFlags {
  head?: string | undefined;
  branch?: string | undefined;
  base?: string | undefined;
  pr?: number | undefined;
  title?: string | undefined;
  job?: string | undefined;
}

/** Flags outrank what the service says, and are all there is on another service. */
export function readPipeline(vars: Variables, flags: PipelineFlags): Pipeline {
  const found: Pipeline =
    vars.GITHUB_ACTIONS === 'true' ? onGitHub(vars) : vars.GITLAB_CI === 'true' ? onGitLab(vars) : { provider: null };
  const pull = flags.pr ? { title: '', fork: false, closed: false, ...found.pull, number: flags.pr } : found.pull;
  return {
    ...found,
    head: flags.head || found.head,
    branch: flags.branch || found.branch,
    base: flags.base || found.base,
    job: flags.job || found.job,
    pull: pull && { ...pull, title: flags.title ?? pull.title },
  };
}

const sideSchema = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullable() });
const eventSchema = z.object({
  before: z.string().optional(),
  merge_group: z.object({ head_sha: z.string(), base_sha: z.string() }).optional(),
  pull_request: z
    .object({ number: z.number(), title: z.string(), state: z.string(), head: sideSchema, base: sideSchema })
    .optional(),
});

function onGitHub(vars: Variables): Pipeline {
  const workflow = vars.GITHUB_WORKFLOW_REF && workflowFile(vars.GITHUB_WORKFLOW_REF);
  const runner =
    vars.GITHUB_RUN_ID && vars.RUNNER_NAME ? { run: vars.GITHUB_RUN_ID, name: vars.RUNNER_NAME } : undefined;
  const job = {
    provider: 'github',
    repository: vars.GITHUB_REPOSITORY,
    job: vars.GITHUB_JOB,
    workflow,
    runner,
  } as const;
  const event = eventSchema.safeParse(vars.GITHUB_EVENT_PATH ? readJson(vars.GITHUB_EVENT_PATH) : undefined).data;
  if (!event) {
    const next = 'Run "deck ci" as a step of the job. In a container, mount the file that GITHUB_EVENT_PATH names.';
    throw new DeckError('invalid_input', "GitHub's event cannot be read, so the commit to verify is unknown.", next);
  }
  const { pull_request: pull, merge_group: queued, before } = event;
  if (queued) return { ...job, head: queued.head_sha, before: queued.base_sha, landed: true };
  if (!pull) {
    const branch = /^refs\/heads\/(.+)$/.exec(vars.GITHUB_REF ?? '')?.[1];
    return { ...job, head: vars.GITHUB_SHA, branch, before, landed: !branch };
  }
  const { number, title, state, head, base } = pull;
  const fork = head.repo?.full_name !== base.repo?.full_name;
  if (fork && vars.GITHUB_EVENT_NAME === 'pull_request_target') {
    const message = "On pull_request_target, the gates would run a fork's code with this repository's secrets.";
    throw new DeckError('refused', message, 'Start the workflow on pull_request.');
  }
  return {
    ...job,
    head: head.sha,
    branch: head.ref,
    base: base.ref,
    pull: { number, title, fork, closed: state !== 'open' },
  };
}

function onGitLab(vars: Variables): Pipeline {
  const request = (name: string): string | undefined => vars[`CI_MERGE_REQUEST_${name}`] || undefined;
  const job = { provider: 'gitlab', repository: request('PROJECT_PATH') ?? vars.CI_PROJECT_PATH } as const;
  if (!request('IID')) {
    const branch = vars.CI_COMMIT_BRANCH || undefined;
    return { ...job, head: vars.CI_COMMIT_SHA, branch, before: vars.CI_COMMIT_BEFORE_SHA, landed: !branch };
  }
  const fork = (request('SOURCE_PROJECT_PATH') ?? job.repository) !== job.repository;
  return {
    ...job,
    // Set only in a merged results pipeline, where CI_COMMIT_SHA is the trial merge.
    head: request('SOURCE_BRANCH_SHA') ?? vars.CI_COMMIT_SHA,
    branch: request('SOURCE_BRANCH_NAME'),
    base: request('TARGET_BRANCH_NAME'),
    pull: { number: Number(request('IID')), title: request('TITLE') ?? '', fork, closed: false },
  };
}
