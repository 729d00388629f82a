import { type BigIntStats, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { errnoOf } from '@/lib/system/errors';
import { globMatcher } from '@/lib/system/glob';
import { LIMITS } from '@/lib/system/limits';
import { Unreadable } from './formats/parsed';

/** Files by their whole paths, each with what changes when it is written. */
export type Stamps = Map<string, BigIntStats>;

export const isPattern = (glob: string): boolean => /[*?[]/.test(glob);

export const sizeOf = (file: string): number => Number(statOf(file)?.size ?? 0);

function statOf(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The files that a glob matches. Only the folder before its first wildcard is searched. */
export function filesMatching(dir: string, glob: string): Stamps {
  const parts = glob.split('/');
  const fixed = isPattern(glob) ? parts.findIndex(isPattern) : parts.length;
  const start = path.join(dir, ...parts.slice(0, fixed));
  const stats = statOf(start);
  if (!stats?.isDirectory()) return new Map(stats?.isFile() && !isPattern(glob) ? [[start, stats]] : []);
  const matches = globMatcher([parts.slice(fixed).join('/') || '*']);
  const ignore = ['**/.git', '**/node_modules'];
  const files = globSync('**', { cwd: start, dot: true, followSymbolicLinks: false, ignore }).filter(matches);
  return new Map(
    files.flatMap((name) => {
      const [file, own] = [path.join(start, name), statOf(path.join(start, name))];
      return own?.isFile() ? [[file, own] as const] : [];
    }),
  );
}

/** Those that are new or were written again, oldest first. No clock is asked, and no file is deleted beforehand. */
export function writtenSince(before: Stamps, now: Stamps): string[] {
  const isSame = (a: BigIntStats, b: BigIntStats | undefined): boolean =>
    a.ino === b?.ino && a.size === b.size && a.mtimeNs === b.mtimeNs && a.ctimeNs === b.ctimeNs;
  return [...now]
    .filter(([file, stats]) => !isSame(stats, before.get(file)))
    .sort(([a, one], [b, other]) => Number(one.mtimeNs - other.mtimeNs) || (a < b ? -1 : 1))
    .map(([file]) => file);
}

const mebibytes = (bytes: number): string => `${bytes / 1024 / 1024} MiB`;

/** Reads the reports of one check, within the limits for each and for all. */
export class ReportReader {
  private bytes = 0;
  private files = 0;

  /** A test may print bytes that are no text, and they do not make its report unreadable. */
  read(file: string, from = 0): string {
    const size = sizeOf(file);
    if (size > LIMITS.reportBytes) throw new Unreadable(`it is past the limit of ${mebibytes(LIMITS.reportBytes)}`);
    this.bytes += size;
    if (this.bytes > LIMITS.checkReportBytes || ++this.files > LIMITS.reportFiles)
      throw new Unreadable(
        `the reports are past the limit of ${LIMITS.reportFiles} files or ${mebibytes(LIMITS.checkReportBytes)}`,
      );
    try {
      return new TextDecoder().decode(readFileSync(file).subarray(from));
    } catch (error) {
      throw new Unreadable(`it cannot be opened (${errnoOf(error)})`);
    }
  }
}
