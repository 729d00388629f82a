import type { Db } from '@/db/open';
import type { audit } from '@/db/schema/activity';

export type AuditEntry = Omit<typeof audit.$inferInsert, 'seq' | 'at'>;

export function appendAudit(db: Db, entry: AuditEntry): void {
  const { call, operation, phase, actor, role, token, onBehalfOf, task, subject, detail } = entry;
  // As SQL, since a server writes two for each run that it is sent.
  db.$client
    .prepare(`insert into audit (at, call, operation, phase, actor, role, token, on_behalf_of, task, subject, detail)
      values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
    .run(
      new Date().toISOString(),
      call,
      operation,
      phase,
      actor,
      role,
      token,
      onBehalfOf,
      task,
      subject,
      JSON.stringify(detail),
    );
}
