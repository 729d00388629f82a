import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import type { BackgroundState, DatabaseState } from '@/lib/engine/doctor/area';
import { databaseFile } from '@/lib/engine/workspace/records-dir';
import { type DeckError, errnoOf, messageOf } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { lossOfRecords, recordsLost, recoveryAdvice } from './database-file';
import { readMigrations } from './migrate';
import type { Db } from './open';
import { allJobs } from './queries/jobs';
import { allChannels, latestDeliveries } from './queries/notifications';

/** Looks at the database without creating, migrating or changing it. Null when there is none. */
export function inspectDatabase(stateDir: string, mostBytes = Number.POSITIVE_INFINITY): DatabaseState | null {
  const [file, latest] = [databaseFile(stateDir), readMigrations().length];
  const lost = ({ message, next }: DeckError): DatabaseState => ({
    file,
    latest,
    version: 0,
    checked: true,
    damage: { message, next },
  });
  const loss = lossOfRecords(stateDir);
  if (loss) return lost(loss);
  if (!isFile(file)) return null;
  const damaged = (how: string): DatabaseState['damage'] => ({
    message: `The database is damaged: ${how.replace(/\s+/g, ' ')}.`,
    next: recoveryAdvice(stateDir),
  });
  const client = openUntouched(file);
  try {
    const checked = statSync(file).size <= mostBytes;
    const verdict = checked ? String(client.pragma('integrity_check(1)', { simple: true })) : 'ok';
    const version = Number(client.pragma('user_version', { simple: true }));
    if (version === 0) return lost(recordsLost(stateDir, 'empty'));
    return { file, latest, version, checked, damage: verdict === 'ok' ? null : damaged(verdict) };
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? '')) throw error;
    return { file, latest, version: 0, checked: true, damage: damaged(messageOf(error)) };
  } finally {
    client.close();
  }
}

/** Reads with the same care. A database from before `table` existed has `none`. */
export function inspectRecords<T>(stateDir: string, table: string, none: T, read: (db: Db) => T): T | 'unreadable' {
  if (lossOfRecords(stateDir)) return 'unreadable';
  const file = databaseFile(stateDir);
  if (!isFile(file)) return none;
  const client = openUntouched(file);
  try {
    return client.prepare('select 1 from sqlite_master where name = ?').get(table) ? read(drizzle(client)) : none;
  } catch (error) {
    if (!errnoOf(error)?.startsWith('SQLITE_')) throw error;
    return 'unreadable';
  } finally {
    client.close();
  }
}

export function inspectBackground(stateDir: string): BackgroundState | 'unreadable' {
  return inspectRecords<BackgroundState>(stateDir, 'channels', { channels: [], jobs: [] }, (db) => {
    const channels = allChannels(db).map(({ name, url, paused }) => {
      const tried = latestDeliveries(db, { channel: name }, LIMITS.deliveriesKept).flatMap(({ attempts }) => attempts);
      const last = tried.sort((a, b) => a.at.localeCompare(b.at)).at(-1);
      return { name, origin: new URL(url).origin, paused, lastError: last?.error ?? null };
    });
    return { channels, jobs: allJobs(db) };
  });
}

/** A read-only connection leaves behind the -wal and -shm files that it makes; any other would fold in a waiting log. */
const openUntouched = (file: string): Sqlite.Database =>
  new Sqlite(file, { fileMustExist: true, readonly: isFile(`${file}-wal`) });
