import * as z from 'zod';
import { collideOnSchema, conflictSchema } from '@/lib/engine/board/conflicts';
import { boardQuestionSchema, pendingDecisions, pendingDecisionsOfTask } from '@/lib/engine/board/decisions';
import { groupTasks, heldFromSchema } from '@/lib/engine/board/groups';
import { sharedAmong, sharedSchema } from '@/lib/engine/board/sharing';
import { isDone, type Task, taskSchema } from '@/lib/engine/board/task';
import type { Graph } from '@/lib/engine/graph/graph';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK, readCatalog } from '@/lib/engine/packs/toggles';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, type CurrentBoard, currentBoard, requireTask } from '@/lib/operations/shared/board';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';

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
  collide_on: collideOnSchema,
  groups: z.array(
    z.object({
      index: z.number(),
      parallel: z.boolean(),
      tasks: z.array(plannedTaskSchema.extend({ held_from: z.array(heldFromSchema) })),
      shared: z.array(sharedSchema),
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
    collide_on: conflicts.rules.on,
    ...cached(`plan ${knowledge.workspace.activeScope?.name}`, key, () => planGroups(graph, board, parallelism)),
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

function planGroups(
  graph: Graph,
  { tasks, conflicts, isFinished }: CurrentBoard,
  parallelism: number,
): Pick<z.input<typeof planSchema>, 'groups' | 'unplaced' | 'skipped' | 'cautions' | 'owned_decisions'> {
  const { groups, unplaced, cautions } = groupTasks(tasks, conflicts, parallelism, isFinished);
  const orders = new Map<string[], { reaches: string[]; order: string[] }>();
  const planned = (task: Task): z.input<typeof plannedTaskSchema> => {
    const { reaches } = conflicts.reachOf(task);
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
      shared: sharedAmong(
        members.map(({ task }) => task),
        conflicts,
      ),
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

const ALL_STAGES = 'all';

export const listPendingDecisions = defineOperation({
  name: 'board.ask_plan',
  summary: 'Every decision that an unfinished task waits for',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ stage: z.string().default(ALL_STAGES), task: taskInput.optional(), freshness: freshnessInput }),
  output: boardHealthSchema.extend({ stage: z.string(), questions: z.array(boardQuestionSchema) }),
  api: {
    route: 'GET /board/ask-plan',
    about: 'As `deck board ask-plan`; with `task`, what that one waits for.',
    query: ['stage', 'task', 'freshness'],
  },
  async run(context, { stage, task, freshness }) {
    const { knowledge } = context;
    const stages = [ALL_STAGES, ...knowledge.part(readCatalog).stages];
    if (!stages.includes(stage)) throw unknownName('stage', stage, stages);
    const { tasks, all, conflicts, health } = await currentBoard(context, freshness);
    const wanted = stage === ALL_STAGES ? undefined : stage;
    const questions = task
      ? await pendingDecisionsOfTask(knowledge, await requireTask(context, task, freshness), all, conflicts, wanted)
      : await pendingDecisions(knowledge, tasks, conflicts, wanted);
    return { stage, questions, ...health };
  },
});

const chain = z.array(z.string());

export const explainConflict = defineOperation({
  name: 'board.why',
  summary: 'Why two tasks cannot run side by side, or that they can',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ a: taskInput, b: taskInput, freshness: freshnessInput }),
  output: z.object({
    a: z.string(),
    b: z.string(),
    parallel: z.boolean(),
    conflict: conflictSchema.nullable(),
    /** Where they do not conflict. */
    shared: z.array(sharedSchema),
    /** For an overlap of their reach: the edges by which each task reaches the first shared repository. */
    paths: z.object({ a: chain, b: chain }).nullable(),
    /** Set when one waits for the other, directly or through further tasks. */
    waits: z.object({ task: z.string(), for: z.string() }).nullable(),
    /** When either task is known only from the cache: the time of the older copy. */
    cached_at: z.string().nullable(),
  }),
  api: { route: 'GET /board/why', about: 'As `deck board why`.', query: ['a', 'b', 'freshness'] },
  async run(context, input) {
    if (input.a === input.b)
      throw new DeckError('invalid_input', 'These are the same task.', 'Name two different ones.');
    const { graph } = context.knowledge;
    const a = await requireTask(context, input.a, input.freshness);
    const b = await requireTask(context, input.b, input.freshness);
    const board = await currentBoard(context);
    const { conflicts } = board;
    const conflict = conflicts.between(a, b);
    const reached = conflict?.rule === 'overlap' && conflicts.rules.on === 'reach' ? conflict.repos[0] : undefined;
    const dependencies = new Map([a, b, ...board.all].map(({ id, depends_on }) => [id, depends_on]));
    const waitsFor = (task: string, other: string): boolean => {
      const behind = new Set([task]);
      for (const id of behind)
        for (const next of dependencies.get(id) ?? []) if (!board.isFinished(next)) behind.add(next);
      return behind.has(other);
    };
    const waits =
      [
        { task: a.id, for: b.id },
        { task: b.id, for: a.id },
      ].find((pair) => waitsFor(pair.task, pair.for)) ?? null;
    const paths = reached ? { a: graph.path(a.repos, reached) ?? [], b: graph.path(b.repos, reached) ?? [] } : null;
    const shared = conflict ? [] : sharedAmong([a, b], conflicts);
    const [cached_at = null] = [a, b].flatMap((task) => task.cached_at ?? []).sort();
    return { a: a.id, b: b.id, parallel: !conflict && !waits, conflict, shared, paths, waits, cached_at };
  },
});
