import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, mergeGates, packLabel, sourceOf, togglesOf } from '@/lib/engine/packs/gates';
import { ladderOf, type Toggle } from '@/lib/engine/packs/toggles';
import type { FileLayer } from '@/lib/engine/toggles/choices';
import { enforcedSchema, TEAM, type ToggleContext, Toggles } from '@/lib/engine/toggles/resolve';
import { unservedValues, wantedBy } from '@/lib/engine/toggles/unserved-values';
import { valuesOf } from '@/lib/engine/toggles/values';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { defaultRepos } from '@/lib/engine/workspace/workspace';
import { asProblem, type Problem, problemSchema, sourceSchema } from '@/lib/system/problems';
import { secretsIn } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import type { YamlFile } from '@/lib/system/yaml-read';
import { Enforcement } from './enforcement';
import { requireDeclaredTargets } from './obstacles';
import { Planner } from './plan';
import type { Check } from './plan-schema';
import { chooseLevels, maskPlan } from './selection';

const effectSchema = z.object({
  gate: z.string(),
  title: z.string(),
  change: z.enum(['starts', 'stops', 'blocked', 'command']),
  /** Empty for a `once` gate. */
  repos: z.array(z.string()),
  /** Why it would not run. */
  reason: z.string().nullable(),
  /** Set when the change shows only in another context, such as "under the scope checkout". */
  only: z.string().nullable(),
});
type Effect = z.infer<typeof effectSchema>;

export const effectsSchema = z.object({
  /** Null when the gates could not be planned. */
  gates: z.array(effectSchema).nullable(),
  /** Why they could not, or why a run would be refused after the change. */
  problems: z.array(problemSchema),
});

interface View {
  knowledge: Knowledge;
  toggleContext: ToggleContext;
  only: string | null;
}

interface PlannedChecks {
  checks: Map<string, Check & { gate: string; title: string }>;
  refusal: Problem | null;
}

/** Plans the gates with the file as it is and as `draft` has it, in each context that the layer reaches. */
export function toggleEffects(
  knowledge: Knowledge,
  toggleContext: ToggleContext,
  fileLayer: FileLayer,
  draft: YamlFile,
): z.infer<typeof effectsSchema> {
  const effects = new Map<string, Effect>();
  const reported = new Set<string>();
  const problems: Problem[] = [];
  try {
    for (const view of viewsOf(knowledge, toggleContext, fileLayer)) {
      const [before, after] = [planChecks(view, fileLayer), planChecks(view, fileLayer, draft)];
      if (after.refusal && view.only === null) problems.push(after.refusal);
      for (const [key, { gate, title, repo }] of new Map([...before.checks, ...after.checks])) {
        const change = changeOf(before.checks.get(key), after.checks.get(key));
        if (!change || reported.has(`${change} ${key}`)) continue;
        reported.add(`${change} ${key}`);
        const reason = after.refusal ? 'a run would be refused' : (after.checks.get(key)?.reason ?? null);
        const group = JSON.stringify([gate, change, reason, view.only]);
        const effect = effects.get(group) ?? { gate, title, change, repos: [], reason, only: view.only };
        if (repo !== null) effect.repos.push(repo);
        effects.set(group, effect);
      }
    }
  } catch (error) {
    return { gates: null, problems: [asProblem(error)] };
  }
  return { gates: [...effects.values()], problems };
}

/** A scope has gates and choices of its own, and this machine's choice may hide what the team's does to others. */
function viewsOf(knowledge: Knowledge, toggleContext: ToggleContext, fileLayer: FileLayer): View[] {
  const scopes = fileLayer.layer === 'scope' ? [] : [...knowledge.workspace.scopes.keys(), null];
  return [
    { knowledge, toggleContext, only: null },
    ...(fileLayer.team ? [{ knowledge, toggleContext: TEAM, only: "where only the team's choices apply" }] : []),
    ...scopes
      .map((name) => ({
        knowledge: knowledge.underScope(name),
        toggleContext,
        only: name ? `under the scope ${name}` : 'under no scope',
      }))
      .filter((view) => view.knowledge !== knowledge),
  ];
}

function planChecks({ knowledge, toggleContext, only }: View, fileLayer: FileLayer, draft?: YamlFile): PlannedChecks {
  const toggles = new Toggles(knowledge, { ...toggleContext, draft });
  const planner = new Planner(knowledge, toggles, new UnitLocator(knowledge.workspace));
  const repos = unique([
    ...defaultRepos(knowledge.workspace),
    ...(fileLayer.layer === 'repo' && !only ? [fileLayer.name] : []),
  ]);
  try {
    requireDeclaredTargets(toggles, repos);
    const plans = maskPlan(planner.plan(repos, chooseLevels(toggles, repos)), secretsIn(knowledge.env.vars));
    const checks = plans.flatMap(({ id, title, checks }) => checks.map((check) => ({ ...check, gate: id, title })));
    return { checks: new Map(checks.map((check) => [check.key, check])), refusal: null };
  } catch (error) {
    return { checks: new Map(), refusal: asProblem(error) };
  }
}

function changeOf(before: Check | undefined, after: Check | undefined): Effect['change'] | null {
  const [was, is] = [before, after].map((check) => (check ? (check.status ?? 'runs') : 'skipped'));
  if (was !== is) return is === 'runs' ? 'starts' : is === 'blocked' ? 'blocked' : 'stops';
  return is === 'runs' && before?.command !== after?.command ? 'command' : null;
}

export const dependentsSchema = z.object({
  /** Null when the gates cannot be read; `gates_problem` then says why. */
  gates: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        pack: z.string(),
        source: sourceSchema,
        /** As declared. */
        command: z.string(),
        /** The values under which it applies; null when it applies under any, and its command reads the value. */
        values: z.array(z.string()).nullable(),
      }),
    )
    .nullable(),
  gates_problem: problemSchema.nullable(),
  /** The values that no gate serves, while others are served. */
  unserved: z.array(z.string()),
  enforced: enforcedSchema,
});

/** The gates that a toggle switches or feeds. Every gate depends on `gate_level`, by its rung. */
export function toggleDependents(
  toggles: Toggles,
  toggle: Toggle,
  repo: string | null,
): z.infer<typeof dependentsSchema> {
  const { knowledge, catalog } = toggles;
  const enforcement = new Enforcement(toggles);
  const enforced = enforcement.of(toggle.id, repo);
  try {
    const reading = enforcement.gatesReading(toggle.id);
    const all = knowledge.part(mergeGates).gates;
    const ladder = toggle.id === 'gate_level' ? ladderOf(catalog) : null;
    const gates = all
      .filter((gate) => ladder || togglesOf(gate).includes(toggle.id) || reading.includes(gate))
      .map((gate) => {
        const wanted = wantedBy(gate, toggle);
        const rung = ladder?.indexOf(gate.entry.from_level ?? ladder[0] ?? '') ?? -1;
        const reached = ladder?.filter((level, at) => rung >= 0 && at >= rung && (wanted?.includes(level) ?? true));
        const { id, entry } = gate;
        const declared = { pack: packLabel(gate), source: sourceOf(gate), command: commandOf(gate) };
        return { id, title: entry.title ?? id, ...declared, values: reached ?? wanted };
      });
    const unserved = unservedValues(toggle, valuesOf(toggle, catalog, knowledge.workspace) ?? [], all);
    return { gates, gates_problem: null, unserved, enforced };
  } catch (error) {
    return { gates: null, gates_problem: asProblem(error), unserved: [], enforced };
  }
}
