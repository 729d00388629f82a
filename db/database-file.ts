import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import {
  DATABASE,
  databaseFile,
  foldersWithDatabase,
  hasRecords,
  isRecordName,
  MARKER,
  markerText,
  readMarker,
  recordsHome,
  recordsToCopy,
} from '@/lib/engine/workspace/records-dir';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { isFile, moveInto } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { copyDatabase, emptyDatabase } from './migrate';

const SMALLEST_PAGE = 512;
const LOCK = `${DATABASE}.lock`;

/** Why the records cannot be used, as far as that shows without opening them. SQLite takes an empty file for a new database. */
export function lossOfRecords(stateDir: string): DeckError | null {
  const [first, second] = foldersWithDatabase(stateDir);
  if (first && second) {
    const message = `This workspace has two databases, in ${first} and in ${second}.`;
    const next = `Stop any older deck that still runs. Then move the ${DATABASE} that you do not need out of its folder.`;
    return new DeckError('conflict', message, next);
  }
  // In this order: another process makes the database first, and the marker after it.
  const hadRecords = hasRecords(stateDir);
  const size = statSync(databaseFile(stateDir), { throwIfNoEntry: false })?.size;
  if (!hadRecords || (size ?? 0) >= SMALLEST_PAGE || recordsToCopy(stateDir)) return null;
  return recordsLost(stateDir, size === undefined ? 'missing' : 'empty');
}

export function recordsLost(stateDir: string, how: 'missing' | 'empty'): DeckError {
  const message = `The database is ${how}, so the records of this workspace are lost.`;
  return new DeckError('invalid_file', message, recoveryAdvice(stateDir), { file: databaseFile(stateDir) });
}

export const recoveryAdvice = (stateDir: string): string =>
  `Stop "deck serve", and run "deck restore BACKUP --replace". To start with no records instead, move the database and its -wal file away, and delete ${path.join(stateDir, MARKER)}.`;

/** Makes the database, or brings it to where it belongs, and then calls `open`. Only its owner can read it afterwards. */
export function withDatabaseFile<T>(stateDir: string, open: (file: string) => T): T {
  const home = recordsHome(stateDir);
  const finish = (): T => {
    const loss = lossOfRecords(stateDir);
    if (loss) throw loss;
    const file = databaseFile(stateDir);
    if (!existsSync(file)) replaceFile(file, emptyDatabase());
    const dir = path.dirname(file);
    makePrivate([stateDir, dir, ...databaseFilesIn(dir)]);
    const opened = open(file);
    const marked = readMarker(stateDir);
    if (marked?.state !== stateDir || marked.records !== dir)
      replaceFile(path.join(stateDir, MARKER), markerText(stateDir, dir));
    return opened;
  };
  for (const dir of [stateDir, home]) mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (foldersWithDatabase(stateDir).join() === home) return finish();
  return withFileLock(path.join(home, LOCK), () => {
    const [from] = foldersWithDatabase(stateDir);
    if (from && from !== home && !lossOfRecords(stateDir) && isInUse(path.join(from, DATABASE)) === false)
      moveRecords(from, home);
    const original = recordsToCopy(stateDir);
    if (original) copyRecords(original, home);
    return finish();
  });
}

/** `isInUse` has folded the log into the database, which goes last: until then the old folder counts, and the next call goes on. */
function moveRecords(from: string, to: string): void {
  const names = readdirSync(from).filter((name) => isRecordName(name) && name !== DATABASE && name !== LOCK);
  for (const name of [...names, DATABASE]) moveInto(path.join(from, name), path.join(to, name));
}

function copyRecords(from: string, to: string): void {
  const part = path.join(to, `${DATABASE}.part`);
  rmSync(part, { force: true });
  copyDatabase(path.join(from, DATABASE), part);
  for (const name of readdirSync(from).filter((each) => isRecordName(each) && !each.startsWith(DATABASE)))
    cpSync(path.join(from, name), path.join(to, name), { recursive: true, preserveTimestamps: true });
  renameSync(part, path.join(to, DATABASE));
}

/** SQLite's own lock, because opening is synchronous. The system frees it when a process dies. */
function withFileLock<T>(lockFile: string, work: () => T): T {
  const lock = new Sqlite(lockFile, { timeout: LIMITS.databaseLockSeconds * 1000 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return work();
  } finally {
    lock.close();
  }
}

function replaceFile(file: string, content: Buffer | string): void {
  const part = path.join(path.dirname(file), `.deck-part-${process.pid}`);
  try {
    writeFileSync(part, content, { mode: 0o600, flush: true });
    renameSync(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}

const databaseFilesIn = (dir: string): string[] =>
  readdirSync(dir).flatMap((name) => (name.startsWith(DATABASE) ? [path.join(dir, name)] : []));

const [OTHERS, STICKY] = [0o077, 0o1000];

function makePrivate(files: readonly string[]): void {
  for (const file of files) {
    const { mode = 0 } = statSync(file, { throwIfNoEntry: false }) ?? {};
    try {
      // A sticky folder, such as /tmp, is everybody's.
      if (mode & OTHERS && !(mode & STICKY)) chmodSync(file, mode & 0o7700);
    } catch (error) {
      // A volume may belong to another user, and a -wal file may just have gone.
      if (!['EPERM', 'ENOTSUP', 'ENOENT'].includes(errnoOf(error) ?? '')) throw error;
    }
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
