import type { Knowledge } from '@/lib/engine/knowledge';
import type { UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { DeckError } from '@/lib/system/errors';
import { git, splitRecords, unlessContentMissing } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import { decodePath } from './content';
import type { FileChange, LoggedCommit } from './history';
import { History } from './history';
import { Ownership } from './ownership';
import { sumOfLines, UNCOUNTED } from './report';

interface Diff {
  units: string[];
  files: string[];
  /** Those that no unit owns. Each is a change in every unit of its checkout. */
  unowned: string[];
}

/** The units of one checkout that differ from where it left `base`. Uncommitted and new files count. */
export async function diffSince(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
  base: string,
): Promise<Diff> {
  const { vars } = knowledge.env;
  const run = (...args: string[]): Promise<string> => git(args, { cwd: checkout.top, vars, answers: [1] });
  const history = new History(checkout, vars);
  const fetchMore = history.shallow ? 'Fetch its history with "git fetch --unshallow".' : null;
  const tip = base.startsWith('-') ? null : await history.resolve(`${base}^{commit}`);
  if (!tip) {
    const next = fetchMore ?? 'Fetch it, or name another base, such as origin/main.';
    throw new DeckError('not_found', `${checkout.top} has no commit "${base}".`, next);
  }
  const fork = (await run('merge-base', tip, 'HEAD')).trim();
  if (!fork) {
    const next = fetchMore ?? 'Name a base that this branch started from.';
    throw new DeckError('not_found', `${checkout.top} has no history in common with "${base}".`, next);
  }
  const ownership = new Ownership(knowledge, locator, checkout);
  const [tracked = [], untracked = []] = (
    await Promise.all([
      run('diff', '--name-only', '--no-renames', '--no-relative', '--ignore-submodules=none', '-z', fork, '--'),
      run('ls-files', '--others', '--exclude-standard', '-z'),
    ])
  ).map(splitRecords);
  const files = [...tracked, ...untracked.filter((file) => !ownership.isOutput(file))]
    .map((file) => file.replace(/\/$/, ''))
    .filter((file) => ownership.isContent(file) && !ownership.isOtherUnit(file));
  const unowned = files.filter((file) => ownership.ownersOf(file).length === 0);
  const owners = new Set(unowned.length > 0 ? ownership.units : files.flatMap((file) => ownership.ownersOf(file)));
  return { units: ownership.units.filter((location) => owners.has(location)).map(({ name }) => name), files, unowned };
}

const PLAIN = ['--no-renames', '--ignore-submodules=none'];

/** The files in which two commits differ. */
export async function filesBetween(history: History, from: string, to: string): Promise<FileChange[]> {
  const list = (form: string): Promise<string> => history.git(['diff-tree', '-r', '-z', form, ...PLAIN, from, to]);
  const listed = await unlessContentMissing(list('--numstat'));
  if (listed === null) return splitRecords(await list('--name-only')).map((file) => ({ file, ...UNCOUNTED }));
  return splitRecords(listed).map((record) => {
    const [added, removed, ...file] = record.split('\t');
    return { file: file.join('\t'), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

/** A side is a file's mode and blob id, or undefined where it does not exist. */
type Sides = Record<'before' | 'after', string | undefined>;

/** The same files, each with its two versions. */
export async function sidesBetween(history: History, from: string, to: string): Promise<Map<string, Sides>> {
  const flags = ['-r', '-z', '--raw', '--no-abbrev', '--no-commit-id', ...PLAIN];
  const records = splitRecords(await history.git(['diff-tree', ...flags, from, to], { encoding: 'latin1' }));
  const side = (mode = '', id = ''): string | undefined => (Number(mode) === 0 ? undefined : `${mode} ${id}`);
  const files = new Map<string, Sides>();
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = records[at]?.slice(1).split(' ') ?? [];
    files.set(decodePath(records[at + 1] ?? ''), { before: side(oldMode, oldId), after: side(newMode, newId) });
  }
  return files;
}

/** What commits, newest first, change in all. A file that ends as it began is left out. */
export function netChanges(commits: readonly LoggedCommit[]): LoggedCommit['changes'] {
  const files = new Map<string, LoggedCommit['changes'][number] & { isUnbroken: boolean }>();
  for (const change of commits.toReversed().flatMap(({ changes }) => changes)) {
    const earlier = files.get(change.file);
    files.set(change.file, {
      ...change,
      before: earlier?.before ?? change.before,
      ...sumOfLines(earlier ? [earlier, change] : [change]),
      isUnbroken: !earlier || (earlier.isUnbroken && earlier.after === change.before),
    });
  }
  return [...files.values()].filter(({ before, after, isUnbroken }) => before !== after || !isUnbroken);
}

/**
 * A digest of what each file gained and lost from one commit to another, or to the disk. It leaves out line numbers and
 * blob ids, so it outlasts a rebase. A new file stands for its blob id, which it has before it is added too.
 */
export async function lineDigests(history: History, from: string, to: string | null): Promise<Map<string, string>> {
  const compare = to === null ? ['diff-index', from] : ['diff-tree', '-r', from, to];
  const flags = ['--patch', '--unified=1', '--full-index', ...PLAIN];
  const patch = await history.git([
    '-c',
    'core.quotePath=false',
    ...compare.slice(0, 1),
    ...flags,
    ...compare.slice(1),
  ]);
  const sections = patch.split(/^diff --git /m).slice(1);
  return new Map(
    sections.map((section) => {
      const [header = '', ...lines] = section.split('\n');
      const blob = /^index \w+\.\.(\w+)/m.exec(section)?.[1] ?? '';
      const isWhole = lines[0]?.startsWith('new file') || /^Binary files /m.test(section);
      const kept = lines.filter((line) => !/^(index |@@ )/.test(line));
      return [header.slice('a/'.length, (header.length - 1) / 2), isWhole ? blob : digest(kept.join('\n'))];
    }),
  );
}
