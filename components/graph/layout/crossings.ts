import type { Slot } from './model';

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
