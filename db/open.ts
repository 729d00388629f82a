import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import QuickLRU from 'quick-lru';
import { LIMITS } from '@/lib/system/limits';
import { recordsLost, withDatabaseFile } from './database-file';
import { migrate } from './migrate';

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

const STATEMENTS_KEPT = 500;

/** drizzle prepares a query each time that it runs, which takes longer than most queries and holds native memory. */
function reuseStatements(client: Sqlite.Database): void {
  const prepare = client.prepare.bind(client);
  const known = new QuickLRU<string, Sqlite.Statement>({ maxSize: STATEMENTS_KEPT });
  client.prepare = ((source: string) => {
    const statement = known.get(source);
    // The last user may have left it giving lists or single values.
    if (statement && !statement.busy) return statement.reader ? statement.raw(false).pluck(false) : statement;
    const fresh = prepare(source);
    known.set(source, fresh);
    return fresh;
  }) as typeof client.prepare;
}

/** Builds a query once for each database. For those that run for every row of a list. */
export function prepared<Query>(build: (db: Db) => Query): (db: Db) => Query {
  const built = new WeakMap<Db, Query>();
  return (db) => {
    const query = built.get(db) ?? build(db);
    built.set(db, query);
    return query;
  };
}
