import Sqlite from 'better-sqlite3';
import { errnoOf } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';

/** Copies the database as it is at one moment. It holds up no writer and migrates nothing, so it is safe before an upgrade. */
export function copyDatabase(file: string, to: string): void {
  const client = new Sqlite(file, { fileMustExist: true, timeout: 20_000 });
  try {
    client.prepare('VACUUM INTO ?').run(to);
  } finally {
    client.close();
  }
}

/** Whether any process has it open, in another container too. Null when there is no database that could tell. */
export function isInUse(file: string): boolean | null {
  if (!isFile(file)) return null;
  const client = new Sqlite(file, { fileMustExist: true, timeout: 0 });
  try {
    // In WAL mode each connection keeps a shared lock for as long as it is open.
    client.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK');
    return false;
  } catch (error) {
    if (errnoOf(error)?.startsWith('SQLITE_BUSY')) return true;
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? '')) return null;
    throw error;
  } finally {
    client.close();
  }
}
