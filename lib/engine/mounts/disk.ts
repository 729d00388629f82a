import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { ancestorsOf, isDirectory, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { sizeInWords } from '@/lib/system/words';

export const hashOf = (content: Buffer | string): string =>
  `sha256:${createHash('sha256').update(content).digest('hex').slice(0, 32)}`;

export const linkMark = (target: string): string => `link:${target}`;

/** What is at a path: a file's hash, a word for anything else, or null. Equal marks mean that nobody touched it. */
export function markOf(file: string): string | null {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return null;
    if (stats.isSymbolicLink()) return linkMark(path.resolve(path.dirname(file), readlinkSync(file)));
    return stats.isFile() && stats.size <= LIMITS.mountedFileBytes ? hashOf(readFileSync(file)) : 'other';
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR') return 'obstructed';
    throw error;
  }
}

export const isHash = (mark: string | null): mark is string => mark?.startsWith('sha256:') ?? false;

export function readBytes(file: string): Buffer {
  if (statSync(file).size <= LIMITS.mountedFileBytes) return readFileSync(file);
  const message = `This file is past the limit of ${sizeInWords(LIMITS.mountedFileBytes)} for a mounted file.`;
  throw new DeckError('limit', message, 'Move it out of the pack.', { file });
}

export const modeOf = (file: string): number => statSync(file).mode & 0o777;

/** Where a file will really be, though a folder on its way is a link and the rest does not exist yet. */
export function realTargetPath(file: string): string {
  const existing = ancestorsOf(path.dirname(file)).find(isDirectory) ?? path.sep;
  return path.join(realPath(existing), path.relative(existing, file));
}

export const tempFileOf = (file: string): string => `${file}.deck-part`;

/**
 * Replaces a file in one step. The part has a fixed name, unlike that of `writeText`,
 * so that whoever finishes a killed change finds it and leaves nothing behind in a person's repository.
 */
export function replaceFile(file: string, content: Buffer | string, mode?: number): void {
  const part = tempFileOf(file);
  const kept = mode ?? (existsSync(file) ? modeOf(file) : undefined);
  mkdirSync(path.dirname(file), { recursive: true });
  rmSync(part, { force: true });
  try {
    writeFileSync(part, content, { flush: true, mode: kept });
    if (kept !== undefined) chmodSync(part, kept);
    renameSync(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}
