import type { EditedFile } from '@/lib/engine/check-changes/change-set';
import {
  type Edit,
  encodePatch,
  interleave,
  isChanged,
  type Patch,
  patchId,
  patchLength,
  signOf,
} from '@/lib/engine/diffs/patch';
import type { ChangedFile, DiffLine, FileKind, Secret } from '@/lib/engine/diffs/schema';
import { addedSecrets } from '@/lib/engine/diffs/secrets';
import { LIMITS } from '@/lib/system/limits';
import { maskFile } from '@/lib/system/mask';
import { digest } from '@/lib/system/names';
import { sizeInWords } from '@/lib/system/words';
import { type ComparedFile, editedFile, FileComparer, type FilePair } from './change-set';
import type { History, LoggedCommit } from './history';
import type { Listing } from './trial-merges';

interface DiffRequest {
  history: History;
  pairs: readonly FilePair[];
  /** The base's version of the files that it has changed since the task left it. */
  movedOnBase: Listing;
  /** Values to mask besides those of a known shape. */
  secrets: readonly string[];
  keepsSource: boolean;
  describe(file: string): { repo: string | null; kind: FileKind; owners: string[] };
}

export interface FilesRead {
  files: ChangedFile[];
  patches: Map<string, Patch>;
  /** As committed, for the search for changes to the checks. */
  edited: EditedFile[];
  secrets: Secret[];
  /** The files that are too large to search. */
  unsearched: string[];
}

/** Reads each changed file once: for its masked lines, for the secrets that it gains, and for its changed lines. */
export async function readFiles(request: DiffRequest): Promise<FilesRead> {
  const { history, pairs, keepsSource, describe } = request;
  const comparer = new FileComparer(history);
  const baseEdits = await editsOnBase(comparer, request);
  const read: FilesRead = { files: [], patches: new Map(), edited: [], secrets: [], unsearched: [] };
  let stored = 0;
  for await (const file of comparer.compare(pairs)) {
    const about = describe(file.path);
    const edited = editedFile(file);
    const difference = differenceOf(file, edited.lines);
    const isSmall = file.size <= LIMITS.wholeFileBytes && about.kind !== 'generated' && stored < LIMITS.wholeDiffBytes;
    const isKept = keepsSource && file.edits.length > 0 && stored < LIMITS.diffBytes;
    const patch = isKept ? patchOf(file, isSmall, request.secrets) : null;
    const id = patch && patchId(patch);
    if (patch && id) read.patches.set(id, patch);
    stored += patch ? patchLength(patch) : 0;
    read.edited.push(edited);
    read.secrets.push(...secretsOf(file).map((secret) => ({ ...secret, file: file.path, commit: null, difference })));
    if (file.unread === 'large' && file.after) read.unsearched.push(file.path);
    read.files.push({
      ...{ ...statusOf(file), ...about, difference, patch: id },
      added: file.edits.reduce((sum, { added }) => sum + added, 0),
      removed: file.edits.reduce((sum, { removed }) => sum + removed, 0),
      omitted: patch ? null : reasonToOmit(file, keepsSource),
      additions: about.kind === 'generated' ? [] : additionsOf(file.edits, baseEdits.get(file.path) ?? []),
    });
  }
  return read;
}

/** Secrets that a commit adds and a later one takes out. A merge that keeps the commits puts them on the base for good. */
export async function secretsInHistory(
  history: History,
  commits: readonly LoggedCommit[],
  pairs: readonly FilePair[],
  kindOf: (file: string) => FileKind,
): Promise<Secret[]> {
  const last = new Map(pairs.map((pair) => [pair.path, pair]));
  const passed = commits.flatMap(({ short, parents, changes }) =>
    changes
      .filter(({ file, after }) => parents.length < 2 && after.startsWith('100') && kindOf(file) !== 'generated')
      .filter(({ file, after }) => after !== last.get(file)?.after)
      .map(({ file, before, after }) => ({
        short,
        path: file,
        before: before.startsWith('100') ? before : undefined,
        after,
      })),
  );
  const [comparer, secrets] = [new FileComparer(history), [] as Secret[]];
  let elsewhere: string | undefined;
  let at = 0;
  for await (const file of comparer.compare(passed)) {
    const commit = passed[at++]?.short ?? null;
    if (secretsOf(file).length === 0) continue;
    // One that is still in the change has been found, and one that moved with its file was on the base.
    const sides = pairs.flatMap(({ before, after }) => [before, after]);
    elsewhere ??= [
      ...(await comparer.texts(new Map(sides.flatMap((side) => (side ? [[side, side]] : []))))).values(),
    ].join('\n');
    const gone = secretsOf({ ...file, beforeText: `${file.beforeText}\n${elsewhere}` });
    secrets.push(...gone.map((secret) => ({ ...secret, file: file.path, commit, difference: digest(file.afterText) })));
  }
  return secrets;
}

function patchOf(file: ComparedFile, whole: boolean, secrets: readonly string[]): Patch | null {
  const before = maskFile(file.renamedFrom ?? file.path, file.beforeText, secrets);
  const patch = encodePatch(interleave(before, maskFile(file.path, file.afterText, secrets), file.edits), whole);
  return patchLength(patch) > LIMITS.patchedFileBytes ? null : patch;
}

function reasonToOmit({ unread, size, edits }: ComparedFile, keepsSource: boolean): string | null {
  if (unread === 'binary') return `it is binary, ${sizeInWords(size)}`;
  if (unread === 'large' || (keepsSource && size > LIMITS.patchedFileBytes / 2 && edits.length > 0))
    return `it is too large, at ${sizeInWords(size)}`;
  return keepsSource && edits.length > 0 ? 'the change is too large to keep all its lines' : null;
}

function secretsOf({ path, beforeText, afterText, unread, size }: ComparedFile): ReturnType<typeof addedSecrets> {
  if (unread !== 'binary') return addedSecrets(path, beforeText, afterText);
  // Text in UTF-16 looks binary.
  const [before = '', after = ''] = [beforeText, afterText].map((text) => text.replaceAll('\0', ''));
  return size <= LIMITS.wholeFileBytes ? addedSecrets(path, before, after) : [];
}

function differenceOf({ before, after, renamedFrom }: FilePair, lines: readonly DiffLine[] | null): string {
  const modes = [before, after].map((side) => side?.slice(0, 6));
  const content = lines?.filter(isChanged).map((line) => `${signOf(line)}${line.text}`) ?? after;
  return digest(JSON.stringify([renamedFrom, modes, content]));
}

function statusOf({
  path,
  renamedFrom,
  ...sides
}: FilePair): Pick<ChangedFile, 'path' | 'status' | 'renamed_from' | 'mode'> {
  const [before, after] = [sides.before, sides.after].map((side) => side?.slice(0, 6));
  return {
    path,
    status: renamedFrom ? 'renamed' : !before ? 'added' : after ? 'modified' : 'removed',
    renamed_from: renamedFrom ?? null,
    mode: before && after && before !== after ? { before, after } : null,
  };
}

async function editsOnBase(comparer: FileComparer, { pairs, movedOnBase }: DiffRequest): Promise<Map<string, Edit[]>> {
  const moved = pairs.flatMap(({ path, renamedFrom = path, before }) => {
    const after = movedOnBase.get(renamedFrom);
    return before && after ? [{ path, before, after }] : [];
  });
  const edits = new Map<string, Edit[]>();
  for await (const file of comparer.compare(moved)) edits.set(file.path, file.edits);
  return edits;
}

/** The tests run on the merge, where the base's own edits above a line have given it another number. */
function additionsOf(edits: readonly Edit[], onBase: readonly Edit[]): ChangedFile['additions'] {
  const isShared = (theirs: Edit): boolean => edits.some(({ before }) => before === theirs.before);
  const others = onBase.filter((edit) => !isShared(edit));
  return edits
    .filter(({ added }) => added > 0)
    .map(({ before, after, added }) => {
      const above = others.filter((edit) => edit.before < before);
      return [after + 1, added, after + 1 + above.reduce((shift, edit) => shift + edit.added - edit.removed, 0)];
    });
}
