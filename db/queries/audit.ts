import type { Db } from '@/db/open';
import { audit } from '@/db/schema/activity';

export type AuditEntry = Omit<typeof audit.$inferInsert, 'seq' | 'at'>;

export function appendAudit(db: Db, entry: AuditEntry): void {
  db.insert(audit)
    .values({ ...entry, at: new Date().toISOString() })
    .run();
}
