import * as z from 'zod';
import type { Db } from '@/db/open';
import { taskNotes } from '@/db/queries/board';
import { recordsStamp } from '@/db/queries/stamps';
import { type Board, boardOf, type TaskNotes } from '@/lib/engine/board/board';
import type { Conflicts } from '@/lib/engine/board/conflicts';
import { TaskFinder } from '@/lib/engine/board/finder';
import type { IsFinished } from '@/lib/engine/board/groups';
import { readSource, sourceStatusOf, sourceStatusSchema } from '@/lib/engine/board/read-source';
import { activeSources } from '@/lib/engine/board/sources';
import { isDone, isHeld, type Task } from '@/lib/engine/board/task';
import type { Knowledge } from '@/lib/engine/knowledge';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { suggestName } from '@/lib/system/nearest';
import { formatProblem } from '@/lib/system/problems';
import { boardConflicts } from './board-conflicts';
import { fetchBoard, fetchTask } from './fetch-board';
import type { Freshness } from './freshness';

/** Goes with every answer about the whole board, so that none can hide that it is incomplete. */
export const boardHealthSchema = z.object({
  /** `refreshing`: a newer answer is on its way. */
  sources: z.array(sourceStatusSchema.extend({ refreshing: z.boolean() })),
  /** Some source's tasks are missing, in whole or in part. */
  partial: z.boolean(),
  problems: z.array(z.string()),
});

export interface CurrentBoard extends Board {
  /** Of `all`. */
  held: Task[];
  conflicts: Conflicts;
  isFinished: IsFinished;
  health: z.infer<typeof boardHealthSchema>;
}

/** The board after a fetch; with no `freshness`, as the files and the cache have it now. */
export async function currentBoard(context: Context, freshness?: Freshness): Promise<CurrentBoard> {
  const { knowledge } = context;
  requireDescriptor(knowledge.workspace);
  const refreshing = freshness ? await fetchBoard(context, freshness) : [];
  const db = await context.records();
  const { board, notes, listed, held } = cachedBoard(db, knowledge);
  let conflicts: Conflicts | undefined;
  let finder: TaskFinder | undefined;
  const sources = board.sourceResults.map((result) => ({
    ...sourceStatusOf(result),
    refreshing: refreshing.includes(result.source.key),
  }));
  return {
    ...board,
    held,
    // A plain list needs no toggle, so it reads no pack.
    get conflicts() {
      conflicts ??= boardConflicts(db, knowledge, held);
      return conflicts;
    },
    isFinished(id) {
      if (!listed.has(id)) finder ??= new TaskFinder(knowledge);
      const task = listed.get(id) ?? finder?.find(id, notes).task;
      return task ? isDone(task) : undefined;
    },
    health: {
      sources,
      partial: sources.some(({ state, count }) => state === 'partial' || count === null),
      problems: board.problems.map(formatProblem),
    },
  };
}

/** A tracker's reading is new at each call, so only a board of files is ever found in the cache. */
function cachedBoard(
  db: Db,
  knowledge: Knowledge,
): { board: Board; notes: TaskNotes; listed: Map<string, Task>; held: Task[] } {
  const results = knowledge.part(activeSources).map((source) => readSource(knowledge, source));
  const scope = knowledge.workspace.activeScope;
  const key = [db, recordsStamp(db), JSON.stringify([scope?.repos, scope?.entry]), ...results];
  return cached(`tasks in scope ${scope?.name}`, key, () => {
    const notes = taskNotes(db);
    const board = boardOf(knowledge, notes, results);
    return { board, notes, held: board.all.filter(isHeld), listed: new Map(board.all.map((task) => [task.id, task])) };
  });
}

/** One task, from whichever board has it. "Unknown" is said only when every source that might have it was read. */
export async function requireTask(context: Context, id: string, freshness?: Freshness): Promise<Task> {
  requireDescriptor(context.knowledge.workspace);
  if (freshness) await fetchTask(context, id, freshness);
  const finder = new TaskFinder(context.knowledge);
  const { task, unknown, declared } = finder.find(id, taskNotes(await context.records(), id));
  const problem = unknown[0]?.problem;
  if (problem)
    throw new DeckError(
      'unavailable',
      `The state of ${id} is unknown. ${problem.message}`,
      problem.next,
      problem.source,
    );
  if (task) return task;
  const next = declared ? suggestName(id, finder.knownIds()) : HOW_TO_DECLARE;
  throw new DeckError('not_found', `No board has the task "${id}".`, next);
}

export const HOW_TO_DECLARE = 'Declare one in the descriptor, such as "backlog: [{ type: tasks, file: board.yaml }]".';
