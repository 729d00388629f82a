import * as z from 'zod';
import { sharedSchema } from '@/lib/engine/board/sharing';
import { isDone, isHeld, isSamePerson, OPEN, type Task } from '@/lib/engine/board/task';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { byNumber } from '@/lib/operations/api';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, type CurrentBoard, currentBoard } from '@/lib/operations/shared/board';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import { isHolder } from '@/lib/operations/shared/holders';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { cardMaker, cardSchema, type Placement } from './cards';
import { firstFree } from './next';
import { planOf, planSchema } from './plan';

const PAGE_SIZE = 48;
const COLUMN_SIZE = 12;
const UNPLACED_LISTED = 6;

/** `other`: unfinished, under a word that deck does not know. */
const COLUMNS = ['open', 'held', 'other', 'done'] as const;
type Column = (typeof COLUMNS)[number];

const names = z.array(z.string());
const laneSchema = z.object({ total: z.number(), cards: z.array(cardSchema) });

const viewInput = z.object({
  view: z.enum(['groups', 'status', 'table']).default('groups'),
  /** Named or reached. */
  repo: z.string().optional(),
  holder: z.string().optional(),
  status: z.enum([...COLUMNS, 'unplaced']).optional(),
  q: z.string().trim().max(200).default(''),
  page: z.number().int().min(1).default(1),
  freshness: freshnessInput,
});

export const viewBoard = defineOperation({
  name: 'board.view',
  summary: 'One page of the board as cards, each with its readiness and why it waits',
  roles: MAY.read,
  runs: 'records',
  input: viewInput,
  output: planSchema
    .pick({ sources: true, partial: true, parallelism: true, collide_on: true, pending_decisions: true })
    .extend({
      /** Only the part for the view that was asked for is filled. `size` counts members that the filters hide too. */
      groups: z.array(
        z.object({ index: z.number(), size: z.number(), cards: z.array(cardSchema), shared: z.array(sharedSchema) }),
      ),
      unplaced: laneSchema,
      columns: z.array(laneSchema.extend({ stage: z.enum(COLUMNS) })),
      rows: z.array(cardSchema),
      paging: z.object({ page: z.number(), page_size: z.number(), total: z.number() }),
      /** Before the filters. */
      totals: z.object({ tasks: z.number(), unfinished: z.number(), held: z.number() }),
      cautions: names,
      scope: z.string().nullable(),
      filters: z.object({ scopes: names, repos: names, holders: names }),
      /** Besides those of the sources. */
      problems: z.array(problemSchema),
    }),
  api: {
    route: 'GET /board/view',
    about: "The board page's cards, with readiness.",
    nextPage: ({ paging }) => byNumber(paging),
    query: ['view', 'repo', 'holder', 'status', 'q', 'page', 'freshness'],
  },
  async run(context, request) {
    const { workspace, graph } = context.knowledge;
    if (request.repo !== undefined) requireRepo(workspace, request.repo);
    const board = await currentBoard(context, request.freshness);
    const plan = await planOf(context.knowledge, board);
    const placements = new Map<string, Placement>([
      ...plan.groups.flatMap(({ index, tasks }) =>
        tasks.map(({ id, held_from }) => [id, { group: index, heldFrom: held_from }] as const),
      ),
      ...plan.unplaced.map(({ id, reason }) => [id, { unplaced: reason }] as const),
    ]);
    const make = await cardMaker(context, board);
    const card = (task: Task): z.infer<typeof cardSchema> => make(task, placements.get(task.id));
    const lane = (tasks: Task[], most: number): z.infer<typeof laneSchema> => ({
      total: tasks.length,
      cards: tasks.slice(0, most).map(card),
    });
    const groupOf = ({ id }: Task): number => placements.get(id)?.group ?? 0;
    const isUnplaced = ({ id }: Task): boolean => placements.get(id)?.unplaced !== undefined;

    const { view } = request;
    const found = board.tasks.filter((task) => matchesFilters(task, request, board, isUnplaced(task)));
    const paged = {
      groups: found.filter(groupOf).sort((a, b) => groupOf(a) - groupOf(b)),
      table: found.toSorted((a, b) => Number(isDone(a)) - Number(isDone(b))),
      status: [],
    }[view];
    const page = Math.min(request.page, Math.max(1, Math.ceil(paged.length / PAGE_SIZE)));
    const cards = paged.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(card);
    const grouped = view === 'groups' ? cards : [];
    const ofSources = new Set(board.sourceResults.map(({ problem }) => problem));
    return {
      ...plan,
      groups: unique(grouped.flatMap(({ group }) => group ?? [])).map((index) => ({
        index,
        size: plan.groups[index - 1]?.tasks.length ?? 0,
        cards: grouped.filter(({ group }) => group === index),
        shared: plan.groups[index - 1]?.shared ?? [],
      })),
      unplaced: lane(view === 'groups' ? found.filter(isUnplaced) : [], UNPLACED_LISTED),
      columns: (view === 'status' ? COLUMNS : []).map((stage) => {
        const tasks = found.filter((task) => columnOf(task) === stage);
        return { stage, ...lane(tasks, COLUMN_SIZE) };
      }),
      rows: view === 'table' ? cards : [],
      paging: { page, page_size: PAGE_SIZE, total: paged.length },
      totals: { tasks: board.tasks.length, unfinished: placements.size, held: board.tasks.filter(isHeld).length },
      cautions: plan.cautions.filter((text) => grouped.some(({ id }) => text.startsWith(`${id} `))),
      scope: workspace.activeScope?.name ?? null,
      filters: {
        scopes: [...workspace.scopes.keys()],
        repos: graph.names.toSorted(),
        holders: unique(board.tasks.flatMap(({ holder }) => holder ?? [])).sort(),
      },
      problems: [...board.problems.filter((problem) => !ofSources.has(problem)), ...context.knowledge.warnings],
    };
  },
});

export type BoardView = OutputOf<typeof viewBoard>;

function columnOf(task: Task): Column {
  if (isDone(task)) return 'done';
  if (isHeld(task)) return 'held';
  return task.status === OPEN ? 'open' : 'other';
}

function matchesFilters(
  task: Task,
  { repo, holder, status, q }: z.output<typeof viewInput>,
  { conflicts }: CurrentBoard,
  isUnplaced: boolean,
): boolean {
  if (repo !== undefined && !conflicts.reachOf(task).reaches.includes(repo)) return false;
  if (holder !== undefined && !isSamePerson(task.holder ?? '', holder)) return false;
  if (status !== undefined && !(status === 'unplaced' ? isUnplaced : columnOf(task) === status)) return false;
  if (!q) return true;
  const text = [task.id, task.title, ...task.labels].join(' ').toLowerCase();
  return q
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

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
