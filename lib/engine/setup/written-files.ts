import { lstatSync } from 'node:fs';
import path from 'node:path';
import { PATHS_NAMED } from '@/lib/engine/runs/input-watch';
import type { Run } from '@/lib/engine/runs/records';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { git, splitRecords } from '@/lib/system/git';
import { unique } from '@/lib/system/words';

const holds = (entry: string, file: string): boolean => (entry.endsWith('/') ? file.startsWith(entry) : file === entry);

/** A number in a name, such as a time or a process id, will be another next time. */
const globOf = (entry: string): string =>
  entry
    .replace(/[[*]/g, '?')
    .replace(/\d{4,}/g, '*')
    .replace(/\/$/, '/**');

/** Globs for a gate's `outputs`: the files and folders that it was seen to write, and that git still lists as untracked. */
export async function untrackedWrittenBy(
  gate: string,
  runs: readonly Run[],
  locator: UnitLocator,
  repo: string,
): Promise<string[]> {
  const attempts = runs.flatMap((run) =>
    run.results
      .filter((result) => result.gate === gate && result.repo === repo && result.changed.length > 0)
      .map(({ changed }) => ({ changed, run })),
  );
  const { dir, checkout } = locator.of(repo);
  if (attempts.length === 0 || !dir || !checkout) return [];
  const list = ['ls-files', '-z', '--others', '--exclude-standard', '--directory', '--no-empty-directory'];
  const untracked = splitRecords(await git(list, { cwd: dir, vars: locator.vars }));
  const globs = attempts.flatMap(({ changed, run }) => {
    const own = changed.filter((file) => file.startsWith(`${repo}/`)).map((file) => file.slice(repo.length + 1));
    return untracked.flatMap((entry) => {
      const files = own.filter((file) => holds(entry, file));
      // A folder that was there before may hold a person's new files too.
      if (!wasMadeDuring(run, path.join(dir, entry))) return files;
      // At the cap, the list of what it wrote is cut.
      return files.length > 0 || changed.length >= PATHS_NAMED ? [entry] : [];
    });
  });
  return unique(globs.map(globOf));
}

function wasMadeDuring({ started, end }: Run, file: string): boolean {
  const made = lstatSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  return made >= Date.parse(started) && made <= Date.parse(end?.finished ?? started);
}
