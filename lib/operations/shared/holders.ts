import * as z from 'zod';
import type { Db } from '@/db/open';
import { claimedAs, findClaim } from '@/db/queries/board';
import { isWritable } from '@/lib/engine/board/read-source';
import { allSources } from '@/lib/engine/board/sources';
import { isHeld, isSamePerson, type Task } from '@/lib/engine/board/task';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { claimingSession } from '@/lib/engine/workspace/session';
import type { Context } from '@/lib/operations/context';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { loginOf, ownsTrackerToken, requireBoardWrites } from './board-writes';

export const claimStateSchema = z.object({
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
type ClaimState = z.infer<typeof claimStateSchema>;

export function claimStateOf(context: Context, db: Db, task: Task): ClaimState {
  const source = context.knowledge.part(allSources).find(({ key }) => key === (task.tracker ?? task.source));
  const mine = isHolder(context, db, task) || (task.tracker && task.holder ? null : false);
  // The token's account may be called anything.
  const mayBeMine = mine ?? ownsTrackerToken(context.actor);
  return {
    held: isHeld(task),
    writable: source !== undefined && isWritable(source) && !task.stale,
    writes_off: areWritesOff(context, task.id),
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

/** What tells one of a person's agents from another: its session, else its token. Null for a person in no session. */
export function claimantOf({ env, knowledge, actor, remote, claimant }: Context): string | null {
  // A server's own terminal is no caller's.
  const session = remote || actor.sessionId ? claimant : claimingSession(env, knowledge.session);
  if (session && session !== NO_SESSION) return session;
  if (actor.role !== 'agent') return null;
  return actor.token ? `token ${actor.token.name}` : NO_SESSION;
}

/** The other session of the caller's that holds a task. A person who is in no session is at odds with none. */
export function otherHoldingSession(context: Context, db: Db, task: Task): string | null {
  const [claim, own] = [isHeld(task) ? findClaim(db, task.id) : undefined, claimantOf(context)];
  if (!claim || !isSamePerson(claim.actor, context.actor.name) || claim.session === own) return null;
  // A person claims in a tmux window, and starts an agent there.
  if (claim.session !== NO_SESSION && claim.session === context.knowledge.session) return null;
  return own !== null || context.actor.role === 'agent' ? claim.session : null;
}

export const heldInSessionError = ({ id, holder }: Task, session: string): DeckError =>
  new DeckError(
    'conflict',
    `${holder ?? 'Somebody'} holds ${id} in another session: ${session}.`,
    `Take another: "deck board next". If that session has ended, a person releases ${id}, and you claim it again.`,
  );

/** An agent leaves alone what another agent of its person holds. The person speaks for both. */
export function requireOwnSession(context: Context, db: Db, task: Task): void {
  const rival = context.actor.role === 'agent' ? otherHoldingSession(context, db, task) : null;
  if (rival) throw heldInSessionError(task, rival);
}
