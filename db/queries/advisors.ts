import { desc, eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { advisorRuns } from '@/db/schema/advisors';
import type { AdvisorRun } from '@/lib/engine/advisors/run';

export const findAdvisorRun = (db: Db, id: string): AdvisorRun | undefined =>
  db.select().from(advisorRuns).where(eq(advisorRuns.id, id)).get()?.run;

export function putAdvisorRun(db: Db, run: AdvisorRun): void {
  const { id, started, consultation } = run;
  db.insert(advisorRuns)
    .values({ id, started, consultation, run })
    .onConflictDoUpdate({ target: advisorRuns.id, set: { run } })
    .run();
}

/** Newest first. */
export function latestAdvisorRuns(db: Db, limit: number, offset = 0, consultation?: string): AdvisorRun[] {
  return db
    .select()
    .from(advisorRuns)
    .where(consultation === undefined ? undefined : eq(advisorRuns.consultation, consultation))
    .orderBy(desc(advisorRuns.started))
    .limit(limit)
    .offset(offset)
    .all()
    .map(({ run }) => run);
}
