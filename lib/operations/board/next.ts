import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { isWritable } from '@/lib/engine/board/read-source';
import { sharedSchema, sharedWithHeld } from '@/lib/engine/board/sharing';
import { isDone, isHeld, OPEN, type Task, taskSchema } from '@/lib/engine/board/task';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { boardHealthSchema, type CurrentBoard, currentBoard } from '@/lib/operations/shared/board';
import { personInput, withBoardLock, writeFlags } from '@/lib/operations/shared/board-writes';
import { fetchBoard } from '@/lib/operations/shared/fetch-board';
import { freshnessInput } from '@/lib/operations/shared/freshness';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { claim, claimedSchema } from './claim';

const PASSED_OVER_LISTED = 10;

const nextSchema = boardHealthSchema.extend({
  task: taskSchema.nullable(),
  /** With held tasks. */
  shared: z.array(sharedSchema),
  /** The first unfinished tasks before it, and why each is not free. */
  passed_over: z.array(z.object({ id: z.string(), reason: z.string() })),
});

export const nextTask = defineOperation({
  name: 'board.next',
  summary: 'The first free task that collides with nothing held',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ freshness: freshnessInput }),
  output: nextSchema,
  api: { route: 'GET /board/next', about: 'As `deck board next`.', query: ['freshness'] },
  run: async (context, { freshness }) => firstFree(await currentBoard(context, freshness), false),
});

export const claimNext = defineOperation({
  name: 'board.claim_next',
  summary: 'Take the first free task that collides with nothing held',
  roles: MAY.work,
  action: 'claim a task',
  runs: 'records',
  input: z.object({ who: personInput.optional(), yes: writeFlags.yes }),
  output: claimedSchema,
  api: { route: 'POST /board/next', about: 'As `deck board next --claim`.', body: ['who', 'yes'] },
  audit: {
    intent: ({ who }) => ({ subject: 'the next free task', onBehalfOf: who }),
    outcome: ({ task }) => ({ task: task.id, holder: task.holder, repos: task.repos }),
  },
  wording: {
    verb: ['claim', 'claimed'],
    object: (act) => `${clause('', act.task, ', ')}${act.subject}`,
    about: 'task',
  },
  async run(context, request) {
    await fetchBoard(context, 'live');
    // Choosing and taking are one step, or two callers could take tasks that collide with each other.
    return withBoardLock(context, async () => {
      const lost = new Set<string>();
      for (;;) {
        const board = await currentBoard(context);
        const unsure = board.health.sources.find(({ state }) => state !== 'read' && state !== 'partial')?.problem;
        if (unsure)
          throw new DeckError(
            'unavailable',
            `What is held cannot be told. ${unsure.message}`,
            `${unsure.next} Or claim a task by its id.`,
            unsure.source,
          );
        const { task, passed_over } = firstFree(board, true);
        const [first] = passed_over;
        if (!task || lost.has(task.id)) {
          throw new DeckError(
            'conflict',
            `No task is free${first ? `: ${first.id} is not, because ${first.reason}` : ''}.`,
            '"deck board plan" shows what waits for what.',
          );
        }
        try {
          return await claim(context, { ...request, id: task.id, repos: [], force: false, freshness: 'live' });
        } catch (error) {
          // Somebody elsewhere was quicker. The next reading shows it.
          if (!isDeckError(error) || error.code !== 'conflict') throw error;
          lost.add(task.id);
        }
      }
    });
  },
});

export function firstFree(board: CurrentBoard, toClaim: boolean): z.input<typeof nextSchema> {
  const writable = new Set(
    board.sourceResults.filter(({ source }) => isWritable(source)).map(({ source }) => source.key),
  );
  const whyNot = (task: Task): string | null => {
    if (isHeld(task)) return `${task.holder ?? 'somebody'} holds it`;
    if (task.status !== OPEN) return `its status is ${task.status}`;
    if (toClaim && !writable.has(task.tracker ?? task.source)) return 'its board cannot be written to';
    const awaited = task.depends_on.filter((id) => !board.isFinished(id));
    if (awaited.length > 0) return `it waits for ${listOf(awaited)}`;
    const [collision] = board.conflicts.collisionsOf(task, board.held);
    return collision
      ? `it collides with ${collision.task}, which ${collision.holder ?? 'somebody'} holds: ${collision.reason}`
      : null;
  };
  const passedOver: { id: string; reason: string }[] = [];
  const task = board.tasks
    .filter((each) => !isDone(each))
    .find((each) => {
      const reason = whyNot(each);
      if (reason) passedOver.push({ id: each.id, reason });
      return !reason;
    });
  const shared = task ? sharedWithHeld(task, board.held, board.conflicts) : [];
  return { task: task ?? null, shared, passed_over: passedOver.slice(0, PASSED_OVER_LISTED), ...board.health };
}
