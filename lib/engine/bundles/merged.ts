import { DONE } from '@/lib/engine/board/task';
import { isMerged, nameOfPull, type Pull } from '@/lib/engine/change/pull';
import { stateOf } from '@/lib/engine/verdict/decide';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { unverifiedEnd } from './frozen';
import type { Bundle, Freeze } from './schema';

/** Kept with the pull request, since the checkouts move on after a merge. */
export function standingAtMerge(bundle: Bundle, pull: Pull): NonNullable<Pull['at_merge']> {
  const { verdict, verification, change, pull_requests } = bundle;
  const listed = pull_requests.find((each) => nameOfPull(each) === nameOfPull(pull));
  const repos = listed?.repos ?? [];
  const checks = verification.gates
    .flatMap((gate) => gate.checks)
    .filter(({ repo, status }) => status !== 'skipped' && (repo === null || repos.includes(repo)));
  const verified =
    listed?.head_state === 'current' &&
    verification.runs.length > 0 &&
    checks.every(({ status }) => status === 'passed') &&
    repos.every((repo) => !change.repos[repo]?.dirty);
  return { ready: verdict.ready, verified };
}

export const mergedIn = (pulls: readonly Pull[]): string => pulls.filter(isMerged).map(nameOfPull).sort().join(' ');

const isAboutTask = ({ kind }: Blocker): boolean => kind === 'criterion' || kind === 'board';

/** The code is judged as it was merged, and the task as it is `now`: a criterion is often accepted after the merge. */
export function withTaskAsOf(merged: Bundle, now: Bundle): Bundle {
  const waived = new Set(merged.verdict.waivers.map(({ why }) => why));
  const blockers = [
    ...merged.verdict.blockers.filter((blocker) => !isAboutTask(blocker)),
    ...now.verdict.blockers.filter((blocker) => isAboutTask(blocker) && !waived.has(blocker.why)),
  ];
  const state = stateOf(blockers, merged.verdict.waivers);
  return { ...merged, task: now.task, verdict: { ...merged.verdict, blockers, state, ready: blockers.length === 0 } };
}

/** A bundle that froze as merged, once its task is closed. How it was merged stays on record. */
export function closedAfterMerge(bundle: Bundle, freeze: Freeze, by: Pick<Freeze, 'actor' | 'forced'>): Bundle {
  const { task, verdict } = bundle;
  const forced = by.forced && unverifiedEnd({ cause: 'done', ...by }, verdict.blockers.length);
  const caveats = [...(forced ? [{ kind: 'forced', text: forced, link: { task: task.id } }] : []), ...verdict.caveats];
  const wasUnready = caveats.some(({ kind }) => kind === 'finished_unready');
  const headline =
    forced ||
    (wasUnready ? 'It was merged while not ready, and what was left has been settled since.' : verdict.headline);
  return {
    ...bundle,
    task: { ...task, status: DONE },
    frozen: { ...freeze, ...by },
    verdict: { ...verdict, headline, caveats, qualifiers: caveats.map(({ text }) => text) },
  };
}
