import * as z from 'zod';
import { Planner } from '@/lib/engine/gates/plan';
import { plannedGateSchema } from '@/lib/engine/gates/plan-schema';
import { chooseLevels } from '@/lib/engine/gates/selection';
import { commandOf } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { ASK } from '@/lib/engine/packs/toggles';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema } from '@/lib/system/problems';

export const repoGates = defineOperation({
  name: 'repos.gates',
  summary: 'The gates that a change to one repository meets, and why any would not run',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({
    /** Null while the level is an open question; the whole ladder is weighed then. */
    level: z.string().nullable(),
    gates: z.array(
      plannedGateSchema.omit({ checks: true, downstream: true }).extend({
        /** As declared, so that it holds no value from this machine. */
        command: z.string(),
        next: z.string().nullable(),
      }),
    ),
    /** What may hide gates: a missing collection, a misspelt key. */
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /repos/{repo}/gates' },
  run({ knowledge }, { repo }) {
    requireRepo(knowledge.workspace, repo);
    const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
    const planner = new Planner(knowledge, toggles, new UnitLocator(knowledge.workspace));
    const isOpen = toggles.get('gate_level', repo).value === ASK;
    const levels = chooseLevels(toggles, [repo], isOpen ? planner.ladder.at(-1) : undefined);
    const gates = planner
      .plan([repo], levels)
      .filter(({ checks, downstream }) => checks.length + downstream.length > 0)
      .map((plan) => ({ ...plan, command: commandOf(plan.gate), next: plan.checks[0]?.next ?? null }));
    return {
      level: isOpen ? null : levels.level,
      gates,
      problems: [...knowledge.part(readPacks).missing, ...knowledge.warnings],
    };
  },
});
