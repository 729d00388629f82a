import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { ChangeSet, EditedFile } from '@/lib/engine/check-changes/change-set';
import { type Edit, interleave, isChanged } from '@/lib/engine/diffs/patch';
import { splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { GITLINK } from './content';
import type { History } from './history';
import { type Listing, TrialMerges } from './trial-merges';

/** One file that differs. A side is its mode and blob id, or undefined where it does not exist. */
export interface FilePair {
  path: string;
  /** Its path before, where it was renamed. */
  renamedFrom?: string;
  before: string | undefined;
  after: string | undefined;
}

/** Two versions of a file. A side that does not exist is empty. */
export interface ComparedFile extends FilePair {
  beforeText: string;
  afterText: string;
  edits: Edit[];
  /** Why it has no lines. */
  unread: 'binary' | 'large' | null;
  size: number;
}

const idOf = (side: string | undefined): string => side?.slice(7) ?? '';
const isBlob = (side: string | undefined): side is string => side !== undefined && !side.startsWith(GITLINK);
const RENAME_CANDIDATES = 2000;
const BATCH_BYTES = 32 * 1024 * 1024;

/** Compares any versions of files, with a few calls of git for all of them. It changes nothing in the repository. */
export class FileComparer {
  private readonly sizes = new Map<string, number>();

  constructor(private readonly history: History) {}

  /** A removed file and a new one that is much like it become one. */
  async withRenames(pairs: readonly FilePair[]): Promise<FilePair[]> {
    const isLoose = ({ before, after }: FilePair): boolean => (!before && isBlob(after)) || (isBlob(before) && !after);
    const loose = pairs.filter(isLoose);
    if (!loose.some(({ before }) => before) || !loose.some(({ after }) => after)) return [...pairs];
    await this.readSizes(loose);
    // git prefers a source of the same name, so each keeps its own in a folder that tells which it is.
    const entries = (side: 'before' | 'after'): string[] =>
      loose.flatMap((pair, index) => (pair[side] ? `${pair[side]}\t${index}/x${path.posix.basename(pair.path)}` : []));
    const flags = ['-r', '-z', '--name-status', '--diff-filter=R', '--find-renames', `-l${RENAME_CANDIDATES}`];
    const records = splitRecords(await this.diffTrees(entries('before'), entries('after'), flags));
    const [renamed, gone] = [new Map<FilePair | undefined, FilePair>(), new Set<FilePair>()];
    for (let at = 0; at < records.length; at += 3) {
      const [source, target] = [1, 2].map((field) => loose[Number.parseInt(records[at + field] ?? '', 10)]);
      if (!source || !target) continue;
      renamed.set(target, { ...target, before: source.before, renamedFrom: source.path });
      gone.add(source);
    }
    return pairs.filter((pair) => !gone.has(pair)).map((pair) => renamed.get(pair) ?? pair);
  }

  /** In batches, so that a change of any size fits in memory. */
  async *compare(pairs: readonly FilePair[]): AsyncGenerator<ComparedFile> {
    await this.readSizes(pairs);
    let [batch, bytes]: [FilePair[], number] = [[], 0];
    for (const [index, pair] of pairs.entries()) {
      batch.push(pair);
      bytes += this.sizeOf(pair);
      if (bytes < BATCH_BYTES && index < pairs.length - 1) continue;
      yield* await this.compareBatch(batch);
      [batch, bytes] = [[], 0];
    }
  }

  /** The texts of some files. One that is binary or too large is left out. */
  async texts(files: Listing): Promise<Map<string, string>> {
    const pairs = [...files].map(([file, after]) => ({ path: file, before: undefined, after }));
    await this.readSizes(pairs);
    const blobs = await this.blobs(pairs.filter((pair) => this.sizeOf(pair) <= LIMITS.patchedFileBytes));
    return new Map(
      pairs.flatMap(({ path: file, after }) => {
        const content = blobs.get(idOf(after));
        return content && !content.includes(0) ? [[file, content.toString()] as const] : [];
      }),
    );
  }

  private async compareBatch(pairs: readonly FilePair[]): Promise<ComparedFile[]> {
    const isLarge = (pair: FilePair): boolean => this.sizeOf(pair) > LIMITS.scannedFileBytes;
    const blobs = await this.blobs(pairs.filter((pair) => !isLarge(pair) && idOf(pair.before) !== idOf(pair.after)));
    const files = pairs.map((pair): ComparedFile => {
      const [before = '', after = ''] = [pair.before, pair.after].map((side) =>
        side?.startsWith(GITLINK) ? `Subproject commit ${idOf(side)}\n` : blobs.get(idOf(side))?.toString(),
      );
      const isSame = idOf(pair.before) === idOf(pair.after);
      const unread = isSame ? null : isLarge(pair) ? 'large' : `${before}${after}`.includes('\0') ? 'binary' : null;
      const [beforeText, afterText] = isSame ? ['', ''] : [before, after];
      const whole = { before: 0, removed: countLines(beforeText), after: 0, added: countLines(afterText) };
      return {
        ...pair,
        beforeText,
        afterText,
        unread,
        size: this.sizeOf(pair),
        edits: unread || isSame ? [] : [whole],
      };
    });
    const edited = files.filter(({ before, after, edits }) => isBlob(before) && isBlob(after) && edits.length > 0);
    const edits = await this.editsOf(edited);
    for (const [index, file] of edited.entries()) file.edits = edits[index] ?? [];
    return files;
  }

  /** Of texts. They are compared under numbers and with `--text`, so that no name and no attribute can hide a change. */
  private async editsOf(pairs: readonly FilePair[]): Promise<Edit[][]> {
    if (pairs.length === 0) return [];
    const entries = (side: 'before' | 'after'): string[] =>
      pairs.map((pair, index) => `100644 ${idOf(pair[side])}\t${index}`);
    const flags = ['--patch', '--unified=0', '--text', '--no-renames', '--no-prefix'];
    const patch = await this.diffTrees(entries('before'), entries('after'), flags);
    const edits = pairs.map((): Edit[] => []);
    let current: Edit[] | undefined;
    for (const [, file, ...range] of `\n${patch}`.matchAll(
      /\n(?:diff --git (\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g,
    )) {
      const [before = 0, removed = 1, after = 0, added = 1] = range.map((each) => (each === undefined ? each : +each));
      if (file !== undefined) current = edits[Number(file)];
      else current?.push({ before: before - Math.sign(removed), removed, after: after - Math.sign(added), added });
    }
    return edits;
  }

  private async diffTrees(before: string[], after: string[], flags: string[]): Promise<string> {
    const scratch = mkdtempSync(path.join(tmpdir(), 'deck-diff-'));
    try {
      const objects = { written: scratch, read: path.join(this.history.checkout.commonDir, 'objects') };
      const plain = ['core.splitIndex', 'core.sparseCheckout', 'core.fsmonitor', 'core.protectNTFS'].flatMap((name) => [
        '-c',
        `${name}=false`,
      ]);
      const treeOf = async (entries: string[], name: string): Promise<string> => {
        const options = { objects, indexFile: path.join(scratch, name) };
        await this.history.git([...plain, 'update-index', '-z', '--index-info'], {
          ...options,
          input: `${entries.join('\0')}\0`,
        });
        return (await this.history.git([...plain, 'write-tree'], options)).trim();
      };
      const trees = await Promise.all([treeOf(before, 'before'), treeOf(after, 'after')]);
      return await this.history.git(['diff-tree', ...flags, ...trees], { objects, encoding: 'latin1' });
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  private blobs(pairs: readonly FilePair[]): Promise<Map<string, Buffer>> {
    const ids = blobIdsOf(pairs);
    return ids.length === 0
      ? Promise.resolve(new Map())
      : new TrialMerges(this.history).blobs(new Map(ids.map((id) => [id, id])));
  }

  private sizeOf({ before, after }: FilePair): number {
    return Math.max(...[before, after].map((side) => this.sizes.get(idOf(side)) ?? 0));
  }

  private async readSizes(pairs: readonly FilePair[]): Promise<void> {
    const ids = blobIdsOf(pairs).filter((id) => !this.sizes.has(id));
    if (ids.length === 0) return;
    const listed = await this.history.git(['cat-file', '--batch-check'], { input: `${ids.join('\n')}\n` });
    for (const [id = '', , size] of listed.split('\n').map((line) => line.split(' ')))
      this.sizes.set(id, Number(size) || 0);
  }
}

const blobIdsOf = (pairs: readonly FilePair[]): string[] =>
  unique(pairs.flatMap(({ before, after }) => [before, after].filter(isBlob).map(idOf)));

function countLines(text: string): number {
  let count = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function editedFile({
  path: file,
  renamedFrom,
  before,
  after,
  unread,
  size,
  ...rest
}: ComparedFile): EditedFile {
  const isRead = !unread && size <= LIMITS.patchedFileBytes;
  return {
    ...{ path: file, from: before ? (renamedFrom ?? file) : null, isRemoved: !after },
    lines: isRead ? interleave(rest.beforeText, rest.afterText, rest.edits).filter(isChanged) : null,
  };
}

/** `head` is a commit that has the files which do not differ. */
export function changeSetOf(
  history: History,
  head: string,
  pairs: readonly FilePair[],
  given: Pick<ChangeSet, 'files' | 'gates'>,
): ChangeSet {
  let listed: Promise<Listing> | undefined;
  const versionOf = async (side: 'before' | 'after'): Promise<Listing> => {
    listed ??= new TrialMerges(history).list(head);
    const files = new Map(await listed);
    for (const { path: file, renamedFrom = file } of pairs) for (const name of [file, renamedFrom]) files.delete(name);
    for (const pair of pairs)
      if (pair[side]) files.set((side === 'before' && pair.renamedFrom) || pair.path, pair[side]);
    return files;
  };
  const versions = new Map<string, Promise<Listing>>();
  const version = (side: 'before' | 'after'): Promise<Listing> => {
    const files = versions.get(side) ?? versionOf(side);
    versions.set(side, files);
    return files;
  };
  const comparer = new FileComparer(history);
  return {
    ...given,
    paths: async (side) => [...(await version(side)).keys()],
    async read(side, paths) {
      const files = await version(side);
      return comparer.texts(new Map(paths.flatMap((file) => (files.has(file) ? [[file, files.get(file) ?? '']] : []))));
    },
  };
}
