import { and, desc, eq, inArray, lt, max, type SQL, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { audit } from '@/db/schema/activity';
import { leadChoices } from '@/db/schema/toggles';
import type { LeadChoice } from '@/lib/engine/toggles/resolve';

export type ChoiceRow = typeof audit.$inferSelect;

const part = (name: string): SQL => sql`json_extract(${audit.detail}, ${`$.${name}`})`;

/** A write that left its entry as it was is no change, and nor is one that was only proposed. */
const isChange = and(
  inArray(audit.operation, ['toggles.set', 'toggles.unset']),
  eq(audit.phase, 'done'),
  sql`${part('before')} <> ${part('after')}`,
  sql`${part('proposed')} is null`,
);

interface Filter {
  id?: string | undefined;
  change?: number | undefined;
  before?: number | undefined;
}

/** The changes to choices, newest first. */
export function choiceChanges(db: Db, { id, change, before }: Filter, limit: number): ChoiceRow[] {
  const filters = [
    id === undefined ? undefined : eq(audit.subject, id),
    change === undefined ? undefined : eq(audit.seq, change),
    before === undefined ? undefined : lt(audit.seq, before),
  ];
  return db
    .select()
    .from(audit)
    .where(and(isChange, ...filters))
    .orderBy(desc(audit.seq))
    .limit(limit)
    .all();
}

/** The last change to each entry. */
export function lastChoiceChanges(db: Db): ChoiceRow[] {
  const last = db
    .select({ seq: max(audit.seq) })
    .from(audit)
    .where(isChange)
    .groupBy(audit.subject, part('at'), part('team'), part('task'));
  return db.select().from(audit).where(inArray(audit.seq, last)).all();
}

const LEAD_CHOICE = {
  id: leadChoices.id,
  value: leadChoices.value,
  reason: leadChoices.reason,
  actor: leadChoices.actor,
};

export function leadChoicesOf(db: Db, task: string): LeadChoice[] {
  return db.select(LEAD_CHOICE).from(leadChoices).where(eq(leadChoices.task, task)).orderBy(leadChoices.id).all();
}

export function tasksWithLeadChoices(db: Db): string[] {
  return db
    .selectDistinct({ task: leadChoices.task })
    .from(leadChoices)
    .all()
    .map(({ task }) => task);
}

export function putLeadChoice(db: Db, task: string, choice: LeadChoice): void {
  const row = { ...choice, task, at: new Date().toISOString() };
  db.insert(leadChoices)
    .values(row)
    .onConflictDoUpdate({ target: [leadChoices.task, leadChoices.id], set: row })
    .run();
}

export function removeLeadChoice(db: Db, task: string, id: string): LeadChoice | undefined {
  return db
    .delete(leadChoices)
    .where(and(eq(leadChoices.task, task), eq(leadChoices.id, id)))
    .returning(LEAD_CHOICE)
    .get();
}
