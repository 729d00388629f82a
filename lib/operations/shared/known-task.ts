import { quote } from 'shlex';
import * as z from 'zod';
import { hasRecordsOf, taskNotes } from '@/db/queries/board';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isTaskInCheckouts } from '@/lib/engine/change/current-task';
import { readPublished } from '@/lib/engine/consultations/published';
import { type Context, withoutTeam } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { callTeam } from '@/lib/operations/team/call';
import { DeckError } from '@/lib/system/errors';
import { suggestName } from '@/lib/system/nearest';
import { fetchTask } from './fetch-board';
import { type Freshness, freshnessInput } from './freshness';
import { claimStateOf, requireOwnSession } from './holders';

/**
 * What is filed under a mistyped id is reported as done, and the real task goes on without it. Where no board is
 * declared any id may begin a task, unless it has to be `begun`.
 */
export async function requireKnownTask(
  context: Context,
  task: string,
  { freshness = 'live', begun = false }: { freshness?: Freshness; begun?: boolean } = {},
): Promise<void> {
  const { knowledge } = context;
  const before = new TaskFinder(knowledge);
  if (before.knownIds().includes(task) || (!before.hasBoard && !begun) || context.taskAtHand === task) return;
  const team = context.team();
  if (team) {
    const input = { task, held: false, freshness };
    const runLocally = (): Promise<Record<string, never>> =>
      requireKnownTask(withoutTeam(context), task, { freshness }).then(() => ({}));
    return void (await callTeam(context, team, { operation: checkTask, given: input, input, runLocally }));
  }
  const db = await context.records();
  if (hasRecordsOf(db, task) || readPublished(knowledge).published.some((each) => each.consultation.task === task))
    return;
  await fetchTask(context, task, freshness);
  const finder = new TaskFinder(knowledge);
  const found = finder.find(task, taskNotes(db, task));
  // A board that cannot be read may have it, and must not keep a person from stopping the work.
  if (found.task || found.unknown.length > 0 || (await isTaskInCheckouts(knowledge, task))) return;
  const ids = finder.knownIds();
  throw new DeckError(
    'not_found',
    `Unknown task "${task}": no board, run, question, branch or commit has it.`,
    `${ids.length > 0 ? `${suggestName(task, ids)} ` : ''}A new task begins on the board, or with a branch of its name.`,
  );
}

export const checkTask = defineOperation({
  name: 'board.check',
  summary: "Refuse a task that nothing knows, or with `held`, one that is not the caller's to choose for",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput, held: z.boolean().default(false), freshness: freshnessInput }),
  output: z.object({}),
  needsTask: ({ task }) => task,
  async run(context, { task: id, held, freshness }) {
    if (!held) return {};
    await fetchTask(context, id, freshness);
    const db = await context.records();
    const { task } = new TaskFinder(context.knowledge).find(id, taskNotes(db, id));
    if (!task) return {};
    const { mine, writable, writes_off } = claimStateOf(context, db, task);
    if (mine) requireOwnSession(context, db, task);
    else if (task.holder !== null)
      throw new DeckError('forbidden', `${task.holder} holds ${id}.`, 'The holder or a lead chooses for a task.');
    // Nobody can hold what nobody can claim.
    else if (writable && !writes_off)
      throw new DeckError('refused', `You do not hold ${id}.`, `Claim it first: "deck board claim ${quote(id)}".`);
    return {};
  },
});
