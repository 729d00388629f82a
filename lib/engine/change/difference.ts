import { splitRecords, unlessContentMissing } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import type { FileChange, History, LoggedCommit } from './history';
import { sumOfLines, UNCOUNTED } from './lines';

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

/** What commits, newest first, change in all. A file that ends as it began is left out. */
export function netChanges(commits: readonly LoggedCommit[]): FileChange[] {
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
