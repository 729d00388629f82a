import path from 'node:path';
import { findObstacle, workingDir } from '@/lib/engine/gates/obstacles';
import type { GatePlan, PlannedCheck, Planner } from '@/lib/engine/gates/plan';
import type { Check, Obstacle } from '@/lib/engine/gates/plan-schema';
import { sourceOfCommand } from '@/lib/engine/packs/gates';
import { missingScript, programsOf } from '@/lib/engine/packs/scripts';
import { isOnPath } from '@/lib/system/environment';
import { formatSource } from '@/lib/system/errors';
import { globMatcher } from '@/lib/system/glob';
import { listOf } from '@/lib/system/words';
import type { Finding } from './area';

/** Why a gate could not run, once for each cause. Above the level in force that is a warning, since no run meets it. */
export function faultsOfGate(plan: GatePlan, all: readonly GatePlan[], planner: Planner): Finding[] {
  const causes = new Map<string, { next: string; checks: PlannedCheck[] }>();
  for (const check of plan.checks) {
    const obstacle = obstacleOf(check, all.slice(0, all.indexOf(plan)), planner);
    if (!obstacle) continue;
    const cause = causes.get(obstacle.reason) ?? { next: obstacle.next, checks: [] };
    cause.checks.push(check);
    causes.set(obstacle.reason, cause);
  }
  const isAboveLevel = ({ repo }: Check): boolean => {
    const height = planner.ladder.indexOf(planner.toggles.get('gate_level', repo).value);
    return height >= 0 && planner.ladder.indexOf(plan.from_level) > height;
  };
  return [...causes].map(([reason, { next, checks }]) => {
    const repos = checks.flatMap(({ repo }) => repo ?? []);
    const isLater = checks.every(isAboveLevel);
    const where = repos.length > 0 ? ` in ${listOf(repos)}` : '';
    const source = checks[0]?.at ?? sourceOfCommand(plan.gate);
    return {
      level: isLater ? 'warning' : 'problem',
      message: `The gate ${plan.id} cannot run${where}: ${reason}.${isLater ? ' Its rung is above the level in force.' : ''}`,
      // A finding shows its place by itself.
      next: next.replace(` at ${formatSource(source)}`, ''),
      source,
    };
  });
}

function obstacleOf(check: Check, earlier: readonly GatePlan[], { locator, knowledge }: Planner): Obstacle | null {
  if (check.status === 'blocked') return { reason: check.reason ?? '', next: check.next ?? '' };
  if (knowledge.workspace.hosted) return null;
  if (check.status !== null || (check.repo !== null && !locator.of(check.repo).present)) return null;
  const [command, cwd] = [check.command ?? '', workingDir(locator, check)];
  const script = missingScript(command, cwd);
  const outputs = earlier.flatMap(({ gate }) => gate.entry.outputs ?? []);
  const isBuilt = script !== undefined && globMatcher(outputs)(path.normalize(script));
  const obstacle = isBuilt ? null : findObstacle(check, locator);
  if (obstacle)
    return { ...obstacle, next: `${obstacle.next} If an earlier gate builds it, list it in that gate's "outputs".` };
  const program = programsOf(command).find((name) => !isOnPath(name, { ...knowledge.env, cwd }));
  return program
    ? { reason: `${program} is not on PATH`, next: `Install ${program}, or correct the gate's command.` }
    : null;
}
