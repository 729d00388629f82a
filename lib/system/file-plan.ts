import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import * as z from 'zod';
import { DeckError } from './errors';
import { ancestorsOf, isFile, isInside, readText, updateText } from './files';
import { beforeWrite } from './write-guard';
import { editYaml, type YamlEdit } from './yaml-edit';

export const fileChangeSchema = z.object({
  file: z.string(),
  change: z.enum(['created', 'edited', 'overwritten', 'kept']),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

/** One file as it is and as it is to be. A dry run is a list of these. */
export interface PlannedFile extends FileChange {
  before: string | null;
  after: string;
}

function planFile(
  file: string,
  change: 'edited' | 'overwritten',
  make: (before: string | null) => string,
): PlannedFile {
  const before = readText(file);
  const obstacle = before === null ? ancestorsOf(file).find(isFile) : undefined;
  if (obstacle) {
    throw new DeckError('conflict', 'This is a file, where a folder belongs.', 'Move it away.', { file: obstacle });
  }
  const after = make(before);
  return { file, before, after, change: before === null ? 'created' : before === after ? 'kept' : change };
}

/** Writes the text where there is no file yet, or over one if `overwrite` is set. */
export const planText = (file: string, text: string, overwrite = false): PlannedFile =>
  planFile(file, 'overwritten', (before) => (overwrite ? text : (before ?? text)));

/** Gives a file its next text, in which nothing of a person's is lost. */
export const planEdited = (file: string, text: string): PlannedFile => planFile(file, 'edited', () => text);

/** Edits a YAML file, which starts as `initial` if it is absent. */
export const planEdits = (file: string, edits: readonly YamlEdit[], initial = ''): PlannedFile =>
  planFile(file, 'edited', (before) => editYaml(file, before ?? initial, edits));

/** Writes all the files or none: after a failure, what was written is taken back. */
export async function applyFiles(files: readonly PlannedFile[]): Promise<void> {
  const changed = files.filter(({ change }) => change !== 'kept');
  for (const { file } of changed) await beforeWrite(file);
  const undo: (() => void | Promise<void>)[] = [];
  try {
    for (const { file, before, after } of changed) {
      if (before !== null) {
        await replaceUnchanged(file, before, after);
        undo.push(() => replaceUnchanged(file, after, before));
        continue;
      }
      const top = mkdirSync(path.dirname(file), { recursive: true });
      const made = top ? ancestorsOf(path.dirname(file)).filter((dir) => isInside(top, dir)) : [];
      undo.push(...made.reverse().map((dir) => () => rmdirSync(dir)));
      await replaceUnchanged(file, null, after);
      undo.push(() => rmSync(file));
    }
  } catch (error) {
    // One step that cannot be taken back must not stop the others, nor hide the cause.
    for (const step of undo.reverse()) await Promise.allSettled([Promise.resolve().then(step)]);
    throw error;
  }
}

function replaceUnchanged(file: string, before: string | null, after: string): Promise<void> {
  return updateText(file, (now) => {
    if (now !== before) throw changedMeanwhile(file);
    return after;
  });
}

function changedMeanwhile(file: string): DeckError {
  const message = 'A file changed while deck was working, so nothing was written.';
  return new DeckError('conflict', message, 'Try again.', { file });
}

const CONTEXT_LINES = 3;

/** The change as `diff -u` prints it; empty when there is none. `before` is null for a new file. */
export function unifiedDiff(file: string, before: string | null, after: string): string {
  const patch = structuredPatch(file, file, before ?? '', after, undefined, undefined, { context: CONTEXT_LINES });
  if (patch.hunks.length === 0) return '';
  return `--- ${before === null ? '/dev/null' : file}\n+++ ${file}\n${formatPatch(patch, OMIT_HEADERS)}`;
}
