import * as z from 'zod';
import { checkTestsOf } from '@/lib/engine/bundles/check-tests';
import { type BundleFacts, knowledgeForTask } from '@/lib/engine/bundles/facts';
import { type OtherTasks, readChange, reportsOfChange } from '@/lib/engine/bundles/read-change';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import { combineReports } from '@/lib/engine/change/combine-reports';
import type { Knowledge } from '@/lib/engine/knowledge';
import { checkTestsSchema } from '@/lib/engine/test-reports/schema';
import { UnitLocator, worktreeOf } from '@/lib/engine/workspace/unit-locator';
import { groupsOf } from '@/lib/system/words';

const text = z.string().nullable();

export const checkoutSchema = z.object({
  /** The working copy that holds the task's work. Null on a team server, outside git, or where it is missing. */
  top: text,
  is_worktree: z.boolean(),
  /** On a team server, a folder is as the descriptor gives it. */
  repos: z.array(z.object({ name: z.string(), folder: text })),
  state: z.enum(['read', 'reported', 'unseen', 'missing', 'outside_git', 'unreadable']),
  /** The task's; null while it has none here. */
  branch: text,
  base: text,
  uncommitted: z.boolean(),
  conflicts: z.array(z.string()),
  /** Why the working copy is not what will merge, or cannot be read, and the command that mends that. */
  why: text,
  command: text,
});
export type BriefCheckout = z.infer<typeof checkoutSchema>;

export const failureSchema = z.object({
  check: z.string(),
  /** `stale`: it failed on other content, and has not run since. */
  status: z.enum(['failed', 'blocked', 'stale']),
  reason: text,
  next: text,
  run: z.string(),
  logged: z.boolean(),
  tail: z.string(),
  repo: text,
  /** Null where it reported no tests and no coverage. */
  report: checkTestsSchema.nullable(),
});

/** The records as they would be after a look at the checkouts. Nothing is stored, since a brief begins no task. */
export async function lookAtCheckouts(
  knowledge: Knowledge,
  records: TaskRecords,
  otherTasks: OtherTasks,
): Promise<{ records: TaskRecords; locator: UnitLocator }> {
  if (knowledge.location.hosted) return { records, locator: new UnitLocator(knowledge.workspace) };
  const { change } = await readChange(knowledgeForTask(knowledge, records.runs), records, otherTasks);
  const seen = combineReports(records, await reportsOfChange(change, records));
  return { records: { ...records, ...seen }, locator: change.locator };
}

/** Where the task's reach is, one entry for each checkout. */
export function checkoutsOfTask({ reach, reports, knowledge }: BundleFacts, locator: UnitLocator): BriefCheckout[] {
  const { hosted } = knowledge.location;
  const units = reach.reached.map((name) => ({ ...locator.of(name), report: reports.get(name) }));
  const keyOf = ({ name, checkout, report }: (typeof units)[number]): string =>
    checkout?.top ?? ((hosted && report?.clone) || `unit ${name}`);
  return groupsOf(units, keyOf).map((inside) => {
    const [first] = inside;
    const isMissing = !hosted && !first.present && !first.checkout;
    const known = isMissing ? [] : inside.flatMap(({ report }) => report ?? []);
    const [report] = known;
    const copy = known.find((each) => each.copy?.why)?.copy;
    const seen = report?.error ? 'unreadable' : report?.in_git === false ? 'outside_git' : hosted ? 'reported' : 'read';
    return {
      top: first.checkout?.top ?? null,
      is_worktree: worktreeOf(first) !== null || Boolean(first.checkout?.mainTop),
      repos: inside.map(({ name, dir }) => ({
        name,
        folder: hosted ? (knowledge.workspace.repos.get(name)?.path ?? null) : dir,
      })),
      state: isMissing ? 'missing' : report ? seen : 'unseen',
      branch: report?.own_branch ? (report.branch ?? 'a detached head') : null,
      base: report?.base?.name ?? null,
      uncommitted: known.some(({ dirty }) => dirty > 0),
      conflicts: report?.conflicts ?? [],
      why: report?.error ?? copy?.why ?? null,
      command: copy?.command ?? null,
    };
  });
}

/** The checks whose last attempt did not pass. */
export function failuresOf({ findings, testReport }: BundleFacts): z.infer<typeof failureSchema>[] {
  return findings.flatMap((finding) => {
    const [{ check, status }, { attempt }] = [finding, finding.outcome];
    if (!attempt || !['failed', 'blocked'].includes(attempt.result.status)) return [];
    if (status !== 'failed' && status !== 'blocked' && status !== 'stale') return [];
    const { reason, next, logged, tail, repo, report: own } = attempt.result;
    const report = checkTestsOf(finding, testReport) ?? (own ? { ...own, base: null } : null);
    return [{ check: check.key, status, reason, next, run: attempt.run.id, logged, tail, repo, report }];
  });
}
