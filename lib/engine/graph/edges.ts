import { quote } from 'shlex';
import * as z from 'zod';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError, type Source } from '@/lib/system/errors';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { Graph } from './graph';
import type { Ordering } from './order';
import { cycles } from './order';

/** The line that declares an edge. */
export function edgeSource(
  workspace: Workspace,
  from: string,
  to: string,
  kind: 'impacts' | 'couples' = 'impacts',
): Source {
  const index = workspace.repos.get(from)?.[kind].indexOf(to) ?? -1;
  return workspace.descriptor.sourceOf(['repos', from, kind, index]);
}

export function cycleProblem(workspace: Workspace, cycle: readonly string[]): Problem {
  return {
    message: `The edges form a cycle: ${cycle.join(' → ')}.`,
    next: 'Remove one of these edges. If two repositories must change together, use "couples" in its place.',
    source: edgeSource(workspace, cycle.at(-2) ?? '', cycle.at(-1) ?? ''),
  };
}

/** The order, or a refusal when a cycle leaves none. */
export function requireOrder(workspace: Workspace, { order, cycles: [cycle] }: Ordering): string[] {
  if (!cycle) return order;
  const { message, next, source } = cycleProblem(workspace, cycle);
  throw new DeckError('refused', message, next, source);
}

/** Edges of the given units that lead nowhere. A reach that crosses one may be short. */
export function danglingEdges(workspace: Workspace, names: Iterable<string>, kind: 'impacts' | 'couples'): Problem[] {
  return [...names].flatMap((name) =>
    (workspace.repos.get(name)?.[kind] ?? [])
      .filter((other) => !workspace.repos.has(other))
      .map((other) => {
        const removal = edgeCommand({
          action: 'remove',
          from: name,
          to: other,
          couple: kind === 'couples',
          replace: false,
        });
        return {
          message: `${name} ${kind} the unknown repository "${other}".`,
          next: `${suggestName(other, workspace.repos.keys())} To take it away, run "${removal}".`,
          source: edgeSource(workspace, name, other, kind),
        };
      }),
  );
}

/** One item of a repository's `impacts` or `couples`. A stray one leads to an unknown name, or couples it to itself. */
export const linkSchema = z.object({ from: z.string(), to: z.string(), couple: z.boolean(), stray: z.boolean() });
type Link = z.infer<typeof linkSchema>;

/** Every edge and coupling as it is declared, with those that the graph leaves out. */
export function declaredLinks({ repos }: Pick<Workspace, 'repos'>): Link[] {
  return [...repos.values()].flatMap(({ name: from, impacts, couples }) => [
    ...unique(impacts).map((to) => ({ from, to, couple: false, stray: !repos.has(to) })),
    ...unique(couples).map((to) => ({ from, to, couple: true, stray: !repos.has(to) || to === from })),
  ]);
}

export function graphProblems(workspace: Workspace, graph: Graph): Problem[] {
  const badCouplings = [...workspace.repos.values()].flatMap(({ name, couples }) =>
    couples.flatMap((other) => {
      const report = (message: string, next: string): Problem[] => [
        { message, next, source: edgeSource(workspace, name, other, 'couples') },
      ];
      if (other === name) return report(`${name} is coupled to itself.`, 'Remove it from its own "couples".');
      if (!graph.impacts(name).includes(other) && !graph.impacts(other).includes(name)) return [];
      return report(`${name} and ${other} are both ordered and coupled.`, 'Keep the edge or the coupling, not both.');
    }),
  );
  return [
    ...danglingEdges(workspace, graph.names, 'impacts'),
    ...danglingEdges(workspace, graph.names, 'couples'),
    ...cycles(graph).map((cycle) => cycleProblem(workspace, cycle)),
    ...badCouplings,
  ];
}

/** A coupling is symmetric, so either of the two may declare it. */
export function couplingSource(workspace: Workspace, one: string, other: string): Source {
  const [from, to] = workspace.repos.get(one)?.couples.includes(other) ? [one, other] : [other, one];
  return edgeSource(workspace, from, to, 'couples');
}

export const edgeRequestSchema = z.object({
  action: z.enum(['add', 'remove']),
  from: z.string().trim().min(1, 'name a repository'),
  to: z.string().trim().min(1, 'name a repository'),
  /** A coupling, in place of an `impacts` edge. */
  couple: z.boolean().default(false),
  /** A pair is ordered or coupled, never both. This takes the other away. */
  replace: z.boolean().default(false),
});
export type EdgeRequest = z.infer<typeof edgeRequestSchema>;

export function edgeCommand({ action, from, to, couple, replace }: EdgeRequest): string {
  return `deck edge ${action} ${quote(from)} ${quote(to)}${couple ? ' --couple' : ''}${replace ? ' --replace' : ''}`;
}
