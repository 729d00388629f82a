import { isUtf8 } from 'node:buffer';
import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Checkout, findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { git, splitRecords } from '@/lib/system/git';

export interface Content {
  /** Each tracked or unignored file, with its mode and the id that git would give it now. */
  files: Map<string, string>;
  /** Paths that differ from the head commit. */
  dirty: string[];
  /** Submodules that were never fetched. */
  unfetched: string[];
  /** The files that git does not track yet. */
  untracked: string[];
  /** Tracked files that a sparse checkout leaves out. */
  sparse: string[];
}

export const contentOf = (files: Map<string, string>): Content => ({
  ...{ files, dirty: [], unfetched: [] },
  ...{ untracked: [], sparse: [] },
});

interface ContentRules {
  isContent(file: string): boolean;
  isOutput(file: string): boolean;
  /** A gate was seen to create it. */
  wasCreatedByGate?(file: string): boolean;
  /** A nested checkout that is fingerprinted by itself. */
  isOtherUnit(dir: string): boolean;
}

export const GITLINK = '160000';
// Settings under which git would trust a cache over the disk, or write beside the real index.
const PLAIN_INDEX = [
  'core.splitIndex',
  'core.fsmonitor',
  'core.untrackedCache',
  'core.ignoreStat',
  'core.safecrlf',
].flatMap((name) => ['-c', `${name}=false`]);

/**
 * What a commit of the working tree would hold. git works on a copy of the index and writes no objects,
 * so filters and line endings count as they would in a commit, and the repository stays untouched.
 */
export async function readContent(
  checkout: Pick<Checkout, 'top' | 'gitDir'>,
  vars: Variables,
  rules: ContentRules,
): Promise<Content> {
  const location = [`--git-dir=${checkout.gitDir}`, `--work-tree=${checkout.top}`];
  const scratch = mkdtempSync(path.join(tmpdir(), 'deck-index-'));
  try {
    const indexFile = copyIndex(checkout, scratch);
    const run = async (args: string[], paths?: string[], answers: number[] = []): Promise<string[]> =>
      splitRecords(
        await git([...PLAIN_INDEX, ...location, ...args], {
          cwd: checkout.top,
          vars,
          indexFile,
          answers,
          encoding: 'latin1',
          input: paths?.join('\0') ?? '',
        }),
      );
    const update = async (flags: string[], paths: string[]): Promise<void> => {
      if (paths.length > 0) await run(['update-index', ...flags, '-z', '--stdin'], paths);
    };
    const list = async (): Promise<IndexListing> =>
      parseListing(await run(['ls-files', '--stage', '--modified', '--others', '--exclude-standard', '-v', '-z']));

    let { entries, touched } = await list();
    const tracked = new Set(entries.map(({ raw }) => raw));
    // These flags hide edits. A sparse checkout's absent files keep theirs, and so their committed content.
    const onDisk = (raw: string): boolean =>
      existsSync(Buffer.concat([Buffer.from(`${checkout.top}/`), Buffer.from(raw, 'latin1')]));
    const assumed = entries.filter(({ tag }) => /[a-z]/.test(tag)).map(({ raw }) => raw);
    const skipped = entries.filter(({ tag, raw }) => /s/i.test(tag) && onDisk(raw)).map(({ raw }) => raw);
    await update(['--no-assume-unchanged'], assumed);
    await update(['--no-skip-worktree'], skipped);
    if (assumed.length + skipped.length > 0) ({ touched } = await list());

    const isExempt = exemptOutputs(entries, rules);
    const counted = touched.filter((raw) => tracked.has(raw) || !isExempt(decodePath(raw)));
    const sparse = entries.filter(({ tag, raw }) => /s/i.test(tag) && !onDisk(raw)).map(({ file }) => file);
    const nested = counted
      .filter((file) => file.endsWith('/'))
      .map((dir) => decodePath(dir.slice(0, -1)))
      .filter((dir) => !isWorktreeOf(checkout, path.join(checkout.top, dir)));
    const changed = counted.filter((raw) => !raw.endsWith('/') && rules.isContent(decodePath(raw)));
    // In reverse, so that a tracked path is removed before the new file or folder in its place is added.
    await update(['--add', '--remove', '--replace', '--info-only'], changed.reverse());
    if (changed.length > 0) ({ entries } = parseListing(await run(['ls-files', '--stage', '-v', '-z'])));

    const sinceHead = [
      'diff-index',
      '--cached',
      '--name-only',
      '--no-renames',
      '--ignore-submodules=none',
      '-z',
      'HEAD',
      '--',
    ];
    const dirty = await run(sinceHead).catch(async (error: unknown) => {
      const [head] = await run(['rev-parse', '--quiet', '--verify', 'HEAD'], [], [1]);
      if (head) throw error;
      return entries.map(({ raw }) => raw);
    });
    const content: Content = {
      files: new Map(entries.filter(({ file }) => rules.isContent(file)).map(({ file, id }) => [file, id])),
      dirty: [...dirty.map(decodePath), ...nested].filter((file) => rules.isContent(file) && !rules.isOtherUnit(file)),
      unfetched: [],
      untracked: changed.filter((raw) => !tracked.has(raw)).map(decodePath),
      sparse: sparse.filter((file) => rules.isContent(file)),
    };
    const submodules = entries.filter(({ id }) => id.startsWith(GITLINK)).map(({ file }) => file);
    for (const dir of [...submodules, ...nested]) await addNested(content, checkout, dir, vars, rules);
    return content;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Agents keep the worktrees of other tasks inside the checkout. */
const isWorktreeOf = ({ top }: Pick<Checkout, 'top'>, dir: string): boolean =>
  findCheckout(dir)?.commonDir === findCheckout(top)?.commonDir;

/**
 * A formatter's `outputs` hold sources. A new file of their kind is one that nobody has added yet, unless a gate
 * created it.
 */
function exemptOutputs(tracked: readonly IndexEntry[], rules: ContentRules): (file: string) => boolean {
  let kinds: Set<string> | undefined;
  return (file) => {
    if (!rules.isOutput(file)) return false;
    kinds ??= new Set(tracked.flatMap(({ file }) => (rules.isOutput(file) && path.extname(file)) || []));
    return !kinds.has(path.extname(file)) || (rules.wasCreatedByGate?.(file) ?? true);
  };
}

/** A nested checkout stands for its commit, and for its files while they differ from that. */
async function addNested(
  content: Content,
  outer: Pick<Checkout, 'top'>,
  dir: string,
  vars: Variables,
  rules: ContentRules,
): Promise<void> {
  if (rules.isOtherUnit(dir)) content.files.delete(dir);
  if (rules.isOtherUnit(dir) || !rules.isContent(dir)) return;
  const top = path.join(outer.top, dir);
  const checkout = existsSync(path.join(top, '.git')) ? findCheckout(top) : null;
  if (!checkout) {
    content.unfetched.push(dir);
    return;
  }
  const inner = await readContent(checkout, vars, {
    isContent: (file) => rules.isContent(`${dir}/${file}`),
    isOutput: (file) => rules.isOutput(`${dir}/${file}`),
    isOtherUnit: (file) => rules.isOtherUnit(`${dir}/${file}`),
  });
  const listed = content.files.has(dir) ? inner.dirty : [...inner.files.keys()];
  for (const file of listed) content.files.set(`${dir}/${file}`, inner.files.get(file) ?? 'removed');
  content.dirty = content.dirty.concat(inner.dirty.map((file) => `${dir}/${file}`));
  content.unfetched.push(...inner.unfetched.map((file) => `${dir}/${file}`));
}

/** What a first commit of a folder outside git would hold. */
export async function readFolder(dir: string, vars: Variables, rules: ContentRules): Promise<Content> {
  const gitDir = mkdtempSync(path.join(tmpdir(), 'deck-folder-'));
  try {
    await git(['init', '--quiet', '--bare', '--template='], { cwd: gitDir, vars });
    return { ...(await readContent({ top: dir, gitDir }, vars, rules)), dirty: [], untracked: [] };
  } finally {
    rmSync(gitDir, { recursive: true, force: true });
  }
}

function copyIndex({ gitDir }: Pick<Checkout, 'gitDir'>, scratch: string): string {
  const [original, copy] = [path.join(gitDir, 'index'), path.join(scratch, 'index')];
  const stats = statSync(original, { throwIfNoEntry: false });
  if (stats) {
    copyFileSync(original, copy);
    // git rereads files that are as new as the index. A fresh time on the copy would hide an edit made in that second.
    utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  }
  return copy;
}

interface IndexEntry {
  tag: string;
  id: string;
  file: string;
  /** The path's bytes, as git takes them back. */
  raw: string;
}

/** A path's bytes as a name. Bytes that are not UTF-8 stay one character each, so that no two files share a name. */
export function decodePath(raw: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : raw;
}

interface IndexListing {
  entries: IndexEntry[];
  /** New files, then those that differ from the index. */
  touched: string[];
}

/** git lists a new file as `? <path>`, and a modified one a second time, tagged C. */
function parseListing(records: readonly string[]): IndexListing {
  const [entries, touched]: [IndexEntry[], Set<string>] = [[], new Set()];
  for (const record of records) {
    if (record.startsWith('?')) touched.add(record.slice(2));
    else if (/^c/i.test(record)) touched.add(parseEntry(record).raw);
    else entries.push(parseEntry(record));
  }
  return { entries, touched: [...touched] };
}

/** Reads `H 100644 <object> 0\t<path>`. */
function parseEntry(record: string): IndexEntry {
  const tab = record.indexOf('\t');
  const raw = record.slice(tab + 1);
  return { tag: record.charAt(0), id: record.slice(2, tab - 2), file: decodePath(raw), raw };
}

export const SYMLINK = '120000';
