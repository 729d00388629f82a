import { rm, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Db, inTransaction } from '@/db/open';
import { findRemovedLog, noteRemovedLog } from '@/db/queries/hosting';
import { findRunOwner } from '@/db/queries/runs';
import { oldTestReports, removeTestReport } from '@/db/queries/test-reports';
import { keptDaysOf } from '@/lib/engine/hosting/settings';
import { logsDir } from '@/lib/engine/runs/logs/file';
import { inDays } from '@/lib/operations/accounts/lifetime';
import { auditIn } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';
import { namesIn } from '@/lib/system/files';
import { plural } from '@/lib/system/words';

/** Removes the logs that were last written too long ago, and such test reports. It goes by this machine's clock, never by a run's. */
export async function removeOldLogs(context: Context): Promise<void> {
  const keptDays = keptDaysOf(context.env.vars);
  if (keptDays === null) return;
  const db = await context.records();
  const dir = logsDir(context.knowledge.location.stateDir);
  const oldest = Date.parse(inDays(-keptDays));
  let [removed, finish]: [number, ReturnType<typeof auditIn> | undefined] = [0, undefined];
  for (const run of namesIn(dir)) {
    if (context.signal?.aborted) break;
    const old: string[] = [];
    const names = namesIn(path.join(dir, run));
    for (const name of names.filter((each) => each.endsWith('.log'))) {
      const written = await stat(path.join(dir, run, name)).catch(() => null);
      if (written && written.mtimeMs < oldest) old.push(`${run}/${name}`);
    }
    if (old.length === 0 || !findRunOwner(db, run)) continue;
    finish ??= auditIn(db, context, 'state.remove_logs', { subject: plural(keptDays, 'day') });
    // Noted first: a log that is gone with no note would be taken for lost.
    inTransaction(db, () => {
      for (const file of old) noteRemovedLog(db, { file, at: new Date().toISOString(), keptDays });
    });
    for (const file of old) await rm(path.join(dir, file), { force: true });
    // Another server may have been quicker, or a late log have arrived.
    if (old.length === names.length) await rmdir(path.join(dir, run)).catch(() => {});
    removed += old.length;
  }
  const before = new Date(oldest).toISOString();
  const reports = context.signal?.aborted ? [] : oldTestReports(db, before);
  if (reports.length > 0) finish ??= auditIn(db, context, 'state.remove_logs', { subject: plural(keptDays, 'day') });
  for (const id of reports) {
    removeTestReport(db, id, before);
    // A server goes on answering meanwhile.
    await setImmediate();
  }
  const also = reports.length > 0 ? ` and ${plural(reports.length, 'test report')}` : '';
  finish?.('done', { logs: `${plural(removed, 'log')}${also}` });
}

/** Why a check's log is gone, if retention is why. */
export function removedLogError(db: Db, stateDir: string, file: string, check: string): DeckError | null {
  const removed = findRemovedLog(db, path.relative(logsDir(stateDir), file));
  if (!removed) return null;
  const why = `the server was set to keep logs for ${plural(removed.keptDays, 'day')}`;
  const next = 'The result still stands. Run the gate again for a new log. An admin sets the time with "--keep-logs".';
  return new DeckError('not_found', `The log of ${check} was removed on ${removed.at.slice(0, 10)}: ${why}.`, next);
}
