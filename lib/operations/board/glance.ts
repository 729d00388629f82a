import * as z from 'zod';
import { isHeld } from '@/lib/engine/board/task';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput } from '@/lib/operations/shared/board';
import { isHolder } from '@/lib/operations/shared/holders';
import { cardMaker, cardSchema } from './cards';
import { firstFree } from './next';

const HELD_LISTED = 8;

export const glanceAtBoard = defineOperation({
  name: 'board.glance',
  summary: "Who holds what, the caller's own first, and the next free task",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ freshness: freshnessInput }),
  output: boardHealthSchema.extend({ held: z.array(cardSchema), held_total: z.number(), next: cardSchema.nullable() }),
  api: { route: 'GET /board/glance', about: "The overview's held tasks, and the next free one.", query: ['freshness'] },
  async run(context, { freshness }) {
    const board = await currentBoard(context, freshness);
    const card = await cardMaker(context, board);
    const [db, all] = [await context.records(), board.tasks.filter(isHeld)];
    const own = new Set(all.filter((task) => isHolder(context, db, task)));
    const held = all.sort((a, b) => Number(own.has(b)) - Number(own.has(a)));
    const { task } = firstFree(board, false);
    return {
      held: held.slice(0, HELD_LISTED).map((each) => card(each)),
      held_total: held.length,
      next: task && card(task),
      ...board.health,
    };
  },
});
