import type { Db } from '@/db/open';
import { taskNotes } from '@/db/queries/board';
import { stageEventsOf } from '@/db/queries/consultations';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isSamePerson } from '@/lib/engine/board/task';
import type { ConsultationReply, ConsultationView } from '@/lib/engine/consultations/consultation';
import { type PriorDecision, undoneByReply } from '@/lib/engine/consultations/prior-decisions';
import { routeEventOf, type StageEvent } from '@/lib/engine/consultations/stages';
import { findPerson } from '@/lib/operations/accounts/person';
import type { Context } from '@/lib/operations/context';
import { MAY } from '@/lib/operations/roles';
import { isLead } from '@/lib/operations/shared/board-writes';
import { isHolder } from '@/lib/operations/shared/holders';
import { DeckError } from '@/lib/system/errors';

interface Answerable {
  task: string | null;
  owner?: string | null;
  deferred_to?: string | null;
}

/**
 * A lead answers anything. A member answers what names them, and what names nobody else on a task that they hold, or
 * that was made of the question.
 */
export async function mayAnswer(context: Context, { task, owner, deferred_to }: Answerable): Promise<boolean> {
  const { actor, knowledge } = context;
  if (isLead(context)) return true;
  if (actor.role !== 'member') return false;
  if (owner) return isSamePerson(owner, actor.name);
  const db = await context.records();
  return [task, deferred_to].some((id) => {
    const onBoard = id && new TaskFinder(knowledge).find(id, taskNotes(db, id)).task;
    return onBoard && isHolder(context, db, onBoard);
  });
}

export async function requireMayAnswer(context: Context, matter: Answerable): Promise<void> {
  if (await mayAnswer(context, matter)) return;
  const whose = matter.owner ?? (matter.task ? `the holder of ${matter.task}` : null);
  throw new DeckError('forbidden', `This is for ${whose ? `${whose} or ` : ''}a lead to say.`, 'Send them the link.');
}

/** Why the caller may not undo these: one of them is a lead's. Null when they may. */
export function refusalToUndo(context: Context, db: Db, decisions: readonly PriorDecision[]): string | null {
  if (isLead(context)) return null;
  // Format 1 stored no role, and nor does an answer that was typed into a file.
  const isLeads = ({ by, role }: PriorDecision): boolean =>
    role ? role === 'lead' : MAY.decide.some((lead) => lead === findPerson(db, by)?.role);
  const decision = decisions.find(isLeads);
  return decision ? `${decision.by} ${decision.did}, and only a lead undoes what a lead decided.` : null;
}

export function requireMayUndo(context: Context, db: Db, decisions: readonly PriorDecision[]): void {
  const refusal = refusalToUndo(context, db, decisions);
  if (refusal) throw new DeckError('forbidden', refusal, 'Ask a lead, and say why.');
}

export const decisionsUndoneBy = (db: Db, entry: ConsultationView, kind: ConsultationReply['kind']): PriorDecision[] =>
  undoneByReply(entry, kind, entry.task === null ? [] : stageEventsOf(db, entry.task));

/** The route that somebody chose, unless an approval has ended it. */
export function routeDecisions(events: readonly StageEvent[]): PriorDecision[] {
  const last = routeEventOf(events);
  return last && last.kind !== 'approve' ? [{ ...last, did: `chose the route ${last.kind}` }] : [];
}
