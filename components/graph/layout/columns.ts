import type { LayoutEdge, LayoutNode } from './model';

/** A column for each node, from 0 and without gaps. Every directed edge points right, except one that closes a cycle. */
export function assignColumns(
  nodes: readonly LayoutNode[],
  edges: readonly LayoutEdge[],
): { columnOf: Map<string, number>; lastApart: boolean } {
  const directed = edges.filter(({ directed, from, to }) => directed && from !== to);
  const order = forwardOrder(nodes, directed);
  const forward = directed.map(({ from, to }) =>
    order.indexOf(from) < order.indexOf(to) ? { from, to } : { from: to, to: from },
  );
  const columns = new Map<string, number>();
  const at = (id: string): number => columns.get(id) ?? 0;
  const before = (id: string): string[] => forward.filter(({ to }) => to === id).map(({ from }) => from);
  const after = (id: string): string[] => forward.filter(({ from }) => from === id).map(({ to }) => to);
  const apart = nodes.filter(({ id, last }) => last && after(id).length === 0).map(({ id }) => id);

  for (const id of order) columns.set(id, Math.max(-1, ...before(id).map(at)) + 1);
  // A node with more edges out than in moves right, which shortens more edges than it stretches.
  for (const id of order.toReversed()) {
    if (after(id).length > before(id).length) columns.set(id, Math.min(...after(id).map(at)) - 1);
  }
  for (const { from, to } of edges.filter((edge) => !edge.directed)) {
    const loose = [to, from].find((id) => before(id).length + after(id).length === 0);
    if (loose !== undefined) columns.set(loose, at(loose === to ? from : to));
  }
  for (const id of apart) columns.set(id, nodes.length);

  const used = [...new Set(columns.values())].sort((a, b) => a - b);
  return {
    columnOf: new Map(nodes.map(({ id }) => [id, used.indexOf(at(id))])),
    lastApart: apart.length > 0 && used.length > 1,
  };
}

/** Reverse postorder of a depth-first walk: only edges that close a cycle run against it. */
function forwardOrder(nodes: readonly LayoutNode[], edges: readonly LayoutEdge[]): string[] {
  const seen = new Set<string>();
  const finished: string[] = [];
  const visit = (id: string): void => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { from, to } of edges) if (from === id) visit(to);
    finished.push(id);
  };
  const sources = nodes.filter(({ id }) => !edges.some(({ to }) => to === id));
  for (const { id } of [...sources, ...nodes]) visit(id);
  return finished.reverse();
}
