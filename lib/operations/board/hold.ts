import * as z from 'zod';
import type { Db } from '@/db/open';
import { claimedAs } from '@/db/queries/tasks';
import { isWritable } from '@/lib/engine/board/reading';
import { allSources } from '@/lib/engine/board/sources';
import { isHeld, isSamePerson, type Task } from '@/lib/engine/board/task';
import type { Context } from '@/lib/operations/context';
import { isDeckError } from '@/lib/system/errors';
import { loginOf, ownsTrackerToken } from './logins';
import { requireBoardWrites } from './writing';

export const holdSchema = z.object({
  held: z.boolean(),
  /** Its source takes writes, and could be read. */
  writable: z.boolean(),
  /** `tracker_writes` refuses any change to it. */
  writes_off: z.boolean(),
  /** Whether the caller holds it. Null when only its tracker can tell, which knows people by other names. */
  mine: z.boolean().nullable(),
  /** It has a holder, and nothing suggests that this is the caller. */
  anothers: z.boolean(),
});
export type Hold = z.infer<typeof holdSchema>;

export function holdOf(context: Context, db: Db, task: Task): Hold {
  const source = context.knowledge.part(allSources).find(({ key }) => key === (task.tracker ?? task.source));
  const mine = isHolder(context, db, task) || (task.tracker && task.holder ? null : false);
  // The token's account may be called anything.
  const mayBeMine = mine ?? ownsTrackerToken(context.actor);
  return {
    held: isHeld(task),
    writable: source !== undefined && isWritable(source) && !task.stale,
    writes_off: context.knowledge.keep(`writes off ${task.id}`, [], () => areWritesOff(context, task.id)),
    mine,
    anothers: task.holder !== null && !mayBeMine,
  };
}

/** By login, else by name, or under the name that the tracker gave to the caller's own claim. */
export function isHolder({ actor }: Context, db: Db, { id, holder, tracker, ext_provider }: Task): boolean {
  if (holder === null) return false;
  // Jira shows a holder by display name, which is no login.
  const login = tracker && ext_provider && ext_provider !== 'jira' ? loginOf(db, actor, ext_provider) : undefined;
  if (isSamePerson(holder, login ?? actor.name)) return true;
  return tracker !== null && claimedAs(db, id, actor.name).includes(holder);
}

/** Whether even a confirmed change to the board would be refused. */
export function areWritesOff(context: Context, task?: string): boolean {
  try {
    requireBoardWrites(context, true, task);
    return false;
  } catch (error) {
    if (!isDeckError(error)) throw error;
    // A broken file is not "off": the button stays, and its answer names the line.
    return error.code === 'refused';
  }
}
