import { and, eq, isNull } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { waivers } from '@/db/schema/evidence';
import type { Waiver } from '@/lib/engine/evidence/records';

/** Those not withdrawn, oldest first. Whether one still applies is for the bundle to say. */
export function waiversOfTask(db: Db, task: string): Waiver[] {
  return db
    .select()
    .from(waivers)
    .where(and(eq(waivers.task, task), isNull(waivers.withdrawnAt)))
    .orderBy(waivers.id)
    .all();
}

export function addWaiver(db: Db, waiver: Omit<Waiver, 'id' | 'at'>): Waiver {
  return db
    .insert(waivers)
    .values({ ...waiver, at: new Date().toISOString() })
    .returning()
    .get();
}

export function withdrawWaivers(db: Db, task: string, blocker: string): number {
  const filter = and(eq(waivers.task, task), eq(waivers.blocker, blocker), isNull(waivers.withdrawnAt));
  return db.update(waivers).set({ withdrawnAt: new Date().toISOString() }).where(filter).run().changes;
}
