import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import path from 'node:path';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { ancestorsOf, isDirectory, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { sizeInWords } from '@/lib/system/words';

export const hashOf = (content: Buffer | string): string =>
  `sha256:${createHash('sha256').update(content).digest('hex').slice(0, 32)}`;

export const linkTo = (target: string): string => `link:${target}`;

/** What is at a path: a file's hash, a word for anything else, or null. Equal marks mean that nobody touched it. */
export function markOf(file: string): string | null {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return null;
    if (stats.isSymbolicLink()) return linkTo(path.resolve(path.dirname(file), readlinkSync(file)));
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
export function realPlace(file: string): string {
  const existing = ancestorsOf(path.dirname(file)).find(isDirectory) ?? path.sep;
  return path.join(realPath(existing), path.relative(existing, file));
}
