import { eq, type SQL } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { consultations, stageEvents } from '@/db/schema/consultations';
import { type Consultation, consultationSchema } from '@/lib/engine/consultations/consultation';
import { type StageEvent, stageEventSchema } from '@/lib/engine/consultations/stages';

export interface ConsultationRow {
  record: Consultation;
  published: boolean;
}

/** Oldest first: all of them, one task's, or one. */
export function consultationRows(
  db: Db,
  { task, id }: { task?: string | undefined; id?: string } = {},
): ConsultationRow[] {
  const filter: SQL | undefined =
    id !== undefined ? eq(consultations.id, id) : task !== undefined ? eq(consultations.task, task) : undefined;
  const rows = db.select().from(consultations).where(filter).orderBy(consultations.seq).all();
  return rows.map(({ record, published }) => ({ record: consultationSchema.parse(record), published }));
}

export function putConsultation(db: Db, { record, published }: ConsultationRow): void {
  const set = { task: record.task, published, record };
  db.insert(consultations)
    .values({ id: record.id, ...set })
    .onConflictDoUpdate({ target: consultations.id, set })
    .run();
}

/** Oldest first. */
export function stageEventsOf(db: Db, task: string): StageEvent[] {
  return db
    .select()
    .from(stageEvents)
    .where(eq(stageEvents.task, task))
    .orderBy(stageEvents.seq)
    .all()
    .map(({ event }) => stageEventSchema.parse(event));
}

export function tasksWithStageEvents(db: Db): string[] {
  return db
    .selectDistinct({ task: stageEvents.task })
    .from(stageEvents)
    .all()
    .map(({ task }) => task);
}

export function appendStageEvent(db: Db, task: string, event: Omit<StageEvent, 'at'>): void {
  db.insert(stageEvents)
    .values({ task, event: { ...event, at: new Date().toISOString() } })
    .run();
}
