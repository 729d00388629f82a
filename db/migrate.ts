import type Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { DeckError, errnoOf } from '@/lib/system/errors';

/**
 * Applies the migrations that a database lacks; `user_version` counts those it has.
 * drizzle's own migrator reads its progress before it takes the write lock, so two first commands would collide.
 */
export function migrate(client: Sqlite.Database, migrationsFolder: string): void {
  const migrations = readMigrationFiles({ migrationsFolder });
  const applied = (): number => Number(client.pragma('user_version', { simple: true }));
  if (applied() > migrations.length) {
    throw new DeckError('refused', 'This database was written by a newer deck.', 'Upgrade deck to open it.', {
      file: client.name,
    });
  }
  switchToWal(client);
  if (applied() === migrations.length) return;
  client
    .transaction(() => {
      for (const migration of migrations.slice(applied())) client.exec(migration.sql.join('\n'));
      client.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

function switchToWal(client: Sqlite.Database): void {
  try {
    client.pragma('journal_mode = WAL');
  } catch (error) {
    // SQLite does not wait for this lock. Whoever holds it is making the same switch, which lasts.
    if (errnoOf(error) !== 'SQLITE_BUSY') throw error;
  }
}
