import type { Db } from '@/db/open';
import { type FrozenRow, findFrozen, putFrozen, setFrozenActive } from '@/db/queries/frozen';
import { findPulls, type PullRow, putPulls } from '@/db/queries/pulls';
import { reportsOfTask } from '@/db/queries/reports';
import { runsOfTask } from '@/db/queries/runs';
import type { TaskFinder } from '@/lib/engine/board/finder';
import { buildBundle } from '@/lib/engine/bundles/build';
import { frozen } from '@/lib/engine/bundles/frozen';
import { mergedIn } from '@/lib/engine/bundles/merged';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { isMerged, isOpen, type Pull, pullsIn } from '@/lib/engine/change/pull';
import { type Change, reportSchema } from '@/lib/engine/change/report';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Lineage } from '@/lib/engine/pulls/heads';
import { viewPulls } from '@/lib/engine/pulls/view';
import { runStatus } from '@/lib/engine/runs/run-view';
import { storedTrends } from '@/lib/operations/metrics/history';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';

const EARLIER_KEPT = 20;

/** Call when a new look replaces reports: a pull request may have merged without deck knowing yet. */
export function keepEarlierReports(db: Db, task: string, { reports, workspace }: Change): void {
  const row = findPulls(db, task);
  if (!row) return;
  const earlier = [
    ...row.earlier,
    { until: new Date().toISOString(), reports: [...reports.values()], workspace },
  ].slice(-EARLIER_KEPT);
  putPulls(db, { ...row, earlier });
}

/** The bundle on the stored reports; or, if a look after the merge has spoiled those, on the ones that stood then. */
export function bundleAtMerge(
  knowledge: Knowledge,
  records: TaskRecords,
  earlier: PullRow['earlier'],
  merged: readonly Pull[],
): Bundle {
  // The merge itself has moved the base.
  const stored = buildBundle(knowledge, { ...records, bases: [] });
  const mergedAt = Math.max(...merged.map(({ merged_at }) => Date.parse(merged_at ?? '')));
  const stood = earlier.find(({ until }) => Date.parse(until) > mergedAt);
  if (stored.verdict.ready || !stood) return stored;
  const reports = new Map(stood.reports.map((each) => [each.repo, reportSchema.parse(each)]));
  const then = buildBundle(knowledge, { ...records, reports, workspace: stood.workspace, bases: [] });
  const isAboutTheMerge = then.pull_requests.filter(isMerged).every(({ head_state }) => head_state === 'current');
  return isAboutTheMerge && then.verdict.blockers.length <= stored.verdict.blockers.length ? then : stored;
}

/** Freezes a task whose pull requests have all merged. Null when they have not. */
export function freezeMerged(
  db: Db,
  knowledge: Knowledge,
  task: string,
  finder: TaskFinder,
  before: FrozenRow | undefined,
): Bundle | null {
  const row = findPulls(db, task);
  const pulls = pullsIn(row?.lookup);
  if (!row || pulls.some(isOpen) || !pulls.some(isMerged)) return null;
  // What thawed it was closed without a merge.
  if (before?.cause === 'merged' && mergedIn(before.bundle.pull_requests) === mergedIn(pulls)) {
    setFrozenActive(db, task, true);
    return before.bundle;
  }
  const records = { ...recordsOfTask(db, knowledge, task, finder), trends: storedTrends(db, knowledge) };
  const last = records.runs.at(-1);
  if (!last || runStatus(last) === 'running') return null;
  const atMerge = bundleAtMerge(knowledge, records, row.earlier, pulls.filter(isMerged));
  if (atMerge.pull_status?.state !== 'merged' || atMerge.change.touched.length === 0) return null;
  const bundle = frozen(atMerge, { cause: 'merged', actor: null, forced: null });
  putFrozen(db, { task, cause: 'merged', active: true, bundle });
  return bundle;
}

/** A task that is only named after its branch ends when that has merged, and begins again with new work under the name. */
export function settleBranchTask(db: Db, knowledge: Knowledge, task: string, before: Change, now: Change): void {
  const [then, reports] = [[...before.reports.values()], [...now.reports.values()]];
  const row = findFrozen(db, task);
  if (row?.active) {
    const hasEndedSo = row.cause === 'merged' && row.bundle.pull_requests.length === 0;
    if (hasEndedSo && reports.some(({ live, branch }) => live && branch === task)) setFrozenActive(db, task, false);
    return;
  }
  const hasLanded = then.some(({ live, branch, repo }) => live && branch === task && now.reports.get(repo)?.landed);
  if (!hasLanded || reports.some(({ live }) => live)) return;
  const records = { ...recordsOfTask(db, knowledge, task), ...before, bases: [], trends: storedTrends(db, knowledge) };
  if (records.board?.task || records.runs.length === 0 || pullsIn(records.pulls).length > 0) return;
  const bundle = frozen(buildBundle(knowledge, records), { cause: 'merged', actor: null, forced: null });
  putFrozen(db, { task, cause: 'merged', active: true, bundle });
}

/** A task can be done before its pull requests merge. Their list goes on, beside the verdict as it was frozen. */
export function withPullsNow(db: Db, { graph }: Knowledge, bundle: Bundle): Bundle {
  const lookup = findPulls(db, bundle.task.id)?.lookup;
  if (!lookup) return bundle;
  const reports = reportsOfTask(db, bundle.task.id);
  const lineageOf = (unit: string): Lineage => {
    const [{ head = null, commits = [] } = {}, report] = [bundle.change.repos[unit], reports.get(unit)];
    return report?.head === head ? report : { head, commits };
  };
  return {
    ...bundle,
    ...viewPulls(graph, lookup, { ...bundle.change, lineageOf, runs: runsOfTask(db, bundle.task.id) }),
  };
}
