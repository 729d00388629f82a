import { eq, lt } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { approvedLogins } from '@/db/schema/team';

type Approval = typeof approvedLogins.$inferSelect;

function dropExpired(db: Db): void {
  db.delete(approvedLogins).where(lt(approvedLogins.expiresAt, new Date().toISOString())).run();
}

/** The first approval stands, so that nobody can slip their own account under another's terminal. */
export function saveApproval(db: Db, approval: Approval): boolean {
  dropExpired(db);
  return db.insert(approvedLogins).values(approval).onConflictDoNothing().run().changes > 0;
}

/** It can be taken once. */
export function takeApproval(db: Db, hash: string): Approval | undefined {
  const isThere = db.select().from(approvedLogins).where(eq(approvedLogins.hash, hash)).get();
  if (!isThere) return undefined;
  dropExpired(db);
  return db.delete(approvedLogins).where(eq(approvedLogins.hash, hash)).returning().get();
}
