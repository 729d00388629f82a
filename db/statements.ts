import type Sqlite from 'better-sqlite3';
import type { BetterSQLite3Database as Db } from 'drizzle-orm/better-sqlite3';
import QuickLRU from 'quick-lru';

const STATEMENTS_KEPT = 500;

/** drizzle prepares a query each time that it runs, which takes longer than most queries and holds native memory. */
export function reuseStatements(client: Sqlite.Database): void {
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
