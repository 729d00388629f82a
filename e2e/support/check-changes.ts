import { diffLines } from 'diff';
import { findCheckChanges } from '@/lib/engine/check-changes/find';
import { isBlocking } from '@/lib/engine/check-changes/schema';
import { patternsOf } from '@/lib/engine/packs/patterns';

/** A file's text before and after, where null is no file. One text stands for a file that does not change. */
export type Files = Record<string, string | [before: string | null, after: string | null, from?: string]>;

function linesBetween(before: string, after: string) {
  let [old, next] = [0, 0];
  return diffLines(before, after).flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, '')
      .split('\n')
      .map((text) => ({ before: added ? null : ++old, after: removed ? null : ++next, text }))
      .filter(() => added || removed),
  );
}

export function changeSetOf(files: Files, commands: readonly string[] = []) {
  const sides = { before: new Map<string, string>(), after: new Map<string, string>() };
  const edited = Object.entries(files).flatMap(([path, given]) => {
    const [before, after, from = path] = typeof given === 'string' ? [given, given] : given;
    if (before !== null) sides.before.set(from, before);
    if (after !== null) sides.after.set(path, after);
    if (typeof given === 'string') return [];
    const lines = linesBetween(before ?? '', after ?? '');
    return { path, from: before === null ? null : from, isRemoved: after === null, lines };
  });
  return {
    files: edited,
    gates: commands.map((command) => ({ id: 'test', command, dir: '' })),
    paths: async (side: 'before' | 'after') => [...sides[side].keys()],
    read: async (side: 'before' | 'after', paths: readonly string[]) =>
      new Map(paths.flatMap((path) => (sides[side].has(path) ? [[path, sides[side].get(path) ?? ''] as const] : []))),
  };
}

export const changesIn = async (files: Files, commands: readonly string[] = []) =>
  (await findCheckChanges(changeSetOf(files, commands), patternsOf([], []))).changes;

const asWindowsSaves = (text: string | null) => text && `\uFEFF${text.replaceAll('\n', '\r\n')}`;

/** The kinds that are found, the notes in brackets. Throws unless files with CRLF and a BOM give the same. */
export async function kindsIn(files: Files, commands: readonly string[] = []): Promise<string> {
  const saved = Object.entries(files).map(([path, given]) => [
    path,
    typeof given === 'string' ? asWindowsSaves(given) : [asWindowsSaves(given[0]), asWindowsSaves(given[1]), given[2]],
  ]);
  const [plain, windows] = await Promise.all(
    [files, Object.fromEntries(saved)].map(async (each) =>
      (await changesIn(each, commands))
        .map((change) => (isBlocking(change) ? change.kind : `(${change.kind})`))
        .join(' '),
    ),
  );
  if (plain !== windows) throw new Error(`"${plain}" became "${windows}" with CRLF and a BOM.`);
  return plain ?? '';
}

/** Both versions of a text. */
export function edit(text: string, part: string | RegExp, replacement: string): [string, string] {
  const after = text.replace(part, replacement);
  if (after === text) throw new Error(`The text has no ${part}.`);
  return [text, after];
}
