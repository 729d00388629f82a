import { STORE_TOGGLE, storeOf, storeOfRun } from '@/lib/engine/metrics/store';
import { noTrend } from '@/lib/engine/metrics/trend';
import type { Finding } from '@/lib/engine/verdict/findings';
import type { Caveat } from '@/lib/engine/verdict/schema';
import { formatProblem, type Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { Facts } from './facts';
import type { Bundle } from './schema';

type Measurements = Bundle['measurements'];

/** The numbers of results that hold now; a stale one measured other code. Each trend ends at the task's own sample. */
export function measurementsOf(
  { knowledge: { workspace }, last, toggles, trends }: Facts,
  findings: readonly Finding[],
): { measurements: Measurements; problems: Problem[] } {
  const read = findings.flatMap(({ standing }) => {
    if (standing.state !== 'passed' && standing.state !== 'failed') return [];
    const { run, result } = standing.attempt;
    return result.measured.map((measurement) => {
      const kept = measurement.value === null ? null : trends?.(run, measurement);
      const trend = kept?.trend.samples
        ? kept.trend
        : noTrend(measurement.value === null ? 'no value, so no trend' : 'not kept, so no trend');
      const taken = { ...measurement, gate_status: result.status, run: run.id, check: result.check, trend };
      return { taken, problems: kept?.problems ?? [] };
    });
  });
  const taken = read.map((each) => each.taken);
  const worse = taken.filter(({ trend }) => trend.judgement === 'worse');
  const { name, where, refusal } = last
    ? storeOfRun(workspace, last)
    : storeOf(workspace, toggles.find(STORE_TOGGLE, null));
  return {
    measurements: { store: name, where, refusal: refusal && formatProblem(refusal), taken, worse },
    problems: unique(read.flatMap(({ problems }) => problems)),
  };
}

export function slideCaveats({ taken }: Measurements): Caveat[] {
  return taken
    .filter(({ trend }) => trend.slide)
    .map(({ title, key, repo, trend, run, check }) => ({
      kind: 'trend',
      text: `${title} (${key}) is getting worse${repo === null ? '' : ` in ${repo}`}: ${trend.text}.`,
      link: { metric: key, run, check, repo: repo ?? undefined },
    }));
}
