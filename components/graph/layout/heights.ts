import { NODE_HEIGHT, type Slot } from './model';

const PASSES = 16;
const NODE_ROOM = NODE_HEIGHT + 16;
const LANE_ROOM = 9;
/** Lanes pull harder on each other, so that a long edge runs straight. */
const LANE_PULL = 6;

const room = (slot: Slot): number => (slot.node ? NODE_ROOM : LANE_ROOM);

/** Moves each slot towards those it is joined to, keeping the order and the spacing. The top slot ends up at 0. */
export function assignHeights(columns: readonly Slot[][]): void {
  for (let pass = 0; pass < PASSES; pass++) {
    for (const column of pass % 2 === 0 ? columns : columns.toReversed()) settle(column);
  }
  const slots = columns.flat();
  const top = Math.min(...slots.map(({ y }) => y));
  for (const slot of slots) slot.y = Math.round(slot.y - top);
}

/** The least-squares fit under the spacing: slots that would overlap are pooled and move as one block. */
function settle(column: readonly Slot[]): void {
  const blocks: { members: { slot: Slot; offset: number }[]; sum: number; weight: number }[] = [];
  let filled = 0;
  for (const slot of column) {
    const offset = filled + room(slot) / 2;
    filled += room(slot);
    const { y, weight } = wish(slot);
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

function wish(slot: Slot): { y: number; weight: number } {
  let sum = 0;
  let weight = 0;
  for (const other of [...slot.before, ...slot.after]) {
    const pull = slot.node || other.node ? 1 : LANE_PULL;
    sum += other.y * pull;
    weight += pull;
  }
  return weight > 0 ? { y: sum / weight, weight } : { y: slot.beside[0]?.y ?? slot.y, weight: 0.01 };
}
