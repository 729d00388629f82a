import * as z from 'zod';
import { ChangeImpact } from '@/lib/engine/graph/change-impact';
import { couplingSource, danglingEdges, edgeSource, graphProblems } from '@/lib/engine/graph/edges';
import { edgeCount } from '@/lib/engine/graph/neighbourhood';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { byNumber } from '@/lib/operations/api';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { describeUnit, drawingOf, drawingSchema, type GraphView, leaks, unitSchema } from './drawing';

const PAGE_SIZE = 50;

const names = z.array(z.string());
const edgeSchema = z.object({ from: z.string(), to: z.string(), source: sourceSchema });
const rowSchema = unitSchema.extend({
  impacts: names,
  /** How many others a change to this unit reaches. */
  reach: z.number(),
  /** The edges from a changed unit to this one, or the coupling with one. */
  why: z.array(edgeSchema),
});

export const exploreGraph = defineOperation({
  name: 'graph.explore',
  summary: 'The graph around a change, a scope or a search, as a drawing and as rows',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({
    repos: names.default([]),
    scope: z.string().optional(),
    search: z.string().trim().default(''),
    page: z.number().int().min(1).default(1),
  }),
  output: z.object({
    descriptor: sourceSchema.extend({ exists: z.boolean() }),
    totals: z.object({ units: z.number(), edges: z.number(), couplings: z.number() }),
    changed: names,
    order: names,
    coupled: names,
    /** The reach of the change, else of the scope, meets an edge to an unknown name, so it may be short. */
    partial: z.boolean(),
    /** The names that hold the search text, best first. */
    found: names,
    scopes: z.array(z.object({ name: z.string(), title: z.string(), size: z.number() })),
    overlay: z.object({ scope: z.string(), outside: names, leaks: z.array(edgeSchema) }).nullable(),
    drawing: drawingSchema,
    table: z.object({ rows: z.array(rowSchema), total: z.number(), page: z.number(), page_size: z.number() }),
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /graph',
    about: "The graph page's drawing and rows; `scope` is its overlay.",
    nextPage: ({ table }) => byNumber(table),
    query: ['repos', 'scope', 'search', 'page'],
  },
  run({ knowledge }, { repos, scope: scopeName, search, page: asked }) {
    const { workspace, graph } = knowledge;
    const changed = unique(repos.map((name) => requireRepo(workspace, name).name));
    const scope = scopeName === undefined ? null : requireScope(workspace.scopes, scopeName);
    const change = new ChangeImpact(graph, changed);
    const found = namesMatching(graph.names, search);
    const view = { workspace, graph, change, found, scope: scope && new Set(scope.repos) };

    const unchosen = search ? found : (scope?.repos ?? graph.names);
    const listed = changed.length > 0 ? [...change.order, ...change.coupled] : unchosen;
    const page = Math.min(asked, Math.max(1, Math.ceil(listed.length / PAGE_SIZE)));
    const rows = listed.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((name) => rowOf(view, name));
    const reach = changed.length > 0 ? change.order : graph.reach(scope?.repos ?? []);
    const couplingEnds = graph.names.flatMap((name) => graph.coupledTo([name]));
    return {
      descriptor: { file: workspace.descriptor.file, exists: workspace.descriptor.exists },
      totals: { units: graph.names.length, edges: edgeCount(graph), couplings: couplingEnds.length / 2 },
      changed,
      order: change.order,
      coupled: change.coupled,
      partial: danglingEdges(workspace, reach, 'impacts').length > 0,
      found,
      scopes: [...workspace.scopes.values()].map(({ name, title, repos }) => ({ name, title, size: repos.length })),
      overlay: scope && {
        scope: scope.name,
        outside: reach.filter((name) => !view.scope?.has(name)),
        leaks: scope.repos.flatMap((from) =>
          graph
            .impacts(from)
            .filter((to) => leaks(view, from, to))
            .map((to) => ({ from, to, source: edgeSource(workspace, from, to) })),
        ),
      },
      drawing: drawingOf(view),
      table: { rows, total: listed.length, page, page_size: PAGE_SIZE },
      problems: [...graphProblems(workspace, graph), ...workspace.scopeProblems, ...knowledge.warnings],
    };
  },
});

export type Exploration = OutputOf<typeof exploreGraph>;

/** Shorter names first, which puts an exact match at the top. */
function namesMatching(known: readonly string[], search: string): string[] {
  const wanted = search.toLowerCase();
  return wanted ? known.filter((name) => name.toLowerCase().includes(wanted)).sort((a, b) => a.length - b.length) : [];
}

function rowOf(view: GraphView, name: string): z.infer<typeof rowSchema> {
  const { workspace, graph, change } = view;
  const partner = graph.coupledTo([name]).find((other) => change.changed.includes(other));
  const why =
    partner && !change.reaches(name)
      ? [{ from: partner, to: name, source: couplingSource(workspace, partner, name) }]
      : change.edgesTo(name).map(({ from, to }) => ({ from, to, source: edgeSource(workspace, from, to) }));
  return { ...describeUnit(view, name), impacts: graph.impacts(name), reach: graph.reach([name]).length - 1, why };
}
