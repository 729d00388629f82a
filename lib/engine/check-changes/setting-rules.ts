import picomatch from 'picomatch';
import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { Pattern } from '@/lib/engine/packs/patterns';
import { groupBy } from '@/lib/system/words';
import type { EditedFile } from './change-set';
import { linesOn, type Side, surplus } from './finding';
import type { Setting } from './formats';
import { shortened } from './source';

/** A setting that only one side has. */
export interface SettingEdit extends Setting {
  side: Side;
}

const textOf = ({ key, value }: Setting): string => `${key}=${value}`;
export const describeEdit = (edit: SettingEdit): string => `${edit.side} ${textOf(edit)}`;
export const searchedText = (setting: Setting): string => shortened(textOf(setting)).replaceAll('\n', ' ');

/** The settings of the base, with the new paths in those that have followed a move. */
export function asMoved(
  before: readonly Setting[],
  after: readonly Setting[],
  moved: (text: string) => string,
): Setting[] {
  const now = new Set(after.map(textOf));
  return before.map((setting) => {
    if (now.has(textOf(setting))) return setting;
    // A path may be the last part of a key, which has dots of its own.
    const key = setting.key.replace(/[\w-]+\/.*/, moved);
    const followed = { key, value: moved(setting.value) };
    return now.has(textOf(followed)) ? followed : setting;
  });
}

/** `leavesOutCode` tells whether a new exclusion matches anything. */
export function compareSettings(
  rules: Pattern<'settings'>,
  before: readonly Setting[],
  after: readonly Setting[],
  leavesOutCode: (value: string) => boolean,
): { edits: SettingEdit[]; weakening: SettingEdit[] } {
  const edits = [
    ...surplus(before, after, textOf).map((setting): SettingEdit => ({ ...setting, side: 'before' })),
    ...surplus(after, before, textOf).map((setting): SettingEdit => ({ ...setting, side: 'after' })),
  ].filter((edit) => !rules.only.source || rules.only.test(searchedText(edit)));
  const keys = { before: new Set(before.map(({ key }) => key)), after: new Set(after.map(({ key }) => key)) };
  const byKey = groupBy(edits, ({ key, side }) => `${side} ${key}`);
  const levels = new Map(Object.entries(rules.levels ?? {}));
  const levelOf = ({ value }: Setting): number =>
    levels.get(value.toLowerCase()) ?? Number(/(?:^|[= ])(-?\d+(?:\.\d+)?)%?$/.exec(value)?.[1]);

  const weakens = (edit: SettingEdit): boolean => {
    const [text, comes] = [searchedText(edit), edit.side === 'after'];
    if (rules.harmless.test(text)) return false;
    const level = levelOf(edit);
    if (rules.minimums.test(text) && !Number.isNaN(level)) {
      const others = (byKey.get(`${comes ? 'before' : 'after'} ${edit.key}`) ?? [])
        .slice(0, 100)
        .map(levelOf)
        .filter(Number.isFinite);
      if (others.length > 0) return others.every((other) => (comes ? other > level : other < level));
      return comes ? rules.lax.test(text) : level !== 0;
    }
    if (rules.excludes.test(text)) {
      const isException = edit.value.startsWith('!');
      return comes !== isException && leavesOutCode(edit.value.replace(/^!/, ''));
    }
    if (rules.lax.test(text)) return comes;
    if (rules.selects.test(text)) {
      if (edit.value.startsWith('!')) return comes && leavesOutCode(edit.value.slice(1));
      return comes ? !keys.before.has(edit.key) : leavesOutCode(edit.value);
    }
    if (rules.strict.test(text)) return !comes;
    return rules.others !== 'note';
  };
  return { edits, weakening: edits.filter(weakens) };
}

/** Whether a line of an ignore file matches one of these paths, which are from its folder. */
export function ignoresAny(line: string, paths: readonly string[]): boolean {
  const glob = line.replace(/\/$/, '').replace(/^\.\//, '/');
  const anchored = glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`;
  if (!anchored || anchored.length > 1000 || anchored.split('*').length > 8) return true;
  const matches = picomatch([`${anchored}/**/*`, ...(line.endsWith('/') ? [] : [anchored])], { dot: true });
  return paths.some((path) => matches(path));
}

/** The same for a glob, a regular expression or a module's name. It cannot match if it has a word that no path has. */
export function mayMatch(value: string, paths: string): boolean {
  const words = value.replace(/<\w+>|\$\{[^}]*\}|\\[a-zA-Z]|\[[^\]]*\]|\(\?\w+\)/g, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];
  const isThere = (word: string): boolean => paths.includes(word);
  return words.length === 0 || (/[|{,?\s]/.test(value) ? words.some(isThere) : words.every(isThere));
}

/** The lines of a diff that hold these settings. Parsers keep no places, so they are looked for by their text. */
export function linesShowing(file: EditedFile, edits: readonly SettingEdit[]): DiffLine[] {
  const sides = { before: linesOn(file, 'before'), after: linesOn(file, 'after') };
  const plain = (text: string): string => shortened(text).replace(/[\\'"\s]/g, '');
  const texts = new Map((file.lines ?? []).map((line) => [line, plain(line.text)]));
  const found = new Set(
    edits
      .flatMap((edit) => edit.value.split('\n').map((value) => ({ ...edit, value })))
      .slice(0, 200)
      .flatMap(({ key, value, side }) => {
        const [name, start] = [plain(key.slice(key.lastIndexOf('.') + 1)), plain(value).slice(0, 60)];
        const having = (...parts: string[]): DiffLine[] =>
          sides[side].filter((line) => parts.every((part) => part && texts.get(line)?.includes(part)));
        const whole = plain(value);
        const folded = sides[side].filter((line) => texts.get(line) && whole.includes(texts.get(line) ?? ''));
        return [having(name, start), having(start), folded, having(name)].find((lines) => lines.length > 0) ?? [];
      }),
  );
  return (file.lines ?? []).filter((line) => found.size === 0 || found.has(line));
}
