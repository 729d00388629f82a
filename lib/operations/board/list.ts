import * as z from 'zod';
import { taskSchema } from '@/lib/engine/board/task';
import { heldTo } from '@/lib/operations/held';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput } from '@/lib/operations/shared/board';

const output = boardHealthSchema.extend({ tasks: z.array(taskSchema) });

export const listBoard = defineOperation({
  name: 'board.list',
  summary: 'Every task on the board, done ones too, and how each source fared',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ freshness: freshnessInput }),
  output,
  async run(context, { freshness }) {
    const { tasks, health } = await currentBoard(context, freshness);
    return context.knowledge.keep('board list', [tasks, JSON.stringify(health)], () =>
      heldTo(output, { tasks, ...health }),
    );
  },
});
