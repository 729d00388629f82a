import type { Db } from '@/db/open';
import { reportsOfTask } from '@/db/queries/reports';
import { runsOfTask, snapshotsOf } from '@/db/queries/runs';
import { waiversOfTask } from '@/db/queries/waivers';
import type { TaskRecords } from '@/lib/engine/bundle/facts';

/** Read in one transaction, so that a run which is being written is seen as of one moment. */
export function recordsOfTask(db: Db, task: string): TaskRecords {
  return db.$client.transaction(() => {
    const runs = runsOfTask(db, task);
    return {
      task,
      runs,
      snapshots: snapshotsOf(db, runs),
      reports: reportsOfTask(db, task),
      waivers: waiversOfTask(db, task),
    };
  })();
}
