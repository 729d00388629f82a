import { and, eq, inArray, isNotNull, isNull, or } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { waivers } from '@/db/schema/evidence';
import type { Waiver } from '@/lib/engine/runs/records';
import type { WaiverUpdates } from '@/lib/engine/verdict/compute';

/** The task's own that have not ended, and every acceptance of an edit of the policy. Oldest first. */
export function waiversOfTask(db: Db, task: string): Waiver[] {
  const concerns = or(eq(waivers.task, task), isNotNull(waivers.edits));
  return db
    .select()
    .from(waivers)
    .where(and(concerns, isNull(waivers.withdrawnAt), isNull(waivers.endedAt)))
    .orderBy(waivers.id)
    .all();
}

export function updateWaivers(db: Db, { ended, tied }: WaiverUpdates): void {
  if (ended.length > 0)
    db.update(waivers).set({ endedAt: new Date().toISOString() }).where(inArray(waivers.id, ended)).run();
  for (const { id, inputs } of tied) db.update(waivers).set({ inputs }).where(eq(waivers.id, id)).run();
}

export function addWaiver(db: Db, waiver: Omit<Waiver, 'id' | 'at'>): Waiver {
  return db
    .insert(waivers)
    .values({ ...waiver, at: new Date().toISOString() })
    .returning()
    .get();
}

/** The task's own for a blocker, and the one that is in force for it, which may be another task's acceptance. */
export function withdrawWaivers(db: Db, task: string, blocker: string, inForce = -1): number {
  const own = and(eq(waivers.task, task), eq(waivers.blocker, blocker));
  const filter = and(or(own, eq(waivers.id, inForce)), isNull(waivers.withdrawnAt));
  return db.update(waivers).set({ withdrawnAt: new Date().toISOString() }).where(filter).run().changes;
}
