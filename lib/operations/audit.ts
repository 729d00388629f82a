import { randomUUID } from 'node:crypto';
import { type Db, inTransaction } from '@/db/open';
import { appendAudit, emitEvent } from '@/db/queries/activity';
import { isDeckError } from '@/lib/system/errors';
import type { Context } from './context';
import type { AuditNote } from './operation';

export type Finish = (phase: 'done' | 'failed', detail: Record<string, unknown>) => void;

/** Records the intent now and the outcome later, so that a crash between the two leaves a trace. */
export async function startAudit(context: Context, operation: string, note: AuditNote): Promise<Finish> {
  return auditIn(await context.records(), context, operation, note);
}

export function auditIn(db: Db, context: Pick<Context, 'actor'>, operation: string, note: AuditNote): Finish {
  const entry = {
    call: randomUUID(),
    operation,
    actor: context.actor.name,
    role: context.actor.isAgent ? 'agent' : context.actor.role,
    token: context.actor.token?.name ?? null,
    onBehalfOf: note.onBehalfOf ?? null,
    task: note.task ?? null,
    subject: note.subject,
  };
  appendAudit(db, { ...entry, phase: 'intent', detail: note.detail ?? {} });
  return (phase, detail) =>
    inTransaction(db, () => {
      // Some operations learn their task only by running.
      const task = entry.task ?? (typeof detail.task === 'string' ? detail.task : null);
      appendAudit(db, { ...entry, task, phase, detail: { ...note.detail, ...detail } });
      if (phase === 'done') emitEvent(db, { kind: operation, subject: entry.subject, task });
    });
}

/** These commands also run where no workspace loads. There are no records to write to then. */
export function auditIfInWorkspace(subject: string, changesIt: () => boolean): AuditNote | null {
  try {
    return changesIt() ? { subject } : null;
  } catch (error) {
    if (isDeckError(error)) return null;
    throw error;
  }
}
