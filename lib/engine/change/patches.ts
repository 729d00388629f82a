import { lstatSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { LIMITS } from '@/lib/system/limits';
import { maskFile } from '@/lib/system/mask';
import { sizeInWords } from '@/lib/system/words';
import { GITLINK } from './content';
import type { History } from './history';
import type { FileDifference } from './task-files';

/** The hunks of one file, or why it has none. */
export interface Patch {
  hunks: string;
  omitted: string | null;
}

const omitted = (why: string): Patch => ({ hunks: '', omitted: why });

/** Each side is masked whole before the two are compared: a hunk alone may lack the line that marks a key as one. */
export async function patchOf(history: History, file: FileDifference, secrets: readonly string[]): Promise<Patch> {
  const [[oldMode, oldId] = [], [newMode, newId] = []] = [file.before?.split(' '), file.after?.split(' ')];
  if (oldId === newId) return { hunks: '', omitted: null };
  const scratch = mkdtempSync(path.join(tmpdir(), 'deck-patch-'));
  try {
    const sides = await Promise.all([
      readBlob(history, oldMode, oldId),
      file.uncommitted && newId && newMode !== GITLINK
        ? readFromDisk(history, file.path, scratch)
        : readBlob(history, newMode, newId),
    ]);
    const size = Math.max(...sides.map((side) => (typeof side === 'number' ? side : side.length)));
    if (size > LIMITS.patchedFileBytes) return omitted(`it is too large, at ${sizeInWords(size)}`);
    if (sides.some((side) => typeof side !== 'number' && side.includes(0)))
      return omitted(`it is binary, ${sizeInWords(size)}`);
    const [before = '', after = ''] = sides.map((side) => maskFile(file.path, side.toString(), secrets));
    if (before === after)
      return omitted(size === 0 ? 'it is empty' : 'it differs only in a masked secret, or in bytes that are not UTF-8');
    writeFileSync(path.join(scratch, 'a'), before);
    writeFileSync(path.join(scratch, 'b'), after);
    const flags = ['--no-index', '--no-ext-diff', '--no-textconv', '--no-color', '--text', '--unified=3'];
    const patch = await history.git(['-c', 'core.autocrlf=false', 'diff', ...flags, 'a', 'b'], {
      cwd: scratch,
      answers: [1],
    });
    return { hunks: patch.slice(patch.indexOf('\n@@') + 1), omitted: null };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The content, or only its size where that is past the limit. */
type Side = Buffer | number;

async function readBlob(history: History, mode?: string, id?: string, options = {}): Promise<Side> {
  if (id === undefined) return Buffer.alloc(0);
  if (mode === GITLINK) return Buffer.from(`Subproject commit ${id}\n`);
  const size = Number(await history.git(['cat-file', '-s', id], options));
  if (size > LIMITS.patchedFileBytes) return size;
  return Buffer.from(await history.git(['cat-file', 'blob', id], { ...options, encoding: 'latin1' }), 'latin1');
}

/** As a commit would hold it, after filters and line endings. The blob goes to `scratch`, so the repository stays untouched. */
async function readFromDisk(history: History, file: string, scratch: string): Promise<Side> {
  const { top, commonDir } = history.checkout;
  // A name that is not UTF-8 has one character for each byte.
  const found = (['utf8', 'latin1'] as const)
    .map((encoding) => Buffer.concat([Buffer.from(`${top}/`), Buffer.from(file, encoding)]))
    .map((name) => ({ name, stats: lstatSync(name, { throwIfNoEntry: false }) }))
    .find(({ stats }) => stats);
  if (!found?.stats) return Buffer.alloc(0);
  if (found.stats.isSymbolicLink()) return readlinkSync(found.name, 'buffer');
  if (found.stats.size > LIMITS.patchedFileBytes) return found.stats.size;
  const objects = { written: path.join(scratch, 'objects'), read: path.join(commonDir, 'objects') };
  mkdirSync(objects.written);
  const store = ['-c', 'core.safecrlf=false', 'hash-object', '-w', '--stdin', `--path=${file}`];
  const input = readFileSync(found.name, 'latin1');
  const id = await history.git(store, { input, encoding: 'latin1', objects });
  return readBlob(history, undefined, id.trim(), { objects });
}
