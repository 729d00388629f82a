import * as z from 'zod';
import { findRun, pageOfRuns } from '@/db/queries/runs';
import { Planner } from '@/lib/engine/gates/plan';
import { plannedGateSchema } from '@/lib/engine/gates/plan-schema';
import { chooseLevels } from '@/lib/engine/gates/selection';
import { couplingSource, cycleProblem, danglingEdges, declaredLinks, edgeSource } from '@/lib/engine/graph/edges';
import { cycles } from '@/lib/engine/graph/order';
import { commandOf } from '@/lib/engine/packs/gates';
import { packIds, packsFor, readPacks } from '@/lib/engine/packs/load';
import { ASK } from '@/lib/engine/packs/toggles';
import { cellSchema, runSummarySchema, viewRun } from '@/lib/engine/runs/run-view';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { type UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo, shippedName } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

/** A stray one leads to no other repository, and is there to be removed. */
const links = z.array(z.object({ name: z.string(), source: sourceSchema, stray: z.boolean().default(false) }));
const checkoutSchema = z.enum(['own', 'shared', 'outside_git', 'absent', 'elsewhere']);

export const showRepo = defineOperation({
  name: 'repos.show',
  summary: 'What the descriptor says about one repository, with its edges in both directions',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({
    name: z.string(),
    source: sourceSchema,
    path: z.string().nullable(),
    role: z.string().nullable(),
    remote_id: z.string().nullable(),
    build_target: z.string().nullable(),
    downstream: z.boolean(),
    /** Runs on the stage, after its ecosystem's install. */
    prepare: z.string().nullable(),
    /** On this machine. `shared` is a folder in a larger checkout; `elsewhere` is a team server's answer. */
    checkout: checkoutSchema,
    impacts: links,
    impacted_by: links,
    coupled: links,
    /** What its manifests depend on, and the team's reason why that needs no edge and no link. */
    not_impacted_by: z.array(z.object({ name: z.string(), reason: z.string(), source: sourceSchema })),
    /** Through any number of edges, without itself. */
    reach: z.array(z.string()),
    upstream: z.array(z.string()),
    scopes: z.array(z.string()),
    /** The rest of the registry. */
    others: z.array(z.string()),
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /repos/{repo}', about: 'One repository, with its edges in both directions.' },
  run({ knowledge: { workspace, graph } }, { repo }) {
    const { path, role, remoteId, buildTarget, downstream } = requireRepo(workspace, repo);
    const declared = workspace.declared.repos[repo];
    const reach = graph.reach([repo]);
    const strays = (kind: 'impacts' | 'couples'): z.input<typeof links> =>
      declaredLinks(workspace)
        .filter(({ from, couple, stray }) => stray && from === repo && couple === (kind === 'couples'))
        .map(({ to }) => ({ name: to, source: edgeSource(workspace, repo, to, kind), stray: true }));
    return {
      name: repo,
      source: workspace.descriptor.sourceOf(['repos', repo]),
      path,
      role,
      remote_id: remoteId,
      build_target: buildTarget,
      downstream,
      prepare: declared?.prepare?.trim() || null,
      checkout: workspace.hosted ? ('elsewhere' as const) : checkoutOf(new UnitLocator(workspace).of(repo)),
      impacts: [
        ...graph.impacts(repo).map((name) => ({ name, source: edgeSource(workspace, repo, name) })),
        ...strays('impacts'),
      ],
      impacted_by: graph.impactedBy(repo).map((name) => ({ name, source: edgeSource(workspace, name, repo) })),
      coupled: [
        ...graph.coupledTo([repo]).map((name) => ({ name, source: couplingSource(workspace, repo, name) })),
        ...strays('couples'),
      ],
      not_impacted_by: Object.entries(declared?.not_impacted_by ?? {}).map(([name, reason]) => ({
        name,
        reason,
        source: workspace.descriptor.sourceOf(['repos', repo, 'not_impacted_by', name]),
      })),
      reach: reach.slice(1),
      upstream: graph.upstream([repo]).slice(1),
      scopes: [...workspace.scopes.values()].filter(({ repos }) => repos.includes(repo)).map(({ name }) => name),
      others: graph.names.filter((name) => name !== repo),
      problems: [
        ...danglingEdges(workspace, reach, 'impacts'),
        ...danglingEdges(workspace, [repo], 'couples'),
        ...cycles(graph)
          .filter((cycle) => cycle.some((name) => reach.includes(name)))
          .map((cycle) => cycleProblem(workspace, cycle)),
      ],
    };
  },
});

function checkoutOf({ present, checkout, prefix }: UnitLocation): z.infer<typeof checkoutSchema> {
  if (!present) return 'absent';
  if (!checkout) return 'outside_git';
  return prefix ? 'shared' : 'own';
}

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

export const repoPacks = defineOperation({
  name: 'repos.packs',
  summary: 'The packs that apply to one repository, weakest first',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({
    packs: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        dir: z.string(),
        shipped: z.string().nullable(),
        own: z.boolean(),
        scope: z.string().nullable(),
        /** Waiting for its scope to be active. */
        dormant: z.boolean(),
      }),
    ),
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /repos/{repo}/packs' },
  run({ knowledge }, { repo }) {
    const { workspace } = knowledge;
    requireRepo(workspace, repo);
    const set = knowledge.part(readPacks);
    const ids = packIds(set);
    const packs = [...packsFor(set, repo), ...set.dormant]
      .filter(({ scope }) => scope === null || workspace.scopes.get(scope)?.repos.includes(repo))
      .map((pack) => ({
        ...pack,
        id: ids.get(pack) ?? pack.name,
        shipped: shippedName(pack.dir) ?? null,
        own: pack.repo === repo,
        dormant: set.dormant.includes(pack),
      }));
    return { packs, problems: set.problems };
  },
});

const RECENT = 6;

export const repoRuns = defineOperation({
  name: 'repos.runs',
  summary: 'The latest runs with a result in one repository, and how each gate fared there',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ repo: z.string() }),
  output: z.object({
    runs: z.array(
      runSummarySchema.extend({ here: z.array(z.object({ gate: z.string(), status: cellSchema.shape.status })) }),
    ),
  }),
  api: { route: 'GET /repos/{repo}/runs', about: 'For all of them, use `GET /runs?repo=`.' },
  async run(context, { repo }) {
    const db = await context.records();
    const runs = pageOfRuns(db, { repo }, RECENT)
      .runs.flatMap(({ id }) => findRun(db, id) ?? [])
      .map(viewRun);
    return {
      runs: runs.map((run) => ({
        ...run,
        here: run.gates.flatMap(({ id, cells }) =>
          cells
            .filter((cell) => cell.repo === repo && cell.status !== 'skipped')
            .map(({ status }) => ({ gate: id, status })),
        ),
      })),
    };
  },
});
