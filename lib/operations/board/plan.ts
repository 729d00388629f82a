import * as z from 'zod';
import { boardQuestionSchema, pendingDecisions } from '@/lib/engine/board/decisions';
import { groupTasks, heldFromSchema } from '@/lib/engine/board/groups';
import { isDone, type Task, taskSchema } from '@/lib/engine/board/task';
import type { Graph } from '@/lib/engine/graph/graph';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK } from '@/lib/engine/packs/toggles';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, type CurrentBoard, currentBoard, freshnessInput } from '@/lib/operations/shared/board';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';

const names = z.array(z.string());
const plannedTaskSchema = taskSchema
  .pick({
    id: true,
    title: true,
    status: true,
    assignee: true,
    holder: true,
    repos: true,
    target: true,
    exclusive: true,
    depends_on: true,
    kind: true,
    stale: true,
  })
  .extend({ reaches: names, order: names });

export const planSchema = boardHealthSchema.extend({
  workspace: z.string(),
  parallelism: z.number(),
  groups: z.array(
    z.object({
      index: z.number(),
      parallel: z.boolean(),
      tasks: z.array(plannedTaskSchema.extend({ held_from: z.array(heldFromSchema) })),
    }),
  ),
  /** Unfinished, and in no group. */
  unplaced: z.array(plannedTaskSchema.extend({ reason: z.string() })),
  /** Done. */
  skipped: names,
  cautions: names,
  pending_decisions: z.array(boardQuestionSchema),
  owned_decisions: z.array(z.object({ id: z.string(), task: z.string() })),
});

export const planBoard = defineOperation({
  name: 'board.plan',
  summary: 'Which tasks can run side by side, and why the others wait',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ parallelism: z.number().int().optional(), freshness: freshnessInput }),
  output: planSchema,
  api: { route: 'GET /board/plan', about: 'As `deck board plan`.', query: ['parallelism', 'freshness'] },
  run: async (context, { parallelism, freshness }) =>
    planOf(context.knowledge, await currentBoard(context, freshness), parallelism),
});

export async function planOf(
  knowledge: Knowledge,
  board: CurrentBoard,
  given?: number,
): Promise<z.input<typeof planSchema>> {
  const { tasks, conflicts, health } = board;
  const parallelism = Math.max(1, given || groupSize(knowledge));
  const { graph } = knowledge;
  const key = [graph, tasks, conflicts, parallelism, awaitedStates(board)];
  return {
    workspace: knowledge.location.root,
    parallelism,
    ...cached(`plan ${knowledge.workspace.activeScope?.name}`, key, () => grouped(graph, board, parallelism)),
    pending_decisions: await pendingDecisions(knowledge, tasks, conflicts),
    ...health,
  };
}

/** A board's tasks may wait for those of another. */
const awaitedStates = ({ tasks, isFinished }: CurrentBoard): string =>
  tasks
    .filter((task) => task.depends_on.length > 0 && !isDone(task))
    .flatMap(({ depends_on }) => depends_on.map(isFinished))
    .join();

function grouped(
  graph: Graph,
  { tasks, conflicts, isFinished }: CurrentBoard,
  parallelism: number,
): Pick<z.input<typeof planSchema>, 'groups' | 'unplaced' | 'skipped' | 'cautions' | 'owned_decisions'> {
  const { groups, unplaced, cautions } = groupTasks(tasks, conflicts, parallelism, isFinished);
  const orders = new Map<string[], { reaches: string[]; order: string[] }>();
  const planned = (task: Task): z.input<typeof plannedTaskSchema> => {
    const { reaches } = conflicts.footprintOf(task);
    const ordered = orders.get(reaches) ?? {
      reaches: reaches.toSorted(),
      order: orderUnits(graph, reaches).order,
    };
    orders.set(reaches, ordered);
    return { ...task, ...ordered };
  };
  return {
    groups: groups.map((members, index) => ({
      index: index + 1,
      parallel: members.length > 1,
      tasks: members.map(({ task, heldFrom }) => ({ ...planned(task), held_from: heldFrom })),
    })),
    unplaced: unplaced.map(({ task, reason }) => ({ ...planned(task), reason })),
    skipped: tasks.filter(isDone).map(({ id }) => id),
    cautions,
    owned_decisions: tasks
      .filter((task) => !isDone(task))
      .flatMap((task) => task.decides.map((id) => ({ id, task: task.id }))),
  };
}

/** While it is undecided, tasks go one at a time. */
function groupSize(knowledge: Knowledge): number {
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
  const setting = toggles.get('board_parallelism', null);
  const problem = toggles.problemWith('board_parallelism', setting);
  if (problem) throw new DeckError('invalid_file', problem.message, problem.next, problem.source);
  return setting.value === ASK ? 1 : Number(setting.value);
}
