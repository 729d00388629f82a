import { type Stats, statSync } from 'node:fs';

/** Each path that some work looked at, with how it stood just before. */
export type Probes = Record<string, string>;

/** A change within one tick of the file system's clock would leave the stamp as it is. */
const TICK_MS = 50;
/** The tick of a file system that counts whole seconds. */
const COARSE_TICK_MS = 2000;
const UNSURE = 'unsure';

let noted: Probes | null = null;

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

export function noteProbe(file: string): void {
  if (noted) noted[file] ??= stampOf(file);
}

/** After a failed read, which may succeed next time although the file is the same. */
export function doubtProbe(file: string): void {
  if (noted) noted[file] = UNSURE;
}

/** Runs `work`, and tells what it looked at through `files.ts`. For a process that does one thing at a time. */
export async function withProbes<T>(work: () => Promise<T>): Promise<[T, Probes]> {
  const probes: Probes = {};
  noted = probes;
  try {
    return [await work(), probes];
  } finally {
    noted = null;
  }
}

export const areUnchanged = (probes: Probes): boolean =>
  Object.entries(probes).every(([file, stamp]) => stamp !== UNSURE && stampOf(file) === stamp);
