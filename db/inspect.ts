import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import type { DatabaseState } from '@/lib/engine/doctor/area';
import { errnoOf, messageOf } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';

/** Looks at the database without creating, migrating or changing it. Null when there is none. */
export function inspectDatabase(stateDir: string): DatabaseState | null {
  const file = path.join(stateDir, 'deck.db');
  if (!isFile(file)) return null;
  const latest = readMigrationFiles({ migrationsFolder: packagePath('db', 'migrations') }).length;
  // A read-only connection leaves behind the -wal and -shm files that it makes; any other would fold in a waiting log.
  const client = new Sqlite(file, { fileMustExist: true, readonly: isFile(`${file}-wal`) });
  try {
    const verdict = String(client.pragma('integrity_check(1)', { simple: true }));
    const version = Number(client.pragma('user_version', { simple: true }));
    return { file, latest, version, damage: verdict === 'ok' ? null : verdict.replace(/\s+/g, ' ') };
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? '')) throw error;
    return { file, latest, version: 0, damage: messageOf(error) };
  } finally {
    client.close();
  }
}
