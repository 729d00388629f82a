import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { LIMITS } from '@/lib/system/limits';
import { migrate } from './migrate';
import { recordsLost, withDatabaseFile } from './prepare';
import { reuseStatements } from './statements';

export type Db = BetterSQLite3Database & { $client: Sqlite.Database };

// On globalThis because Next loads this module once for each of its bundles.
const shared = globalThis as { deckDatabases?: Map<string, { db: Db; inode: number }> };

/** The records of one state folder, migrated and kept open for the life of the process. */
export function openDatabase(stateDir: string): Db {
  shared.deckDatabases ??= new Map();
  const open = shared.deckDatabases.get(stateDir);
  const stats = open && statSync(open.db.$client.name, { throwIfNoEntry: false });
  if (open?.db.$client.open && stats?.ino === open.inode && stats.size > 0) return open.db;

  const client = withDatabaseFile(stateDir, (file) => connect(stateDir, file));
  const db = drizzle(client);
  shared.deckDatabases.set(stateDir, { db, inode: statSync(client.name).ino });
  return db;
}

function connect(stateDir: string, file: string): Sqlite.Database {
  const client = new Sqlite(file, { fileMustExist: true, timeout: LIMITS.databaseLockSeconds * 1000 });
  try {
    if (client.pragma('user_version', { simple: true }) === 0) throw recordsLost(stateDir, 'empty');
    migrate(client);
    client.pragma('foreign_keys = ON');
  } catch (error) {
    client.close();
    throw error;
  }
  reuseStatements(client);
  return client;
}

/** Takes the write lock first, so that what `work` reads cannot change under it. */
export function inTransaction<T>(db: Db, work: () => T): T {
  return db.$client.transaction(work).immediate();
}
