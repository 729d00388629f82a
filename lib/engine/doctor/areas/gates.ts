import path from 'node:path';
import { readUnits } from '@/lib/engine/change/fingerprints';
import {
  type Area,
  type AreaContext,
  checkParts,
  type Fault,
  type Finding,
  packsOf,
  reportNeedsCheckouts,
} from '@/lib/engine/doctor/area';
import { findObstacle, workingDir } from '@/lib/engine/gates/obstacles';
import { type GatePlan, type PlannedCheck, Planner } from '@/lib/engine/gates/plan';
import type { Check, Obstacle } from '@/lib/engine/gates/plan-schema';
import type { Knowledge } from '@/lib/engine/knowledge';
import { metricsProblems } from '@/lib/engine/metrics/shared-history';
import { currentStore } from '@/lib/engine/metrics/store';
import { mergeGates, sourceOf, sourceOfCommand } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { refuseCollisions } from '@/lib/engine/packs/overlap';
import { readPatterns } from '@/lib/engine/packs/patterns';
import { keepsUsualInputs, namedInputs } from '@/lib/engine/packs/schemas/gates';
import { missingScript, programsOf } from '@/lib/engine/packs/scripts';
import { applies, requiredBy } from '@/lib/engine/policy/required';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { isOnPath } from '@/lib/system/environment';
import { formatSource } from '@/lib/system/errors';
import { realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { collectProblem, hasProblemAt, type Problem } from '@/lib/system/problems';
import { listOf, plural, unique } from '@/lib/system/words';
import { reportFaults } from './gate-reports';

export const gatesArea: Area = {
  id: 'gates',
  title: 'Gates',
  files: ['gates.yaml', 'patterns.yaml'],
  checkPacks(context) {
    const { knowledge, report } = context;
    const reported = checkParts(context, 'gates');
    const unmerged: Problem[] = [];
    if (checkParts(context, 'patterns').length === 0) collectProblem(unmerged, () => knowledge.part(readPatterns));
    report('problem', ...unmerged);
    report(
      'problem',
      ...knowledge.part(unreadDemands).filter(({ source }) => path.basename(source?.file ?? '') === 'gates.yaml'),
    );
    for (const view of [knowledge, ...knowledgeOfScopes(knowledge)]) {
      const collisions: Problem[] = [];
      for (const each of view.part(mergeGates).collisions) collectProblem(collisions, () => refuseCollisions([each]));
      report('problem', ...collisions.filter((each) => !hasProblemAt(reported, each)));
      if (collisions.length > 0) continue;
      const { plans, planner } = view.part(planAll);
      for (const { level, ...fault } of plans.flatMap((plan) => faultsOfGate(plan, plans, planner)))
        if (!hasProblemAt(reported, fault)) report(level, fault);
    }
  },
  async check(context) {
    const { knowledge, report } = context;
    const scopes = knowledgeOfScopes(knowledge);
    const views = [knowledge, ...scopes];
    if (views.some((view) => view.part(mergeGates).collisions.length > 0)) return 'none was planned';
    for (const view of views) reportUncheckedScripts(context, view);
    report('warning', ...scopes.flatMap(({ warnings }) => warnings));
    const { plans, planner } = knowledge.part(planAll);
    if (packsOf(context).missing.length === 0) checkCoverage(context, plans, planner);
    if (!knowledge.workspace.hosted) report('warning', ...(await unmatchedInputFaults(plans, planner)));
    report('warning', ...reportFaults(plans, planner));
    const also = scopes.length > 0 ? `, and those of ${plural(scopes.length, 'scope')}` : '';
    return `${plural(plans.length, 'gate')} planned${also}; none was run`;
  },
};

/** A scope's own gates would otherwise break unseen, until somebody works in it. */
function knowledgeOfScopes(knowledge: Knowledge): Knowledge[] {
  const waiting = unique(knowledge.part(readPacks).dormant.flatMap(({ scope }) => scope ?? []));
  return waiting
    .filter((name) => knowledge.workspace.scopes.get(name)?.rival === null)
    .map((name) => knowledge.underScope(name));
}

/** Plans the whole ladder, so that a fault above today's level shows too. */
function planAll(knowledge: Knowledge): { plans: GatePlan[]; planner: Planner } {
  const planner = new Planner(
    knowledge,
    new Toggles(knowledge, toggleContextOf(knowledge)),
    new UnitLocator(knowledge.workspace),
  );
  return {
    planner,
    plans: planner.plan(knowledge.graph.names, { level: planner.ladder.at(-1) ?? '', repo_levels: null }),
  };
}

function reportUncheckedScripts(context: AreaContext, knowledge: Knowledge): void {
  const { report } = context;
  const { plans, planner } = knowledge.part(planAll);
  const checked = unique(
    plans.flatMap(({ checks }) => checks.flatMap(({ repo, status }) => (status ? [] : (repo ?? [])))),
  );
  const absent = checked.filter((repo) => !planner.locator.of(repo).present);
  if (knowledge.workspace.hosted) {
    if (plans.length > 0) reportNeedsCheckouts(context, "the gates' scripts and programs");
  } else if (absent.length > 0) {
    const message = `The scripts and programs of the gates in ${listOf(absent)} were not looked for.`;
    report('not_tested', { message, next: 'Clear the problem under Repositories.' });
  }
}

function checkCoverage(
  { knowledge, report }: AreaContext,
  plans: readonly GatePlan[],
  { ladder, toggles, locator }: Planner,
): void {
  if (plans.length === 0) {
    const message = 'No gate is declared, so no task can become READY.';
    report('warning', { message, next: 'Run "deck discover", or declare one in config/gates.yaml of a pack.' });
    return;
  }
  const level = toggles.get('gate_level', null).value;
  const required = ladder.includes(level) ? ladder.slice(0, ladder.indexOf(level) + 1) : ladder;
  const hasGate = (rung: string): boolean => plans.some(({ from_level }) => from_level === rung);
  // Many a project has tests and no linter.
  const empty = required.slice(required.some(hasGate) ? 1 : 0).filter((rung) => !hasGate(rung));
  if (empty.length > 0) {
    report('warning', {
      message: `No gate stands on ${empty.length === 1 ? 'the rung' : 'the rungs'} ${listOf(empty)}, so a run checks nothing there.`,
      next: `Declare a gate with "from_level: ${empty[0]}", or take the rung out of the values of gate_level.`,
    });
  }
  const bare = uncheckedUnits(knowledge, locator);
  if (bare.length > 0) {
    report('warning', {
      message: `No gate runs in ${listOf(bare)}.`,
      next: 'A change there would block. Declare a gate for each, up to the level in force, or give its entry in the descriptor a reason under "unchecked".',
      source: knowledge.workspace.descriptor.sourceOf(['repos', bare[0] ?? '']),
    });
  }
}

/** The units of which the policy would require no check if a task changed them, and that give no reason for it. */
function uncheckedUnits(knowledge: Knowledge, locator: UnitLocator): string[] {
  const { names } = knowledge.graph;
  const subject = { toggleContext: toggleContextOf(knowledge), locator, reached: names, changed: new Set(names) };
  const { checks } = requiredBy(knowledge, { ...subject, levels: undefined });
  // As in a bundle, a `once` gate speaks for all that it reads.
  const covered = new Set(
    [...checks.values()]
      .filter((entry) => entry.check.cause === 'undecided' || applies(entry))
      .flatMap(({ gate, check }) => check.repo ?? check.only?.units ?? gate.gate.bound ?? names),
  );
  return names.filter((name) => !covered.has(name) && !knowledge.workspace.declared.repos[name]?.unchecked);
}

/** Why a gate could not run, once for each cause. Above the level in force that is a warning, since no run meets it. */
function faultsOfGate(plan: GatePlan, all: readonly GatePlan[], planner: Planner): Finding[] {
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

/** Globs under `inputs` that match no file. What the gate really reads could then change, and leave its pass standing. */
async function unmatchedInputFaults(plans: readonly GatePlan[], { knowledge, locator }: Planner): Promise<Fault[]> {
  const narrowed = plans.filter(({ gate }) => namedInputs(gate.entry.inputs).length > 0);
  if (narrowed.length === 0) return [];
  const unitsOf = ({ repo, only, reads }: PlannedCheck): string[] =>
    only?.units ?? [...(repo === null ? [] : [repo]), ...reads];
  const names = unique(narrowed.flatMap(({ checks }) => checks.flatMap(unitsOf)));
  const contents = await readUnits(
    knowledge,
    locator,
    names.filter((name) => locator.of(name).present),
  );
  const filesOf = (unit: string): string[] => {
    const { checkout, dir } = locator.of(unit);
    const { files = [], isInGit } = contents.get(unit) ?? {};
    const top = realPath((isInGit ? checkout?.top : dir) ?? locator.root);
    return files.flatMap((part) => [...part.keys()].map((file) => path.join(top, file).slice(1)));
  };
  return narrowed.flatMap(({ id, gate, checks }) => {
    const globs = namedInputs(gate.entry.inputs);
    // Of a repository that is absent or unreadable, nothing is known.
    const places = checks.filter((check) => unitsOf(check).every((unit) => contents.get(unit)?.error === null));
    const found = places.map((check) => {
      const { repo } = check;
      const cwd = realPath((repo === null ? null : locator.of(repo).dir) ?? locator.root);
      const files = unitsOf(check).flatMap(filesOf);
      return { repo, matching: globs.filter((glob) => files.some(globMatcher([path.join(cwd, glob)]))) };
    });
    const fault = (message: string): Fault => ({
      message,
      next: 'Correct "inputs", whose globs start at the folder in which the gate runs. Ignored files never count.',
      source: sourceOf(gate, 'inputs'),
    });
    // One gate may serve repositories of several shapes, so a glob need not match in each.
    const isWhole = found.length > 0 && found.length === checks.length;
    const idle = isWhole ? globs.filter((glob) => !found.some(({ matching }) => matching.includes(glob))) : [];
    const blind = found.flatMap(({ repo, matching }) => (matching.length === 0 ? (repo ?? []) : []));
    return [
      ...idle.map((glob) => fault(`The input "${glob}" of the gate ${id} matches no file.`)),
      ...(blind.length > 0 && !keepsUsualInputs(gate.entry.inputs) && idle.length < globs.length
        ? [fault(`No input of the gate ${id} matches a file in ${listOf(blind)}, so no edit there makes it run again.`)]
        : []),
    ];
  });
}

export const metricsArea: Area = {
  id: 'metrics',
  title: 'Metrics',
  check(context) {
    packsOf(context);
    context.report('warning', ...metricsProblems(context.knowledge));
    return `the store is "${currentStore(context.knowledge).name}"`;
  },
};
