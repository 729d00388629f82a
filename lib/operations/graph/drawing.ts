import * as z from 'zod';
import type { ChangeImpact } from '@/lib/engine/graph/change-impact';
import type { Graph } from '@/lib/engine/graph/graph';
import { connectedUnits, mostConnected, unitsToDraw } from '@/lib/engine/graph/neighbourhood';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { unique } from '@/lib/system/words';

/** In a large graph, couplings, search hits and the like each get this many places, so none crowds out the reach. */
const FEW = 5;

export const unitSchema = z.object({
  name: z.string(),
  role: z.string().nullable(),
  downstream: z.boolean(),
  effect: z.enum(['changed', 'reached', 'coupled', 'none']),
  step: z.number().nullable(),
  in_cycle: z.boolean(),
  /** Null when no scope is laid over the graph. */
  in_scope: z.boolean().nullable(),
});

export const drawingSchema = z.object({
  /** What the drawing is built around, or null when it holds everything. */
  centre: z.enum(['change', 'search', 'scope', 'most_connected']).nullable(),
  units: z.array(unitSchema.extend({ found: z.boolean(), hidden_before: z.number(), hidden_after: z.number() })),
  /** Names that a drawn unit points to and the registry lacks. */
  unknown: z.array(z.string()),
  edges: z.array(
    z.object({
      from: z.string(),
      to: z.string(),
      kind: z.enum(['impacts', 'couples']),
      lit: z.boolean(),
      fault: z.enum(['cycle', 'unknown', 'leak']).nullable(),
    }),
  ),
});

export type Drawing = z.infer<typeof drawingSchema>;

export interface GraphView {
  workspace: Workspace;
  graph: Graph;
  change: ChangeImpact;
  scope: ReadonlySet<string> | null;
  found: readonly string[];
}

export function describeUnit({ workspace, graph, change, scope }: GraphView, name: string): z.infer<typeof unitSchema> {
  return {
    name,
    role: workspace.repos.get(name)?.role ?? null,
    downstream: graph.isDownstream(name),
    effect: change.effectOn(name),
    step: change.stepOf(name),
    in_cycle: change.inOneCycle(name, name),
    in_scope: scope ? scope.has(name) : null,
  };
}

/** The edge leaves the scope, and the change (any change, when none is chosen) travels along it. */
export function leaks({ change, scope }: GraphView, from: string, to: string): boolean {
  if (!scope?.has(from) || scope.has(to)) return false;
  return change.changed.length === 0 || change.reaches(from);
}

export function drawingOf(view: GraphView): Drawing {
  const { workspace, graph, change, found } = view;
  const { centre, wanted } = focusOf(view);
  const names = unitsToDraw(graph, wanted);
  const drawn = new Set(names);
  const hidden = (others: string[]): number => others.filter((other) => !drawn.has(other)).length;
  const faultOf = (from: string, to: string): 'cycle' | 'leak' | null => {
    if (change.inOneCycle(from, to)) return 'cycle';
    return leaks(view, from, to) ? 'leak' : null;
  };
  const known = names.flatMap((from) => [
    ...graph
      .impacts(from)
      .filter((to) => drawn.has(to))
      .map((to) => ({ from, to, kind: 'impacts' as const, lit: change.reaches(from), fault: faultOf(from, to) })),
    ...graph
      .coupledTo([from])
      .filter((to) => drawn.has(to) && from < to)
      .map((to) => {
        const lit = [from, to].some((name) => change.changed.includes(name));
        return { from, to, kind: 'couples' as const, lit, fault: null };
      }),
  ]);
  const dangling = names.flatMap((from) =>
    (['impacts', 'couples'] as const).flatMap((kind) =>
      unique(workspace.repos.get(from)?.[kind] ?? [])
        .filter((to) => !graph.has(to))
        .slice(0, FEW)
        .map((to) => ({ from, to, kind, lit: false, fault: 'unknown' as const })),
    ),
  );
  return {
    centre: names.length < graph.names.length ? centre : null,
    units: names.map((name) => ({
      ...describeUnit(view, name),
      found: found.includes(name),
      hidden_before: hidden(graph.impactedBy(name)),
      hidden_after: hidden([...graph.impacts(name), ...graph.coupledTo([name])]),
    })),
    unknown: unique(dangling.map(({ to }) => to)),
    edges: [...known, ...dangling],
  };
}

function focusOf({ graph, change, scope, found }: GraphView): { centre: Drawing['centre']; wanted: string[] } {
  const { changed, coupled } = change;
  if (changed.length > 0) {
    const before = changed.flatMap((name) => graph.impactedBy(name));
    const first = [...changed, ...found.slice(0, FEW), ...coupled.slice(0, FEW)];
    return { centre: 'change', wanted: [...first, ...graph.reach(changed), ...coupled, ...before] };
  }
  if (found.length > 0) return { centre: 'search', wanted: connectedUnits(graph, found.slice(0, FEW)) };
  if (scope && scope.size > 0) {
    return { centre: 'scope', wanted: [...scope].flatMap((name) => [name, ...graph.impacts(name)]) };
  }
  const hub = mostConnected(graph);
  return { centre: 'most_connected', wanted: [...connectedUnits(graph, hub ? [hub] : []), ...graph.names] };
}
