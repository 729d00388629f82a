import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { costs } from '@/db/schema/cost';

type CostRow = typeof costs.$inferSelect;

/** Of one task, or of all. */
export function costRowsOf(db: Db, task?: string): CostRow[] {
  const filter = task === undefined ? undefined : eq(costs.task, task);
  return db.select().from(costs).where(filter).orderBy(costs.task, costs.session).all();
}

export function putCost(db: Db, row: CostRow): void {
  db.insert(costs)
    .values(row)
    .onConflictDoUpdate({ target: [costs.task, costs.session], set: row })
    .run();
}
