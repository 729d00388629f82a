import path from 'node:path';
import { type Area, checkParts, type Exam, leaveToLaptops, packsOf } from '@/lib/engine/doctor/area';
import { faultsOfGate } from '@/lib/engine/doctor/gate-faults';
import { idleInputs } from '@/lib/engine/doctor/gate-inputs';
import { type GatePlan, Planner } from '@/lib/engine/gates/plan';
import type { Knowledge } from '@/lib/engine/knowledge';
import { mergeGates } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { refuseCollisions } from '@/lib/engine/packs/overlap';
import { applies, requiredBy } from '@/lib/engine/policy/required';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { collectProblem, hasProblemAt, type Problem } from '@/lib/system/problems';
import { listOf, plural, unique } from '@/lib/system/words';

export const gates: Area = {
  id: 'gates',
  title: 'Gates',
  files: ['gates.yaml'],
  checkPacks(exam) {
    const { knowledge, report } = exam;
    const told = checkParts(exam, 'gates');
    report(
      'problem',
      ...knowledge.part(unreadDemands).filter(({ source }) => path.basename(source?.file ?? '') === 'gates.yaml'),
    );
    for (const view of [knowledge, ...underScopes(knowledge)]) {
      const collisions: Problem[] = [];
      for (const each of view.part(mergeGates).collisions) collectProblem(collisions, () => refuseCollisions([each]));
      report('problem', ...collisions.filter((each) => !hasProblemAt(told, each)));
      if (collisions.length > 0) continue;
      const { plans, planner } = view.part(planAll);
      for (const { level, ...fault } of plans.flatMap((plan) => faultsOfGate(plan, plans, planner)))
        if (!hasProblemAt(told, fault)) report(level, fault);
    }
  },
  async check(exam) {
    const { knowledge, report } = exam;
    const scopes = underScopes(knowledge);
    const views = [knowledge, ...scopes];
    if (views.some((view) => view.part(mergeGates).collisions.length > 0)) return 'none was planned';
    for (const view of views) noteUnseen(exam, view);
    report('warning', ...scopes.flatMap(({ warnings }) => warnings));
    const { plans, planner } = knowledge.part(planAll);
    if (packsOf(exam).missing.length === 0) checkCover(exam, plans, planner);
    if (!knowledge.workspace.hosted) report('warning', ...(await idleInputs(plans, planner)));
    const also = scopes.length > 0 ? `, and those of ${plural(scopes.length, 'scope')}` : '';
    return `${plural(plans.length, 'gate')} planned${also}; none was run`;
  },
};

/** A scope's own gates would otherwise break unseen, until somebody works in it. */
function underScopes(knowledge: Knowledge): Knowledge[] {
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

function noteUnseen(exam: Exam, knowledge: Knowledge): void {
  const { report } = exam;
  const { plans, planner } = knowledge.part(planAll);
  const checked = unique(
    plans.flatMap(({ checks }) => checks.flatMap(({ repo, status }) => (status ? [] : (repo ?? [])))),
  );
  const absent = checked.filter((repo) => !planner.locator.of(repo).present);
  if (knowledge.workspace.hosted) {
    if (plans.length > 0) leaveToLaptops(exam, "the gates' scripts and programs");
  } else if (absent.length > 0) {
    const message = `The scripts and programs of the gates in ${listOf(absent)} were not looked for.`;
    report('not_tested', { message, next: 'Clear the problem under Repositories.' });
  }
}

function checkCover(
  { knowledge, report }: Exam,
  plans: readonly GatePlan[],
  { ladder, toggles, locator }: Planner,
): void {
  if (plans.length === 0) {
    const message = 'No gate is declared, so no task can become READY.';
    report('warning', { message, next: 'Declare one in config/gates.yaml of a pack.' });
    return;
  }
  const level = toggles.get('gate_level', null).value;
  const climbed = ladder.includes(level) ? ladder.slice(0, ladder.indexOf(level) + 1) : ladder;
  const empty = climbed.filter((rung) => !plans.some(({ from_level }) => from_level === rung));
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
