import type { Db } from '@/db/open';
import { findClaim } from '@/db/queries/tasks';
import { isHeld, isSamePerson, type Task } from '@/lib/engine/board/task';
import { NO_SESSION } from '@/lib/engine/change/naming';
import { claimingSession } from '@/lib/engine/workspace/session';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

/** What tells one of a person's agents from another: its session, else its token. Null for a person in no session. */
export function claimantOf({ env, knowledge, actor, remote, claimant }: Context): string | null {
  // A server's own terminal is no caller's.
  const session = remote || actor.sessionId ? claimant : claimingSession(env, knowledge.session);
  if (session && session !== NO_SESSION) return session;
  if (actor.role !== 'agent') return null;
  return actor.token ? `token ${actor.token.name}` : NO_SESSION;
}

/** The other session of the caller's that holds a task. A person who is in no session is at odds with none. */
export function rivalSession(context: Context, db: Db, task: Task): string | null {
  const [claim, own] = [isHeld(task) ? findClaim(db, task.id) : undefined, claimantOf(context)];
  if (!claim || !isSamePerson(claim.actor, context.actor.name) || claim.session === own) return null;
  // A person claims in a tmux window, and starts an agent there.
  if (claim.session !== NO_SESSION && claim.session === context.knowledge.session) return null;
  return own !== null || context.actor.role === 'agent' ? claim.session : null;
}

export const heldInSession = ({ id, holder }: Task, session: string): DeckError =>
  new DeckError(
    'conflict',
    `${holder ?? 'Somebody'} holds ${id} in another session: ${session}.`,
    `Take another: "deck board next". If that session has ended, a person releases ${id}, and you claim it again.`,
  );

/** An agent leaves alone what another agent of its person holds. The person speaks for both. */
export function requireOwnSession(context: Context, db: Db, task: Task): void {
  const rival = context.actor.role === 'agent' ? rivalSession(context, db, task) : null;
  if (rival) throw heldInSession(task, rival);
}
