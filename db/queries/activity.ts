import { and, desc, eq, gt, inArray, lt, max, ne, or, type SQL, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { audit, events } from '@/db/schema/activity';
import type { Act } from '@/lib/engine/activity/wording';

interface ActFilter {
  person?: string | undefined;
  task?: string | undefined;
  operations?: string[] | undefined;
  before?: number | undefined;
}

/** Newest first. `next` is the `before` of the following page. */
export function pageOfActs(db: Db, filter: ActFilter, limit: number): { acts: Act[]; next: number | null } {
  const { person, task, operations, before } = filter;
  const where = and(
    person ? or(eq(audit.actor, person), eq(audit.onBehalfOf, person)) : undefined,
    // Some operations learn their task only by running, so that only their outcome has it.
    task ? inArray(audit.call, db.select({ call: audit.call }).from(audit).where(eq(audit.task, task))) : undefined,
    operations ? inArray(audit.operation, operations) : undefined,
    before ? lt(audit.seq, before) : undefined,
  );
  const found = loadActs(db, where, limit + 1);
  return { acts: found.slice(0, limit), next: found.length > limit ? (found[limit - 1]?.id ?? null) : null };
}

/** Newest first. */
export const actsOn = (db: Db, subject: string): Act[] => loadActs(db, eq(audit.subject, subject));

/** Those whose intent or outcome has `forced: true`. */
export function forcedActs(db: Db): Act[] {
  const forced = sql`json_type(${audit.detail}, '$.forced') = 'true'`;
  return loadActs(db, inArray(audit.call, db.select({ call: audit.call }).from(audit).where(forced)));
}

/** The operations and the people that the trail knows. */
export function auditFacets(db: Db): { operations: string[]; people: string[] } {
  const rows = db
    .selectDistinct({ operation: audit.operation, actor: audit.actor, other: audit.onBehalfOf })
    .from(audit)
    .all();
  const people = rows.flatMap(({ actor, other }) => (other ? [actor, other] : [actor]));
  return { operations: [...new Set(rows.map(({ operation }) => operation))], people: [...new Set(people)].sort() };
}

/** Joins each intent to its outcome. */
function loadActs(db: Db, where: SQL | undefined, limit = Number.MAX_SAFE_INTEGER): Act[] {
  const chosen = and(eq(audit.phase, 'intent'), where);
  const intents = db.select().from(audit).where(chosen).orderBy(desc(audit.seq)).limit(limit).all();
  const first = intents.at(-1)?.seq ?? Number.MAX_SAFE_INTEGER;
  const calls = sql`(select value from json_each(${JSON.stringify(intents.map(({ call }) => call))}))`;
  const ends = db
    .select()
    .from(audit)
    .where(and(gt(audit.seq, first), ne(audit.phase, 'intent'), inArray(audit.call, calls)))
    .all();
  const endOf = new Map(ends.map((end) => [end.call, end]));
  return intents.map(({ seq, call, phase: _, ...intent }) => {
    const end = endOf.get(call);
    const outcome = end && end.phase !== 'intent' ? end.phase : 'unknown';
    return {
      ...intent,
      id: seq,
      task: intent.task ?? end?.task ?? null,
      outcome,
      detail: { ...intent.detail, ...end?.detail },
    };
  });
}

type AuditEntry = Omit<typeof audit.$inferInsert, 'seq' | 'at'>;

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

export type EventRow = typeof events.$inferSelect;

export function emitEvent(db: Db, event: Omit<EventRow, 'seq' | 'at'>): void {
  const statement = 'insert into events (at, kind, subject, task) values (?, ?, ?, ?)';
  db.$client.prepare(statement).run(new Date().toISOString(), event.kind, event.subject, event.task);
}

export function eventsAfter(db: Db, seq: number, limit: number): EventRow[] {
  return db.select().from(events).where(gt(events.seq, seq)).orderBy(events.seq).limit(limit).all();
}

export function lastEventSeq(db: Db): number {
  const row = db
    .select({ seq: max(events.seq) })
    .from(events)
    .get();
  return row?.seq ?? 0;
}
