import * as z from 'zod';
import { boardQuestionSchema, pendingDecisions } from '@/lib/engine/board/decisions';
import { readCatalog } from '@/lib/engine/packs/toggles';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, currentBoard, freshnessInput, requireTask } from '@/lib/operations/shared/board';
import { unknownName } from '@/lib/system/nearest';

const ALL = 'all';

export const askBoard = defineOperation({
  name: 'board.ask_plan',
  summary: 'Every decision that an unfinished task waits for',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ stage: z.string().default(ALL), task: taskInput.optional(), freshness: freshnessInput }),
  output: boardHealthSchema.extend({ stage: z.string(), questions: z.array(boardQuestionSchema) }),
  api: {
    route: 'GET /board/ask-plan',
    about: 'As `deck board ask-plan`; with `task`, what that one waits for.',
    query: ['stage', 'task', 'freshness'],
  },
  async run(context, { stage, task, freshness }) {
    const stages = [ALL, ...context.knowledge.part(readCatalog).stages];
    if (!stages.includes(stage)) throw unknownName('stage', stage, stages);
    const { tasks, all, conflicts, health } = await currentBoard(context, freshness);
    // Beside one task stand those that are to decide something, since that is then not asked.
    const asking = task
      ? [
          await requireTask(context, task, freshness),
          ...all.filter(({ id, decides }) => id !== task && decides.length > 0),
        ]
      : tasks;
    const questions = await pendingDecisions(context.knowledge, asking, conflicts, stage === ALL ? undefined : stage);
    return {
      stage,
      questions: task
        ? questions.flatMap((each) => (each.blocks.includes(task) ? { ...each, blocks: [task] } : []))
        : questions,
      ...health,
    };
  },
});
