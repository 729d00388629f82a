import type { Db } from '@/db/open';

/** `notes`: what deck holds about any task on a board. `asked`: the stages, work and ends of tasks that have questions or stages. */
export function stampOf(db: Db, subject: 'notes' | 'consultations' | 'asked'): string {
  return (
    db.$client
      .prepare<[string], string>('select cast(stamp as text) from stamps where subject = ?')
      .pluck()
      .get(subject) ?? ''
  );
}

/**
 * Differs after any write to what a task's verdict is made from. Null while a run has no end, because such a run turns
 * from running to interrupted without a write.
 */
export function stampOfTask(db: Db, task: string): string | null {
  const statement = `
    select iif(
      exists (select 1 from runs where task = :task and id not in (select run from run_ends)), null,
      (select ifnull(group_concat(stamp), '') from stamps where subject in (
        select 'repo ' || repo from reports where task = :task
        union values ('task ' || :task), ('consultations'), ('asked'), ('late'))))`;
  return db.$client.prepare<{ task: string }, string | null>(statement).pluck().get({ task }) ?? null;
}
