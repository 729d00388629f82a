import { eq, sql } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { frozenBundles } from '@/db/schema/board';
import { ranTasks } from '@/db/schema/stamps';
import { prepared } from '@/db/statements';

export type FrozenRow = typeof frozenBundles.$inferSelect;

export function findFrozen(db: Db, task: string): FrozenRow | undefined {
  return frozenRow(db).get({ task });
}

const frozenRow = prepared((db) =>
  db
    .select()
    .from(frozenBundles)
    .where(eq(frozenBundles.task, sql.placeholder('task')))
    .prepare(),
);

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
  return new Map(
    db
      .select()
      .from(ranTasks)
      .all()
      .map(({ task, frozen }) => [task, frozen]),
  );
}

/** One task's entry in `freezeStates`. */
export function freezeStateOf(db: Db, task: string): FrozenRow['cause'] | null | undefined {
  return ranTask(db).get({ task })?.frozen;
}

const ranTask = prepared((db) =>
  db
    .select()
    .from(ranTasks)
    .where(eq(ranTasks.task, sql.placeholder('task')))
    .prepare(),
);

/** The tasks with a run that are frozen for a cause, or with null, in flight. */
export function tasksFrozenAs(db: Db, cause: FrozenRow['cause'] | null): string[] {
  const statement = 'select task from ran_tasks where frozen is ?';
  return db.$client.prepare<[string | null], string>(statement).pluck().all(cause);
}

/** The spelling under which a task has runs, questions or a stage, if it has any. */
export function spellingOfTask(db: Db, task: string): string | undefined {
  if (ranTask(db).get({ task })) return task;
  const statement = `
    select task from ran_tasks where task = :task collate nocase
    union all select task from consultations where task = :task collate nocase
    union all select task from stage_events where task = :task collate nocase`;
  return db.$client.prepare<{ task: string }, string>(statement).pluck().get({ task });
}
