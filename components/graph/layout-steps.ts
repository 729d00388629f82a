export interface LayoutNode {
  id: string;
  width: number;
  /** Belongs in the last column, apart from the rest, when nothing has to follow it. */
  last?: boolean;
}

export interface LayoutEdge {
  from: string;
  to: string;
  /** An undirected edge is routed, but puts neither end before the other. */
  directed: boolean;
}

/** A place in a column: a node, or the lane in which long edges pass it. */
export interface Slot {
  node: LayoutNode | null;
  column: number;
  /** Its index in the column. */
  position: number;
  /** Its centre. */
  y: number;
  before: Slot[];
  after: Slot[];
  /** Joined to it inside the same column. */
  beside: Slot[];
}

export interface Point {
  x: number;
  y: number;
}

export const NODE_HEIGHT = 34;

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

const SWEEPS = 12;

/** Reorders each column: barycentre sweeps in both directions, each polished by swapping neighbours. The best one stays. */
export function reduceCrossings(columns: Slot[][]): void {
  columns.forEach(renumber);
  let best = { crossings: Number.POSITIVE_INFINITY, columns };
  for (let sweep = 0; sweep < SWEEPS && best.crossings > 0; sweep++) {
    const side = sweep % 2 === 0 ? 'before' : 'after';
    for (const column of side === 'before' ? columns : columns.toReversed()) sortByBarycentre(column, side);
    columns.forEach(swapNeighbours);
    const crossings = countCrossings(columns);
    if (crossings < best.crossings) best = { crossings, columns: columns.map((column) => [...column]) };
  }
  columns.splice(0, columns.length, ...best.columns);
  columns.forEach(renumber);
}

function renumber(column: readonly Slot[]): void {
  column.forEach((slot, position) => {
    slot.position = position;
  });
}

/** A slot with nothing on that side keeps its place. One with only a partner in its own column follows that partner. */
function sortByBarycentre(column: Slot[], side: 'before' | 'after'): void {
  const centre = (slot: Slot): number =>
    slot[side].reduce((sum, { position }) => sum + position, 0) / slot[side].length;
  const followers = column.filter(
    ({ before, after, beside }) => before.length + after.length === 0 && beside.length > 0,
  );
  const rest = column.filter((slot) => !followers.includes(slot));
  const moving = rest.filter((slot) => slot[side].length > 0).sort((a, b) => centre(a) - centre(b));
  const sorted = rest.map((slot) => (slot[side].length > 0 ? (moving.shift() ?? slot) : slot));
  for (const slot of followers) {
    const partner = sorted.findIndex((other) => slot.beside.includes(other));
    sorted.splice(partner < 0 ? sorted.length : partner + 1, 0, slot);
  }
  column.splice(0, column.length, ...sorted);
  renumber(column);
}

function swapNeighbours(column: Slot[]): void {
  const cost = (upper: Slot, lower: Slot): number =>
    crossed(upper.before, lower.before) + crossed(upper.after, lower.after);
  for (let index = 1; index < column.length; index++) {
    const [upper, lower] = [column[index - 1], column[index]];
    if (upper && lower && cost(lower, upper) < cost(upper, lower)) column.splice(index - 1, 2, lower, upper);
  }
  renumber(column);
}

/** Crossings between the edges of an upper and a lower slot, given where those edges end. */
function crossed(upperEnds: readonly Slot[], lowerEnds: readonly Slot[]): number {
  let count = 0;
  for (const upper of upperEnds) for (const lower of lowerEnds) if (upper.position > lower.position) count++;
  return count;
}

function countCrossings(columns: readonly Slot[][]): number {
  let count = 0;
  for (const column of columns) {
    for (const upper of column) {
      for (const lower of column.slice(upper.position + 1)) count += crossed(upper.after, lower.after);
    }
  }
  return count;
}

const PASSES = 16;
const NODE_ROOM = NODE_HEIGHT + 16;
const LANE_ROOM = 9;
/** Lanes pull harder on each other, so that a long edge runs straight. */
const LANE_PULL = 6;

const heightOf = (slot: Slot): number => (slot.node ? NODE_ROOM : LANE_ROOM);

/** Moves each slot towards those it is joined to, keeping the order and the spacing. The top slot ends up at 0. */
export function assignHeights(columns: readonly Slot[][]): void {
  for (let pass = 0; pass < PASSES; pass++) {
    for (const column of pass % 2 === 0 ? columns : columns.toReversed()) fitColumn(column);
  }
  const slots = columns.flat();
  const top = Math.min(...slots.map(({ y }) => y));
  for (const slot of slots) slot.y = Math.round(slot.y - top);
}

/** The least-squares fit under the spacing: slots that would overlap are pooled and move as one block. */
function fitColumn(column: readonly Slot[]): void {
  const blocks: { members: { slot: Slot; offset: number }[]; sum: number; weight: number }[] = [];
  let filled = 0;
  for (const slot of column) {
    const offset = filled + heightOf(slot) / 2;
    filled += heightOf(slot);
    const { y, weight } = preferredHeight(slot);
    let block = { members: [{ slot, offset }], sum: (y - offset) * weight, weight };
    for (
      let above = blocks.at(-1);
      above && above.sum / above.weight > block.sum / block.weight;
      above = blocks.at(-1)
    ) {
      blocks.pop();
      block = {
        members: [...above.members, ...block.members],
        sum: above.sum + block.sum,
        weight: above.weight + block.weight,
      };
    }
    blocks.push(block);
  }
  for (const { members, sum, weight } of blocks) for (const { slot, offset } of members) slot.y = sum / weight + offset;
}

function preferredHeight(slot: Slot): { y: number; weight: number } {
  let sum = 0;
  let weight = 0;
  for (const other of [...slot.before, ...slot.after]) {
    const pull = slot.node || other.node ? 1 : LANE_PULL;
    sum += other.y * pull;
    weight += pull;
  }
  return weight > 0 ? { y: sum / weight, weight } : { y: slot.beside[0]?.y ?? slot.y, weight: 0.01 };
}
