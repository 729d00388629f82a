import type { Pattern, Patterns } from '@/lib/engine/packs/patterns';
import { unique } from '@/lib/system/words';
import { isRecord } from '@/lib/system/yaml-read';
import { commandIs, commandsIn, essenceOf, isAsStrict } from './commands';
import { joinKeys, type Setting, settingsIn } from './formats';
import { compareSettings, type SettingEdit, searchedText } from './setting-rules';

/** A command of a CI file that checks something. */
export interface PipelineCheck extends Setting {
  essence: string;
  /** The settings of its step, its job and its file, each with its key from there, so that a job may be renamed. */
  around: Setting[];
}

export function checksIn(patterns: Patterns, rules: Pattern<'settings'>, tree: unknown): PipelineCheck[] {
  const holdsCommands = (node: unknown): boolean =>
    Array.isArray(node)
      ? node.some(holdsCommands)
      : isRecord(node) && Object.entries(node).some(([key, below]) => rules.commands.test(key) || holdsCommands(below));

  const visit = (node: unknown, outer: Setting[], path: string, counted: boolean): PipelineCheck[] => {
    if (Array.isArray(node)) return node.flatMap((item) => visit(item, outer, path, counted));
    if (!isRecord(node)) return [];
    const entries = Object.entries(node);
    const plain = entries.filter(([key, below]) => !rules.commands.test(key) && !holdsCommands(below));
    const own = plain.flatMap(([key, below]) => settingsIn(below, key));
    const counts = counted || own.some((each) => rules.when.test(searchedText(each)));
    // Events may be written as a list or as keys, so keys count as items too.
    const around = [...outer, ...own, ...plain.flatMap(([key, below]) => keysBelow(key, below))];
    return entries.flatMap(([key, below]) => {
      const commands = counts && rules.commands.test(key) ? scriptsIn(below).flatMap(commandsIn) : [];
      const beside = commands.map((value) => ({ key, value }));
      const checks = commands
        .filter((value) => commandIs(patterns, 'checks', value) && !commandIs(patterns, 'idle', value))
        .map((value) => ({
          ...{ key: joinKeys(path, key), value, essence: essenceInCi(patterns, value) },
          around: [...around, ...beside],
        }));
      return [...checks, ...visit(below, around, joinKeys(path, key), counts)];
    });
  };
  return visit(tree, [], '', !rules.when.source);
}

/** The names of its variables do not count, since the file itself gives their values. */
const essenceInCi = (patterns: Patterns, command: string): string =>
  essenceOf(patterns, command.replace(/\$(?:\w+|\{\w+\})/g, '$'));

const keysBelow = (key: string, node: unknown): Setting[] =>
  isRecord(node) ? Object.keys(node).map((value) => ({ key, value })) : [];

/** A list in a list is the words of one command. */
const scriptsIn = (node: unknown): string[] =>
  [node].flat().flatMap((item) => {
    if (Array.isArray(item)) return item.filter((word) => typeof word === 'string').join(' ');
    return typeof item === 'string' ? item : [];
  });

/** What keeps a check from running as it did, in whichever job and file it comes closest. */
export function lossOf(
  patterns: Patterns,
  rules: Pattern<'settings'>,
  check: PipelineCheck,
  afterMoves: string,
  byEssence: ReadonlyMap<string, readonly PipelineCheck[]> = new Map(),
): SettingEdit[] {
  // A command that no longer names any file takes them all.
  const wider = check.essence.split(' ').filter((word) => !/^[\w./][\w./-]*\.[a-z]+$/.test(word));
  const successors = unique([check.essence, wider.join(' '), essenceInCi(patterns, afterMoves)])
    .flatMap((essence) => byEssence.get(essence) ?? [])
    .filter(({ value }) => isAsStrict(patterns, check.value, value));
  let least: SettingEdit[] | undefined;
  for (const next of successors) {
    const { weakening } = compareSettings(rules, check.around, next.around, () => true);
    if (weakening.length === 0) return [];
    if (!least || next.key === check.key) least = weakening;
  }
  return least ?? [{ key: check.key, value: check.value, side: 'before' }];
}
