import { mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { LIMITS } from '@/lib/system/limits';
import { packagePath } from '@/lib/system/package';
import { migrate } from './migrate';
import { reuseStatements } from './statements';

export type Db = BetterSQLite3Database & { $client: Sqlite.Database };

// On globalThis because Next loads this module once for each of its bundles.
const shared = globalThis as { deckDatabases?: Map<string, { db: Db; inode: number }> };

/** The records of one state folder, migrated and kept open for the life of the process. */
export function openDatabase(stateDir: string): Db {
  const file = path.join(stateDir, 'deck.db');
  shared.deckDatabases ??= new Map();
  const open = shared.deckDatabases.get(file);
  if (open && open.inode === statSync(file, { throwIfNoEntry: false })?.ino) return open.db;

  mkdirSync(stateDir, { recursive: true });
  const client = new Sqlite(file, { timeout: LIMITS.databaseLockSeconds * 1000 });
  try {
    migrate(client, packagePath('db', 'migrations'));
    client.pragma('foreign_keys = ON');
  } catch (error) {
    client.close();
    throw error;
  }
  reuseStatements(client);
  const db = drizzle(client);
  shared.deckDatabases.set(file, { db, inode: statSync(file).ino });
  return db;
}

/** Takes the write lock first, so that what `work` reads cannot change under it. */
export function inTransaction<T>(db: Db, work: () => T): T {
  return db.$client.transaction(work).immediate();
}
