import * as z from 'zod';
import type { Db } from '@/db/open';
import { findFrozen, freezeStateOf } from '@/db/queries/bundles';
import { pageOfTasks } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import type { HeldFrom } from '@/lib/engine/board/groups';
import { bareTitle, isDone, isHeld, type Task, taskSchema } from '@/lib/engine/board/task';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { listedBundle } from '@/lib/operations/bundles/list';
import { refreshOutdatedReports } from '@/lib/operations/bundles/refresh';
import type { Context } from '@/lib/operations/context';
import type { CurrentBoard } from '@/lib/operations/shared/board';
import { claimStateOf, claimStateSchema } from '@/lib/operations/shared/holders';
import { LIMITS } from '@/lib/system/limits';
import { problemOf } from '@/lib/system/problems';
import { deferredQuestionFinder } from './deferred-task';

/** So many of the last finished tasks are searched for later commits. */
const FINISHED_FOLLOWED = 25;
const WAITS_LISTED = 3;

const readinessSchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('no_run') }),
  z.object({ state: z.literal('unknown'), headline: z.string() }),
  verdictSchema.pick({ state: true, headline: true, reported: true }).extend({ frozen: bundleSchema.shape.frozen }),
]);
export type Readiness = z.infer<typeof readinessSchema>;

const waitSchema = z.object({
  /** `collision`: with a task that is held. `conflict`: with one in an earlier group. */
  kind: z.enum(['unplaced', 'dependency', 'collision', 'conflict', 'full']),
  task: z.string().nullable(),
  holder: z.string().nullable(),
  reason: z.string(),
});
export type Wait = z.infer<typeof waitSchema>;

export const cardSchema = taskSchema
  .pick({ id: true, title: true, status: true, holder: true, repos: true, target: true, exclusive: true })
  .extend(taskSchema.pick({ kind: true, stale: true }).shape)
  .extend(claimStateSchema.shape)
  .extend({
    /** What it reaches besides the repositories that it names. */
    reaches: z.array(z.string()),
    criteria: z.object({ accepted: z.number(), total: z.number() }),
    readiness: readinessSchema,
    /** For a task that the answer to its question has closed. */
    answered_by: z.string().nullable().default(null),
    group: z.number().nullable(),
    waits: z.array(waitSchema),
    more_waits: z.number(),
  });
export type Card = z.infer<typeof cardSchema>;

/** Where the plan put a task. */
export interface Placement {
  group?: number;
  heldFrom?: readonly HeldFrom[];
  unplaced?: string;
}

/** A card costs a bundle, so make only those that will be seen. */
export async function cardMaker(
  context: Context,
  board: CurrentBoard,
): Promise<(task: Task, placement?: Placement) => Card> {
  const db = await context.records();
  const inFlight = pageOfTasks(db, 0, LIMITS.watchedTasks, false).tasks;
  const isOutdated = await refreshOutdatedReports(context, [
    ...inFlight,
    ...pageOfTasks(db, 0, FINISHED_FOLLOWED, true).tasks,
  ]);
  const readinessOf = readinessReader(context, db, isOutdated);
  const questionOf = await deferredQuestionFinder(context);

  return (task, placement = {}) => {
    const waits = isDone(task) ? [] : waitsOf(task, placement, board);
    // An exclusive task collides with all that is held, and one line says why.
    const listed = waits.filter((wait, at) => wait.reason !== waits[at - 1]?.reason).slice(0, WAITS_LISTED);
    return {
      ...task,
      title: bareTitle(task),
      ...claimStateOf(context, db, task),
      reaches: board.conflicts.reachOf(task).reaches.filter((repo) => !task.repos.includes(repo)),
      criteria: { accepted: task.accepted.length, total: task.acceptance.length },
      readiness: readinessOf(task.id),
      answered_by: (isDone(task) && questionOf(task)?.answered_by) || null,
      group: placement.group ?? null,
      waits: listed,
      more_waits: waits.length - listed.length,
    };
  };
}

function readinessReader(
  { knowledge }: Context,
  db: Db,
  isOutdated: (id: string) => boolean,
): (id: string) => Readiness {
  let finder: TaskFinder | undefined;
  return (id) => {
    // A task can be closed by force without a run, and that has to show.
    if (freezeStateOf(db, id) === undefined && !findFrozen(db, id)?.active) return { state: 'no_run' };
    try {
      finder ??= new TaskFinder(knowledge);
      const { verdict, frozen } = listedBundle(db, knowledge, id, finder, isOutdated(id));
      return { ...verdict, frozen };
    } catch (error) {
      return { state: 'unknown', headline: problemOf(error).message };
    }
  };
}

/** One reason for each task in the way. The plan's own reasons are given only when nothing firmer holds it up. */
function waitsOf(task: Task, { heldFrom = [], unplaced }: Placement, board: CurrentBoard): Wait[] {
  const awaited = task.depends_on.filter((id) => !board.isFinished(id));
  const firm: Wait[] = [
    ...(unplaced
      ? [{ kind: 'unplaced' as const, task: null, holder: null, reason: unplaced }]
      : awaited.map((id): Wait => ({ kind: 'dependency', task: id, holder: null, reason: `it waits for ${id}` }))),
    ...board.conflicts
      .collisionsOf(task, board.held)
      .filter((collision) => !awaited.includes(collision.task))
      .map((collision): Wait => ({ ...collision, kind: 'collision' })),
  ];
  if (firm.length > 0 || isHeld(task)) return firm;
  const nearest = heldFrom.findLast(({ against }) => against !== null) ?? heldFrom.at(-1);
  if (!nearest) return [];
  return [{ kind: nearest.against ? 'conflict' : 'full', task: nearest.against, holder: null, reason: nearest.reason }];
}
