import type { Db } from '@/db/open';

/**
 * Differs after any process writes to `acceptances`, `task_repos`, `task_waits`, `consultations` or `stage_events`.
 * For the key of a cached value that reads no other table.
 */
export const recordsStamp = (db: Db): unknown =>
  db.$client.prepare("select cast(stamp as text) from stamps where subject = 'records'").pluck().get();
