import { eq } from 'drizzle-orm';
import type { Db } from '@/db/open';
import { imports } from '@/db/schema/setup';

/** Stands for this database, in place of a team server's address. */
export const NO_SERVER = '';

/** Returns whether the key is new. */
export const noteImport = (db: Db, server: string, key: string): boolean =>
  db.insert(imports).values({ server, key }).onConflictDoNothing().run().changes > 0;

/** Without a server, wherever they went. */
export function importedKeys(db: Db, server?: string): Set<string> {
  const filter = server === undefined ? undefined : eq(imports.server, server);
  const rows = db.select().from(imports).where(filter).all();
  return new Set(rows.map(({ key }) => key));
}
