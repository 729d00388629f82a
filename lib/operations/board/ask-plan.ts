import * as z from 'zod';
import { boardQuestionSchema, pendingDecisions } from '@/lib/engine/board/decisions';
import { readCatalog } from '@/lib/engine/toggles/catalog';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';
import { boardHealthSchema, currentBoard, freshnessInput } from './current';

const ALL = 'all';

export const askBoard = defineOperation({
  name: 'board.ask_plan',
  summary: 'Every decision that an unfinished task waits for',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ stage: z.string().default(ALL), freshness: freshnessInput }),
  output: boardHealthSchema.extend({ stage: z.string(), questions: z.array(boardQuestionSchema) }),
  async run(context, { stage, freshness }) {
    const stages = [ALL, ...context.knowledge.part(readCatalog).stages];
    if (!stages.includes(stage)) throw unknownName('stage', stage, stages);
    const { tasks, conflicts, health } = await currentBoard(context, freshness);
    return {
      stage,
      questions: await pendingDecisions(context.knowledge, tasks, conflicts, stage === ALL ? undefined : stage),
      ...health,
    };
  },
});
