import { createHash } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  closeSync,
  copyFileSync,
  cpSync,
  existsSync,
  fstatSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { DeckError, errnoOf, explainSystemError, messageOf } from './errors';
import { noteFailedRead, noteFile } from './file-stamps';
import { LIMITS } from './limits';
import type { Lock } from './lock';
import { beforeWrite, textBeforeEdit } from './write-guard';

function statOf(file: string): Stats | undefined {
  noteFile(file);
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR' || errnoOf(error) === 'ENAMETOOLONG') return undefined;
    throw error;
  }
}

export function exists(file: string): boolean {
  noteFile(file);
  return overlaid(file) !== null && (existsSync(file) || overlaid(file) !== undefined);
}

export function isFile(file: string): boolean {
  const version = overlaid(file);
  return version === undefined ? (statOf(file)?.isFile() ?? false) : version !== null;
}

export const isDirectory = (dir: string): boolean => statOf(dir)?.isDirectory() || overlaidNames(dir).length > 0;

/** The path with links resolved, or as given when nothing is there. */
export const realPath = (file: string): string => (statOf(file) ? realpathSync.native(file) : file);

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    noteFailedRead(file);
    throw error;
  }
}

/** UTF-8 as text, without a byte-order mark. `file` names the bytes in a refusal. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new DeckError('invalid_file', 'This file is not UTF-8 text.', 'Save it again as UTF-8.', { file });
  }
}

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Edits a file's content. A byte-order mark stays in front of it, since an edit changes only what was asked. */
export function editContent(bytes: Buffer, edit: (content: Buffer) => Buffer | string): Buffer {
  const start = bytes.indexOf(BYTE_ORDER_MARK) === 0 ? BYTE_ORDER_MARK.length : 0;
  return Buffer.concat([bytes.subarray(0, start), Buffer.from(edit(bytes.subarray(start)))]);
}

/** A file's text, or null when it is absent. */
export function readText(file: string): string | null {
  const version = overlaid(file);
  if (version !== undefined) return version && (version.text ?? '');
  const before = textBeforeEdit(file);
  if (before !== undefined) return before;
  const stats = statOf(file);
  if (!stats) return null;
  if (stats.isDirectory()) {
    throw new DeckError('invalid_file', 'This is a folder, where a file belongs.', 'Move it away.', { file });
  }
  if (stats.size > LIMITS.textFileBytes) {
    const message = `This file is past the limit of ${LIMITS.textFileBytes / 1024 / 1024} MiB.`;
    throw new DeckError('limit', message, 'Split it, or remove what deck does not need.', { file });
  }
  return decodeText(bytesOf(file), file);
}

/** Replaces a file in one step, so that a reader sees the old text or the new. */
export async function writeText(file: string, text: string, options: { mode?: number } = {}): Promise<void> {
  await beforeWrite(file);
  mkdirSync(path.dirname(file), { recursive: true });
  const target = realPath(file);
  replaceFile(
    target,
    text,
    path.join(path.dirname(target), `.deck-part-${process.pid}-${Math.random()}`),
    options.mode,
  );
}

/** Not write-file-atomic, which takes a short write on a full disk for a whole one. */
function replaceFile(file: string, content: Buffer | string, part: string, mode?: number): void {
  const old = statOf(file);
  const kept = mode ?? old?.mode;
  try {
    writeFileSync(part, content, { flag: 'wx', flush: true, mode: kept });
    if (old && process.getuid?.() === 0) chownSync(part, old.uid, old.gid);
    if (kept !== undefined) chmodSync(part, kept);
    renameSync(part, file);
  } catch (error) {
    rmSync(part, { force: true });
    throw explainSystemError(error, { file });
  }
}

/** Runs `work` while no other deck process holds the lock on this path. */
export async function withLock<T>(file: string, work: (lock: Lock) => Promise<T>): Promise<T> {
  const lock = await takeLock(file);
  try {
    return await work(lock);
  } finally {
    lock.release();
  }
}

/** `withLock` for work that is not one function. */
export async function takeLock(file: string): Promise<Lock> {
  const { acquire } = await import('./lock');
  mkdirSync(path.dirname(file), { recursive: true });
  return acquire(realPath(file));
}

/** Lock, read, change, write: two writers never lose each other's edit. */
export async function updateText(file: string, change: (text: string | null) => string): Promise<void> {
  await beforeWrite(file);
  return withLock(file, async ({ scratch }) => {
    const before = readText(file);
    const after = change(before);
    if (after === before) return;
    const content = statOf(file) ? editContent(bytesOf(file), () => after) : after;
    replaceFile(realPath(file), content, path.join(scratch, 'part'));
  });
}

/** The id that git gives a file's bytes. */
export function blobIdOf(file: string): string {
  const version = overlaid(file);
  if (version) return version.id;
  noteFile(file);
  const bytes = bytesOf(file);
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Sorted names in a folder; none when it is absent. */
export function everyNameIn(dir: string): string[] {
  const names = new Set([...(statOf(dir)?.isDirectory() ? readdirSync(dir) : []), ...overlaidNames(dir)]);
  const isThere = (file: string): boolean => overlaid(file) !== null && textBeforeEdit(file) !== null;
  return [...names].filter((name) => isThere(path.join(dir, name))).sort();
}

/** The same without dot-names. */
export const namesIn = (dir: string): string[] => everyNameIn(dir).filter((name) => !name.startsWith('.'));

export const foldersIn = (dir: string): string[] => namesIn(dir).filter((name) => isDirectory(path.join(dir, name)));

/** The folder itself, then each one above it. */
export function ancestorsOf(dir: string): string[] {
  const parent = path.dirname(dir);
  return parent === dir ? [dir] : [dir, ...ancestorsOf(parent)];
}

/** Compares by path segment: `libs/pay` does not hold `libs/pay-ui`. */
export function isInside(dir: string, file: string): boolean {
  const relative = path.relative(dir, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Another version of a file: its git blob id, and its text where deck reads that. */
export interface FileVersion {
  id: string;
  text: string | null;
}

/** Files to read in place of those on disk, by absolute path. Null stands for a file that is not there. */
export type Overlay = ReadonlyMap<string, FileVersion | null>;

let activeOverlay: Overlay | null = null;

/** Has `files.ts` answer from the overlay for as long as synchronous work lasts. */
export function withOverlay<T>(overlay: Overlay | null, work: () => T): T {
  const outer = activeOverlay;
  activeOverlay = overlay;
  try {
    return work();
  } finally {
    activeOverlay = outer;
  }
}

/** Undefined where the disk decides. */
export const overlaid = (file: string): FileVersion | null | undefined => activeOverlay?.get(file);

/** The names that the overlay puts into a folder. */
function overlaidNames(dir: string): string[] {
  const prefix = path.join(dir, path.sep);
  return [...(activeOverlay ?? [])].flatMap(([file, version]) =>
    version && file.startsWith(prefix) ? file.slice(prefix.length).split(path.sep, 1) : [],
  );
}

/** A JSON file's data; undefined when it is absent. */
export function readJson(file: string): unknown {
  const text = readText(file);
  if (text === null) return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    const offset = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = offset ? text.slice(0, Number(offset)).split('\n').length : undefined;
    throw new DeckError('invalid_file', 'This is not valid JSON.', 'Check its commas, quotes and brackets.', {
      file,
      line,
    });
  }
}

/** The last bytes of a file as text, from the start of a line. `whole` is false when there is more before them. */
export function readFileEnd(file: string, bytes: number): { text: string; whole: boolean } {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    // One byte more shows whether they begin with a line.
    const buffer = Buffer.alloc(Math.min(size, bytes + 1));
    readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
    const whole = size <= bytes;
    return { text: buffer.toString('utf8', whole ? 0 : buffer.subarray(0, -1).indexOf('\n') + 1 || 1), whole };
  } finally {
    closeSync(descriptor);
  }
}

/** Moves a file or a folder, also to another disk. A folder that is there already gets the content, so a move can be resumed. */
export function moveInto(from: string, to: string): void {
  if (statSync(to, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of readdirSync(from)) moveInto(path.join(from, name), path.join(to, name));
    rmdirSync(from);
    return;
  }
  try {
    renameSync(from, to);
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw error;
    const part = `${to}.part`;
    cpSync(from, part, { recursive: true, preserveTimestamps: true });
    renameSync(part, to);
    rmSync(from, { recursive: true });
  }
}

/** Gives a file a second name, so that its bytes are stored once. A disk that cannot do that gets a copy. */
export function linkOrCopy(file: string, name: string): void {
  // Writing to the old name would change the file that it shares its bytes with.
  rmSync(name, { force: true });
  try {
    linkSync(file, name);
  } catch {
    copyFileSync(file, name);
  }
}
