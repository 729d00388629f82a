import type { Db } from '@/db/open';
import { type FrozenRow, putFrozen, setFrozenActive } from '@/db/queries/frozen';
import { findPulls, type PullRow, putPulls } from '@/db/queries/pulls';
import { reportsOfTask } from '@/db/queries/reports';
import { runsOfTask } from '@/db/queries/runs';
import type { TaskFinder } from '@/lib/engine/board/finder';
import { buildBundle } from '@/lib/engine/bundle/build';
import type { TaskRecords } from '@/lib/engine/bundle/facts';
import { frozen } from '@/lib/engine/bundle/frozen';
import { mergedIn } from '@/lib/engine/bundle/merged';
import type { Bundle } from '@/lib/engine/bundle/schema';
import type { Report } from '@/lib/engine/checkout/report';
import { statusOf } from '@/lib/engine/evidence/run-view';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Lineage } from '@/lib/engine/pulls/heads';
import { isMerged, isOpen, type Pull, pullsIn } from '@/lib/engine/pulls/record';
import { viewPulls } from '@/lib/engine/pulls/view';
import { storedTrends } from '@/lib/operations/metrics/trends';
import { recordsOfTask } from './records';

const EARLIER_KEPT = 20;

/** Call when a new look replaces reports: a pull request may have merged without deck knowing yet. */
export function keepEarlierReports(db: Db, task: string, reports: Report[]): void {
  const row = findPulls(db, task);
  if (!row) return;
  const earlier = [...row.earlier, { until: new Date().toISOString(), reports }].slice(-EARLIER_KEPT);
  putPulls(db, { ...row, earlier });
}

/** The bundle on the stored reports; or, if a look after the merge has spoiled those, on the ones that stood then. */
export function bundleAtMerge(
  knowledge: Knowledge,
  records: TaskRecords,
  earlier: PullRow['earlier'],
  merged: readonly Pull[],
): Bundle {
  const stored = buildBundle(knowledge, records);
  const mergedAt = Math.max(...merged.map(({ merged_at }) => Date.parse(merged_at ?? '')));
  const stood = earlier.find(({ until }) => Date.parse(until) > mergedAt);
  if (stored.verdict.ready || !stood) return stored;
  const then = buildBundle(knowledge, { ...records, reports: new Map(stood.reports.map((each) => [each.repo, each])) });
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
  if (!last || statusOf(last) === 'running') return null;
  const atMerge = bundleAtMerge(knowledge, records, row.earlier, pulls.filter(isMerged));
  if (atMerge.pull_status?.state !== 'merged' || atMerge.change.touched.length === 0) return null;
  const bundle = frozen(atMerge, { cause: 'merged', actor: null, forced: null });
  putFrozen(db, { task, cause: 'merged', active: true, bundle });
  return bundle;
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
