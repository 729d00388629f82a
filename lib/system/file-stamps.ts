import { type Stats, statSync } from 'node:fs';

/** Each path that some work looked at, with how it stood just before. */
export type FileStamps = Record<string, string>;

/** A change within one tick of the file system's clock would leave the stamp as it is. */
const TICK_MS = 50;
/** The tick of a file system that counts whole seconds. */
const COARSE_TICK_MS = 2000;
const UNSURE = 'unsure';

let noted: FileStamps | null = null;

function stampOf(file: string): string {
  let stats: Stats | undefined;
  try {
    stats = statSync(file, { throwIfNoEntry: false });
  } catch {
    return 'unreachable';
  }
  if (!stats) return 'absent';
  const tick = stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS;
  return Date.now() - stats.ctimeMs < tick ? UNSURE : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

export function noteFile(file: string): void {
  if (noted) noted[file] ??= stampOf(file);
}

/** After a failed read, which may succeed next time although the file is the same. */
export function noteFailedRead(file: string): void {
  if (noted) noted[file] = UNSURE;
}

/** Runs `work`, and tells what it looked at through `files.ts`. For the status line, whose process does nothing else. */
export async function withFileStamps<T>(work: () => Promise<T>): Promise<[T, FileStamps]> {
  const stamps: FileStamps = {};
  noted = stamps;
  try {
    return [await work(), stamps];
  } finally {
    noted = null;
  }
}

export const areUnchanged = (stamps: FileStamps): boolean =>
  Object.entries(stamps).every(([file, stamp]) => stamp !== UNSURE && stampOf(file) === stamp);
