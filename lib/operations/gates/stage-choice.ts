import { hostname } from 'node:os';
import { reasonToDistrustInstall } from '@/lib/engine/change/installs';
import type { TaskChange } from '@/lib/engine/change/task-change';
import { misplacedInput } from '@/lib/engine/gates/obstacles';
import { type GatePlan, type PlannedCheck, withChecks } from '@/lib/engine/gates/plan';
import { usesTarget } from '@/lib/engine/gates/sharing';
import type { Inputs } from '@/lib/engine/verdict/inputs';
import { type TaskLinks, unitsRunBy } from '@/lib/engine/verdict/links';
import type { Results } from '@/lib/engine/verdict/results';
import { unitsUnlikeMerge } from '@/lib/engine/verdict/steps';
import { listOf, unique } from '@/lib/system/words';

interface Subject {
  inputs: Inputs;
  links: TaskLinks;
  results: Results;
  change: TaskChange;
  covered: readonly string[];
}

export const checksToRun = (plans: readonly GatePlan[]): PlannedCheck[] =>
  plans.flatMap(({ checks }) => checks.filter(({ status }) => status === null));

/** The units that a check vouches for. */
export const ownUnits = ({ repo }: PlannedCheck, covered: readonly string[]): readonly string[] =>
  repo === null ? covered : [repo];

/** Why a run in the working copies would give a result that does not count. Null where it would count. */
export async function reasonForStage(
  { inputs, links, results, change, covered }: Subject,
  plans: readonly GatePlan[],
): Promise<string | null> {
  const { knowledge, locator } = change;
  const checks = checksToRun(plans);
  const needed = checks.flatMap((check) => links.ofCheck(check, ownUnits(check, covered)));
  if (needed.length > 0) {
    const names = (key: 'consumer' | 'unit'): string => listOf(unique(needed.map((link) => link[key])), 3);
    return `${names('consumer')} must be linked to ${names('unit')}`;
  }
  const own = unique(checks.flatMap((check) => ownUnits(check, covered)));
  const forInstall = links.reasonForCleanInstall(own);
  if (forInstall) return forInstall;
  const astray = unitsUnlikeMerge(inputs, checks, covered).find(
    ({ repo, copy, dirty, conflicts, base_problem }) =>
      conflicts.length === 0 && !base_problem && (copy?.why || (dirty > 0 && !inputs.hasOwnDirt(repo))),
  );
  if (astray)
    return `${astray.repo} ${astray.copy?.why ?? `has the uncommitted ${listOf(astray.dirty_paths, 3)}, which will not merge`}`;
  const failed = checks.find((check) => {
    const { state, attempt } = results.outcomeOf(check, covered);
    return state === 'failed' && attempt.result.stage && attempt.run.origin !== 'ci';
  });
  if (failed) return `${failed.key} has failed there, and only a pass there clears that`;
  const misplaced = (locator.chosen.length > 0 ? checks : []).find((check) =>
    misplacedInput(check, locator, inputs.unitsOf(check, ownUnits(check, covered))),
  );
  if (misplaced) return `${misplaced.key} would miss the task's worktree`;
  return own.length > 0
    ? reasonToDistrustInstall(knowledge, await change.sources(inputs.reach.dirty), new Set(own))
    : null;
}

/**
 * A gate may need what an earlier one builds. So in a run of only some checks, the earlier ones run too where their
 * files are not at hand: on the stage, which starts clean, and after a pass that was made there, for another task or on
 * another machine.
 */
export function withBuilders(
  { inputs, links, results, covered }: Subject,
  due: readonly GatePlan[],
  all: readonly GatePlan[],
  isStaged: boolean,
): GatePlan[] {
  const needed = new Set<string>();
  const isElsewhere = (check: PlannedCheck): boolean => {
    if (isStaged) return true;
    const { attempt } = results.outcomeOf(check, covered);
    return (
      attempt !== null &&
      (Boolean(attempt.result.stage) || results.isShared(attempt) || attempt.run.machine !== hostname())
    );
  };
  const plans = [...due.entries()].reverse().map(([index, plan]) => {
    const { outputs, standalone } = plan.gate.entry;
    const mayBuild = outputs?.length !== 0 && !usesTarget(plan.gate);
    const checks = plan.checks.map((check, at) => {
      const whole = all[index]?.checks[at];
      const isLeftOut = check.status === 'skipped' && whole?.status === null && check.reason !== WAIVED;
      const isNeeded = isLeftOut && mayBuild && ownUnits(check, covered).some((unit) => needed.has(unit));
      return isNeeded && isElsewhere(check) ? whole : check;
    });
    for (const check of standalone ? [] : checks.filter(({ status }) => status === null))
      for (const unit of unitsRunBy(inputs, links.dependencies, check, ownUnits(check, covered))) needed.add(unit);
    return withChecks(plan, checks);
  });
  return plans.reverse();
}

export const WAIVED = 'a lead waived it';
