import type { Run } from '@/lib/engine/evidence/records';
import { isSameRepository, type Pull, type PullCheck } from './record';

/** The context of deck's commit status, which a branch rule can require. */
export const STATUS_CONTEXT = 'deck';

/** GitHub lists a matrix job as `name (values)`, and a job of a called workflow as `caller / name`. */
const isJob = (check: string, job: string): boolean =>
  [check, ...check.split(' / ')].some((part) => part === job || part.startsWith(`${job} (`));

/** A pull request's checks without deck's own jobs, which would wait for themselves, or count a failure twice. */
export function otherChecks({ repository, checks = [] }: Pull, runs: readonly Pick<Run, 'job'>[]): PullCheck[] {
  const jobs = runs.flatMap(({ job }) => (job && isSameRepository(job.repository, repository) ? [job.name] : []));
  return checks.filter(({ name }) => ![STATUS_CONTEXT, ...jobs].some((job) => isJob(name, job)));
}
