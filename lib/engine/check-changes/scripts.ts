import type { Patterns } from '@/lib/engine/packs/patterns';
import { groupBy, unique } from '@/lib/system/words';
import type { ChangeSet, EditedFile } from './change-set';
import { commandIs, essenceOf, isAsStrict } from './commands';
import { finding, folderOf, linesOn, type Side, subject, surplus, textsOf } from './finding';
import { type FollowMoves, foldersOf, movesIn } from './moves';
import type { CheckChange } from './schema';
import { reachedScripts, type Script, type Step, scriptKey } from './script-reach';
import { linesShowing, type SettingEdit } from './setting-rules';
import { settingsRulesOf } from './settings';
import { languageOf, Source, shortened } from './source';
import { testPatternOf } from './test-file';

/** One script on both sides. It is missing from one on which no gate reaches it. */
type Versions = { name: string; gate: string } & Partial<Record<Side, Script>>;

export async function findScriptChanges(set: ChangeSet, patterns: Patterns): Promise<CheckChange[]> {
  if (set.gates.length === 0 || set.files.length === 0) return [];
  const [before, after] = await Promise.all([
    reachedScripts(set, patterns, 'before'),
    reachedScripts(set, patterns, 'after'),
  ]);
  const byFile = {
    before: groupBy(before.values(), ({ file }) => file),
    after: groupBy(after.values(), ({ file }) => file),
  };
  const files = set.files.filter(
    ({ from, path }) => from !== null && byFile.before.has(from) && patterns.isSearched(path),
  );
  const folders = foldersOf(files.length > 0 ? await set.paths('after') : []);
  const followMoves = movesIn(set.files, folders);
  return files.flatMap((file) => {
    const [old, next] = [byFile.before.get(file.from ?? '') ?? [], byFile.after.get(file.path) ?? []];
    const versions = unique([...old, ...next].map(({ name }) => name)).map((name): Versions => {
      const sides = { before: old.find((each) => each.name === name), after: next.find((each) => each.name === name) };
      return { name, gate: (sides.before ?? sides.after)?.gate ?? '', ...sides };
    });
    // The scripts of a package go with it.
    if (file.isRemoved && !folders.has(folderOf(file.path)) && versions.every(({ name }) => name)) return [];
    const [{ before: first, gate = '' } = {}] = versions;
    if (first?.program !== undefined) return programChange(patterns, file, gate, first.program, next[0]?.program);
    const stillRuns = stillRunning(patterns, after, byFile.after, file, followMoves);
    const changed = versions.filter((each) => textOf(each.before) !== textOf(each.after));
    return report(
      file,
      changed,
      changed.filter((each) => weakens(patterns, each, stillRuns)),
    );
  });
}

const textOf = (script: Script | undefined): string =>
  script ? [...script.steps.map(({ command }) => command), ...script.needs.map(({ name }) => name)].join('\n') : '';

/** Whether all that a script or a step of the base ran is still run by some gate. */
function stillRunning(
  patterns: Patterns,
  after: ReadonlyMap<string, Script>,
  byFile: ReadonlyMap<string, Script[]>,
  edited: EditedFile,
  followMoves: FollowMoves,
) {
  const essences = new Map<string, Map<string, Step[]>>();
  const has = (given: string, command: string): boolean => {
    const file = given === edited.from ? edited.path : given;
    const steps = () => (byFile.get(file) ?? []).flatMap((script) => script.steps);
    const known = essences.get(file) ?? groupBy(steps(), (step) => essenceOf(patterns, step.command));
    essences.set(file, known);
    return (
      known.get(essenceOf(patterns, command))?.some((step) => isAsStrict(patterns, command, step.command)) ?? false
    );
  };
  const isKept = ({ command, calls }: Step, file: string, seen: Set<Script>): boolean =>
    has(file, command) ||
    has(file, followMoves(command, folderOf(file))) ||
    commandIs(patterns, 'idle', command) ||
    (calls.length > 0 && calls.every((script) => isWhole(script, seen)));
  const isWhole = (script: Script, seen = new Set<Script>()): boolean =>
    seen.has(script) ||
    (seen.add(script) &&
      script.steps.every((step) => isKept(step, script.file, seen)) &&
      script.needs.every((each) => after.has(scriptKey(each)) || isWhole(each, seen)));
  return isWhole;
}

function weakens(
  patterns: Patterns,
  { name, before, after }: Versions,
  stillRuns: (script: Script) => boolean,
): boolean {
  if (before && !stillRuns(before)) return true;
  const [old, next] = [before?.steps ?? [], after?.steps ?? []];
  const added = surplus(next, old, ({ command }) => essenceOf(patterns, command));
  if (added.some(({ command }) => commandIs(patterns, 'lax', command) && !commandIs(patterns, 'idle', command)))
    return true;
  // A shell script that goes on after a failure has the result of its last command.
  const stops = next.some(({ command }) => /^set\s+(?:-\w*e|-o errexit)/.test(command));
  const [last, newLast] = [old, next].map((steps) => essenceOf(patterns, steps.at(-1)?.command ?? ''));
  return name === '' && !stops && last !== newLast;
}

function report(file: EditedFile, changed: readonly Versions[], weakened: readonly Versions[]): CheckChange[] {
  const shown = weakened.length > 0 ? weakened : changed;
  const [first] = shown;
  if (!first) return [];
  const edits = shown.flatMap(({ name, before, after }) => {
    const only = (side: Side, one?: Script, other?: Script): SettingEdit[] =>
      surplus(textOf(one).split('\n'), textOf(other).split('\n'), String)
        .filter(Boolean)
        .map((value) => ({ key: name, value, side }));
    const own = [...only('before', before, after), ...only('after', after, before)];
    // The line that was replaced is shown even where all of it stays.
    return own.length > 0 && before && after ? [...own, ...sameLine(name, before, own)] : own;
  });
  const names = shown.map(({ name }) => name);
  const what = first.name ? subject('script', names, 'changes', 'change') : 'This script changes';
  const runs = `The gate ${first.gate} runs ${names.length > 1 ? 'them' : 'it'}`;
  const summary = `${what}. ${runs}${weakened.length > 0 ? '' : ', and still runs all that it did'}.`;
  const lines = first.name ? linesShowing(file, edits) : (file.lines ?? []);
  const about = shown.map(({ name, before, after }) => JSON.stringify([name, textOf(before), textOf(after)]));
  const kind = weakened.length > 0 ? 'script' : 'edit';
  return [finding({ kind, file: file.path, summary, lines, about: first.name ? about : textsOf(lines) })];
}

const sameLine = (key: string, before: Script, edits: readonly SettingEdit[]): SettingEdit[] =>
  edits.some(({ side }) => side === 'before')
    ? []
    : before.steps.map(({ command }) => ({ key, value: command, side: 'before' }));

/** Nothing tells what an edit of a program does, so all but one of its comments or its layout blocks. */
function programChange(patterns: Patterns, file: EditedFile, gate: string, before: string, after = ''): CheckChange[] {
  if (settingsRulesOf(patterns, file.path).length > 0) return [];
  let lines = file.lines ?? [];
  if (testPatternOf(patterns, file.from ?? file.path) && patterns.kindOf(file.from ?? file.path) === 'test') {
    // Tests are edited all the time, and are searched as such. Only a new way out is left to find.
    lines = linesOn(file, 'after').filter(({ text }) => commandIs(patterns, 'exits', shortened(text)));
    if (lines.length === 0) return [];
  }
  const language = languageOf(patterns, file.path);
  const [old, next] = [before, after].map((text) =>
    new Source(text, language).code.replace(/[\s;,]+/g, '').replaceAll('"', "'"),
  );
  const isLong = lines.some(({ text }) => shortened(text) !== text);
  if (old === next && !isLong && file.lines !== null) return [];
  const summary = `This script ${file.isRemoved ? 'is deleted' : 'changes'}. The gate ${gate} runs it.`;
  return [finding({ kind: 'script', file: file.path, summary, lines, about: file.lines ? textsOf(lines) : [after] })];
}
