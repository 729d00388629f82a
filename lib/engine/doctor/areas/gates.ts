import path from 'node:path';
import { Sites } from '@/lib/engine/checkout/sites';
import { type Area, type Exam, leaveToLaptops, packsOf } from '@/lib/engine/doctor/area';
import { faultsOfGate } from '@/lib/engine/doctor/gate-faults';
import { idleInputs } from '@/lib/engine/doctor/gate-inputs';
import { readGates } from '@/lib/engine/gates/load';
import { type GatePlan, Planner } from '@/lib/engine/gates/plan';
import type { Knowledge } from '@/lib/engine/knowledge';
import { unreadDemands } from '@/lib/engine/packs/unread';
import { applies, requiredBy } from '@/lib/engine/policy/required';
import { standpointOf, Toggles } from '@/lib/engine/toggles/resolve';
import { listOf, plural, unique } from '@/lib/system/words';

export const gates: Area = {
  id: 'gates',
  title: 'Gates',
  files: ['gates.yaml'],
  async check(exam) {
    const { knowledge, report } = exam;
    const { dormant, missing } = packsOf(exam);
    report(
      'problem',
      ...unreadDemands(knowledge).filter(({ source }) => path.basename(source?.file ?? '') === 'gates.yaml'),
    );
    const { plans, planner } = checkPlans(exam, knowledge);
    if (missing.length === 0) checkCover(exam, plans, planner);
    if (!knowledge.workspace.hosted) report('warning', ...(await idleInputs(plans, planner)));

    // A scope's own gates would otherwise break unseen, until somebody works in it.
    const waiting = unique(dormant.flatMap(({ scope }) => scope ?? []));
    const scopes = waiting.filter((name) => knowledge.workspace.scopes.get(name)?.rival === null);
    for (const scope of scopes) {
      const view = knowledge.underScope(scope);
      checkPlans(exam, view);
      report('warning', ...view.warnings);
    }
    const also = scopes.length > 0 ? `, and those of ${plural(scopes.length, 'scope')}` : '';
    return `${plural(knowledge.part(readGates).length, 'gate')} planned${also}; none was run`;
  },
};

/** Plans the whole ladder, so that a fault above today's level shows too. */
function checkPlans(exam: Exam, knowledge: Knowledge): { plans: GatePlan[]; planner: Planner } {
  const { report } = exam;
  const planner = new Planner(
    knowledge,
    new Toggles(knowledge, standpointOf(knowledge)),
    new Sites(knowledge.workspace),
  );
  const plans = planner.plan(knowledge.graph.names, { level: planner.ladder.at(-1) ?? '', repo_levels: null });
  for (const plan of plans) for (const { level, ...fault } of faultsOfGate(plan, plans, planner)) report(level, fault);
  const checked = unique(
    plans.flatMap(({ checks }) => checks.flatMap(({ repo, status }) => (status ? [] : (repo ?? [])))),
  );
  const absent = checked.filter((repo) => !planner.sites.of(repo).present);
  if (knowledge.workspace.hosted) {
    if (plans.length > 0) leaveToLaptops(exam, "the gates' scripts and programs");
  } else if (absent.length > 0) {
    const message = `The scripts and programs of the gates in ${listOf(absent)} were not looked for.`;
    report('not_tested', { message, next: 'Clear the problem under Repositories.' });
  }
  return { plans, planner };
}

function checkCover(
  { knowledge, report }: Exam,
  plans: readonly GatePlan[],
  { ladder, toggles, sites }: Planner,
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
  const bare = uncheckedUnits(knowledge, sites);
  if (bare.length > 0) {
    report('warning', {
      message: `No gate runs in ${listOf(bare)}.`,
      next: 'A change there would block. Declare a gate for each, up to the level in force, or give its entry in the descriptor a reason under "unchecked".',
      source: knowledge.workspace.descriptor.sourceOf(['repos', bare[0] ?? '']),
    });
  }
}

/** The units of which the policy would require no check if a task changed them, and that give no reason for it. */
function uncheckedUnits(knowledge: Knowledge, sites: Sites): string[] {
  const { names } = knowledge.graph;
  const subject = { standpoint: standpointOf(knowledge), sites, reached: names, changed: new Set(names) };
  const { checks } = requiredBy(knowledge, { ...subject, levels: undefined });
  // As in a bundle, a `once` gate speaks for all that it reads.
  const covered = new Set(
    [...checks.values()]
      .filter((entry) => entry.check.cause === 'undecided' || applies(entry))
      .flatMap(({ gate, check }) => check.repo ?? check.only?.units ?? gate.gate.bound ?? names),
  );
  return names.filter((name) => !covered.has(name) && !knowledge.workspace.declared.repos[name]?.unchecked);
}
