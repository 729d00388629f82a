import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { frozenBundles } from '@/db/schema/board';
import { runs } from '@/db/schema/evidence';
import { isEvidence } from './runs';

export type FrozenRow = typeof frozenBundles.$inferSelect;

export function findFrozen(db: Db, task: string): FrozenRow | undefined {
  return db.select().from(frozenBundles).where(eq(frozenBundles.task, task)).get();
}

export function putFrozen(db: Db, row: FrozenRow): void {
  db.insert(frozenBundles).values(row).onConflictDoUpdate({ target: frozenBundles.task, set: row }).run();
}

export function setFrozenActive(db: Db, task: string, active: boolean): void {
  db.update(frozenBundles).set({ active }).where(eq(frozenBundles.task, task)).run();
}

export function removeFrozen(db: Db, task: string): void {
  db.delete(frozenBundles).where(eq(frozenBundles.task, task)).run();
}

/** Each task that has a run, and why its bundle is frozen, if it is. */
export function freezeStates(db: Db): Map<string, FrozenRow['cause'] | null> {
  const rows = db
    .selectDistinct({ task: runs.task, cause: frozenBundles.cause, active: frozenBundles.active })
    .from(runs)
    .leftJoin(frozenBundles, eq(frozenBundles.task, runs.task))
    .where(isEvidence)
    .all();
  return new Map(rows.map(({ task, cause, active }) => [task, active ? cause : null]));
}
