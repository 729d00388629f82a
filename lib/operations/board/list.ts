import * as z from 'zod';
import { taskSchema } from '@/lib/engine/board/task';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput } from '@/lib/operations/shared/board';

export const listBoard = defineOperation({
  name: 'board.list',
  summary: 'Every task on the board, done ones too, and how each source fared',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ freshness: freshnessInput }),
  output: boardHealthSchema.extend({ tasks: z.array(taskSchema) }),
  api: { route: 'GET /board', about: 'As `deck board list`.', list: 'tasks', query: ['freshness'] },
  async run(context, { freshness }) {
    const { tasks, health } = await currentBoard(context, freshness);
    return { tasks, ...health };
  },
});
