import type { FileCoverage } from '@/lib/engine/test-reports/schema';
import type { ChangedFile, Diff } from './schema';
import type { FileView } from './view';

/** The lines of one unit's files that can be run, each with whether any test ran it. */
export type UnitCoverage = ReadonlyMap<string, ReadonlyMap<number, boolean>>;

/** Several reports add up, as those of the unit tests and of the integration tests do. */
export function coverageByUnit(files: Iterable<FileCoverage>): Map<string, UnitCoverage> {
  const units = new Map<string, Map<string, Map<number, boolean>>>();
  for (const { repo, file, covered, missed } of files) {
    const unit = units.get(repo) ?? new Map<string, Map<number, boolean>>();
    const lines = unit.get(file) ?? new Map<number, boolean>();
    for (const line of missed) lines.set(line, lines.get(line) ?? false);
    for (const line of covered) lines.set(line, true);
    units.set(repo, unit.set(file, lines));
  }
  return units;
}

export function countLines(unit: UnitCoverage): { lines: number; covered: number } {
  const counts = { lines: 0, covered: 0 };
  for (const lines of unit.values()) {
    counts.lines += lines.size;
    for (const isRun of lines.values()) counts.covered += Number(isRun);
  }
  return counts;
}

/**
 * Which of a file's added lines the tests ran. Null where that is no question: it is no code, or nothing measures its
 * unit. `isEdited` says that the tests ran on uncommitted edits of a unit, in which the lines may have other numbers.
 */
export function coverageOfFile(
  { folders }: Pick<Diff, 'folders'>,
  { path, repo, kind, additions }: ChangedFile,
  units: ReadonlyMap<string, UnitCoverage>,
  isEdited: (unit: string) => boolean,
): FileView['coverage'] {
  const unit = repo === null ? undefined : units.get(repo);
  if (repo === null || !unit || additions.length === 0 || kind === 'test' || kind === 'generated') return null;
  const lines = unit.get(folders[repo] ? path.slice(folders[repo].length + 1) : path);
  if (!lines && kind !== 'code') return null;
  if (!lines || isEdited(repo)) return { state: 'unknown', covered: [], missed: [] };
  const [covered, missed]: [number[], number[]] = [[], []];
  for (const [first, count, merged] of additions) {
    for (let offset = 0; offset < count; offset++) {
      const isRun = lines.get(merged + offset);
      if (isRun !== undefined) (isRun ? covered : missed).push(first + offset);
    }
  }
  return { state: 'measured', covered, missed };
}
