import {
  assignColumns,
  assignHeights,
  type LayoutEdge,
  type LayoutNode,
  NODE_HEIGHT,
  type Point,
  reduceCrossings,
  type Slot,
} from './layout-steps';

const COLUMN_GAP = 60;
const GRID_GAP = 16;
const GRID_WIDTH = 880;
/** Between the layers and the grid below them; it holds the grid's caption. */
const GRID_MARGIN = 56;
/** Undirected and backward edges attach this far from the middle of a side, clear of the arrows there. */
const OFF_CENTRE = 9;

export interface Box extends Point {
  width: number;
}

interface Layout {
  width: number;
  height: number;
  /** `x` is the left side and `y` the middle. */
  boxes: Map<string, Box>;
  /** For each edge as given, the points that it passes from `from` to `to`. */
  routes: Point[][];
  /** The line left of the column of `last` nodes. */
  dividerX: number | null;
  /** The top of the grid of nodes without edges. */
  gridY: number | null;
}

/** A left-to-right layered layout for the few dozen nodes that one drawing holds. */
export function layOut(nodes: readonly LayoutNode[], edges: readonly LayoutEdge[]): Layout {
  const ends = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const layers = layOutLayers(
    nodes.filter(({ id }) => ends.has(id)),
    edges,
  );
  const loose = nodes.filter(({ id }) => !ends.has(id));
  if (loose.length === 0) return { ...layers, gridY: null };

  const gridY = ends.size > 0 ? layers.height + GRID_MARGIN : 0;
  const width = Math.max(...loose.map((node) => node.width));
  const perRow = Math.min(loose.length, Math.floor(Math.max(layers.width, GRID_WIDTH) / (width + GRID_GAP)));
  loose.forEach(({ id }, index) => {
    const y = gridY + NODE_HEIGHT / 2 + Math.floor(index / perRow) * (NODE_HEIGHT + GRID_GAP);
    layers.boxes.set(id, { x: (index % perRow) * (width + GRID_GAP), y, width });
  });
  return {
    ...layers,
    width: Math.max(layers.width, perRow * (width + GRID_GAP) - GRID_GAP),
    height: gridY + Math.ceil(loose.length / perRow) * (NODE_HEIGHT + GRID_GAP) - GRID_GAP,
    gridY,
  };
}

function layOutLayers(nodes: readonly LayoutNode[], edges: readonly LayoutEdge[]): Omit<Layout, 'gridY'> {
  const { columnOf, lastApart } = assignColumns(nodes, edges);
  const { columns, chains } = fillColumns(nodes, edges, columnOf);
  reduceCrossings(columns);
  assignHeights(columns);

  const widths = columns.map((column) => Math.max(...column.map(({ node }) => node?.width ?? 0)));
  const leftOf = (column: number): number => widths.slice(0, column).reduce((x, width) => x + width + COLUMN_GAP, 0);
  const boxOf = ({ column, y }: Slot): Box => ({
    x: leftOf(column),
    y: y + NODE_HEIGHT / 2,
    width: widths[column] ?? 0,
  });
  const slots = columns.flat();
  return {
    width: Math.max(0, leftOf(columns.length) - COLUMN_GAP),
    height: Math.max(0, ...slots.map(({ y }) => y + NODE_HEIGHT)),
    boxes: new Map(slots.flatMap((slot) => (slot.node ? [[slot.node.id, boxOf(slot)] as const] : []))),
    routes: chains.map((chain, index) => routeOf(chain.map(boxOf), edges[index]?.directed ?? true)),
    dividerX: lastApart ? leftOf(columns.length - 1) - COLUMN_GAP / 2 : null,
  };
}

/** Gives each node a slot, and each edge the chain of slots from its start to its end. */
function fillColumns(
  nodes: readonly LayoutNode[],
  edges: readonly LayoutEdge[],
  columnOf: ReadonlyMap<string, number>,
): { columns: Slot[][]; chains: Slot[][] } {
  const columns: Slot[][] = Array.from({ length: new Set(columnOf.values()).size }, () => []);
  const slots = new Map<string, Slot>();
  const slotFor = (key: string, column: number, node: LayoutNode | null = null): Slot => {
    const slot = slots.get(key) ?? { node, column, position: 0, y: 0, before: [], after: [], beside: [] };
    if (!slots.has(key)) columns[column]?.push(slot);
    slots.set(key, slot);
    return slot;
  };
  const nodeSlot = (id: string, node?: LayoutNode): Slot => slotFor(`node ${id}`, columnOf.get(id) ?? 0, node);
  for (const node of nodes) nodeSlot(node.id, node);

  const chains = edges.map(({ from, to, directed }, index) => {
    const [start, end] = [nodeSlot(from), nodeSlot(to)];
    const direction = Math.sign(end.column - start.column);
    // Long edges from one node share a lane, and each branches off just before its end.
    const lane = directed && direction > 0 ? `from ${from}` : `edge ${index}`;
    const chain = [start];
    for (let column = start.column + direction; column !== end.column; column += direction) {
      chain.push(slotFor(`${column} ${lane}`, column));
    }
    chain.push(end);
    chain.reduce(join);
    return chain;
  });
  return { columns, chains };
}

function join(one: Slot, other: Slot): Slot {
  const [left, right] = one.column < other.column ? [one, other] : [other, one];
  if (left.column === right.column) {
    left.beside.push(right);
    right.beside.push(left);
  } else if (!left.after.includes(right)) {
    left.after.push(right);
    right.before.push(left);
  }
  return other;
}

function routeOf(chain: Box[], directed: boolean): Point[] {
  const [start, end] = [chain[0], chain.at(-1)];
  if (!start || !end) return [];
  if (start.x === end.x) {
    const towards = end.y < start.y ? -OFF_CENTRE : OFF_CENTRE;
    const x = start.x + start.width;
    return [
      { x, y: start.y + towards },
      { x, y: end.y - towards },
    ];
  }
  const backward = end.x < start.x;
  const shift = directed && !backward ? 0 : OFF_CENTRE;
  const points = (backward ? chain.toReversed() : chain).flatMap((box) => {
    const y = box === start || box === end ? box.y + shift : box.y;
    return [
      { x: box.x, y },
      { x: box.x + box.width, y },
    ];
  });
  return backward ? points.slice(1, -1).reverse() : points.slice(1, -1);
}

/** A straight piece at each end, so that an arrowhead sits level. */
const LEAD = 7;

/** SVG path data: level at every point of the route, and curved between them. */
export function pathOf(route: readonly Point[]): string {
  const [start, end] = [route[0], route.at(-1)];
  if (!start || !end) return '';
  if (start.x === end.x) {
    const bulge = start.x + Math.min(44, 26 + Math.abs(end.y - start.y) / 12);
    return `M${start.x} ${start.y}C${bulge} ${start.y} ${bulge} ${end.y} ${end.x + LEAD} ${end.y}H${end.x}`;
  }
  const lead = Math.sign(end.x - start.x) * LEAD;
  const points = [...route.slice(0, -1), { x: end.x - lead, y: end.y }];
  const pieces = points.slice(1).map(({ x, y }, index) => {
    const from = points[index] ?? start;
    const middle = (from.x + x) / 2;
    return from.y === y ? `H${x}` : `C${middle} ${from.y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${start.x} ${start.y}${pieces.join('')}H${end.x}`;
}
