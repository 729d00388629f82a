import { and, desc, eq, gt, inArray, lt, ne, or, type SQL, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { audit } from '@/db/schema/activity';
import { runs, waivers } from '@/db/schema/evidence';
import type { Act } from '@/lib/engine/activity/wording';
import { type Levels, levelsSchema } from '@/lib/engine/gates/plan-schema';
import { isEvidence } from './runs';

export interface ActFilter {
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
export function trailFacets(db: Db): { operations: string[]; people: string[] } {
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

/** The tasks that have been run at such levels. */
export function tasksRunAt(db: Db, isWanted: (levels: Levels) => boolean): string[] {
  // Spelt as in the index runs_levels, which spares reading each run.
  const levels = sql<string>`json_extract(${runs.start}, '$.level', '$.repo_levels')`;
  const used = db
    .selectDistinct({ levels })
    .from(runs)
    .all()
    .map((row) => row.levels);
  const wanted = used.filter((text) => {
    const [level, repo_levels]: unknown[] = JSON.parse(text);
    return isWanted(levelsSchema.parse({ level, repo_levels }));
  });
  const rows = db
    .selectDistinct({ task: runs.task })
    .from(runs)
    .where(and(inArray(levels, wanted), isEvidence))
    .all();
  return rows.map(({ task }) => task);
}

/** Withdrawn ones too. */
export const everyWaiver = (db: Db): (typeof waivers.$inferSelect)[] => db.select().from(waivers).all();
