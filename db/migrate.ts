import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { packagePath } from '@/lib/system/package';

export const readMigrations = (): ReturnType<typeof readMigrationFiles> =>
  readMigrationFiles({ migrationsFolder: packagePath('db', 'migrations') });

/** The bytes of a database with no records. It reaches the disk whole, so an empty file is never one being made. */
export function emptyDatabase(): Buffer {
  const client = new Sqlite(':memory:');
  try {
    migrate(client);
    return client.serialize();
  } finally {
    client.close();
  }
}

/**
 * Applies the migrations that a database lacks; `user_version` counts those it has.
 * drizzle's own migrator reads its progress before it takes the write lock, so two first commands would collide.
 */
export function migrate(client: Sqlite.Database): void {
  const migrations = readMigrations();
  const applied = (): number => Number(client.pragma('user_version', { simple: true }));
  const isCurrent = (): boolean => {
    if (applied() <= migrations.length) return applied() === migrations.length;
    throw new DeckError('refused', 'This database was written by a newer deck.', 'Upgrade deck to open it.', {
      file: client.name,
    });
  };
  // Before the switch, so that a newer database stays untouched. After it, since a read in WAL mode marks it as in use.
  isCurrent();
  switchToWal(client);
  if (isCurrent()) return;
  client
    .transaction(() => {
      // Another deck, perhaps a newer one, may have had the lock first.
      if (isCurrent()) return;
      if (applied() > 0) backUp(client.name);
      for (const migration of migrations.slice(applied())) client.exec(migration.sql.join('\n'));
      client.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** Under the write lock, so the copy holds every record that the migration meets. It replaces the last upgrade's. */
function backUp(file: string): void {
  const [copy, part] = [`${file}.before-upgrade`, `${file}.before-upgrade.part`];
  try {
    // SQLite takes an empty file, which is how the copy gets the original's permissions from the start.
    rmSync(`${part}-journal`, { force: true });
    writeFileSync(part, '', { mode: statSync(file).mode });
    copyDatabase(file, part);
    renameSync(part, copy);
  } finally {
    rmSync(part, { force: true });
  }
}

function switchToWal(client: Sqlite.Database): void {
  try {
    client.pragma('journal_mode = WAL');
  } catch (error) {
    // SQLite does not wait for this lock. Whoever holds it is making the same switch, which lasts.
    if (errnoOf(error) !== 'SQLITE_BUSY') throw error;
  }
}

/** Copies the database as it is at one moment. It holds up no writer and migrates nothing, so it is safe before an upgrade. */
export function copyDatabase(file: string, to: string): void {
  const client = new Sqlite(file, { fileMustExist: true, timeout: 20_000 });
  try {
    client.prepare('VACUUM INTO ?').run(to);
  } finally {
    client.close();
  }
}
