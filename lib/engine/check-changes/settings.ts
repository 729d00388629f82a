import { fileMatcher, type Pattern, type Patterns } from '@/lib/engine/packs/patterns';
import type { Format } from '@/lib/engine/packs/schemas/patterns';
import { cached } from '@/lib/system/cache';
import { groupBy, unique } from '@/lib/system/words';
import type { ChangeSet, EditedFile } from './change-set';
import { finding, folderOf, pathOn, readTexts, readVersions, type Side, subject, textsOf } from './finding';
import { parseTree, settingsIn } from './formats';
import { foldersOf, movesIn } from './moves';
import { checksIn, lossOf, type PipelineCheck } from './pipelines';
import type { CheckChange } from './schema';
import {
  asMoved,
  compareSettings,
  describeEdit,
  ignoresAny,
  linesShowing,
  mayMatch,
  type SettingEdit,
} from './setting-rules';
import { languageOf, shortened } from './source';

type Rules = Pattern<'settings'>;

export function settingsRulesOf(patterns: Patterns, file: string): Rules[] {
  const found = patterns.settings.filter((rules) => rules.matches(file));
  return found.length > 0 && patterns.isSearched(file) ? found : [];
}

const BY_EXTENSION = new Map<string | undefined, Format>([
  ...(['json', 'yaml', 'toml', 'ini', 'xml'] as const).map((format) => [format, format] as const),
  ['jsonc', 'json'],
  ['yml', 'yaml'],
  ['cfg', 'ini'],
]);

function formatOf(patterns: Patterns, rules: Rules, file: string): Format {
  const given = cached(`formats ${rules.id}`, [rules], () =>
    Object.entries(rules.formats ?? {}).map(([glob, format]) => ({ matches: fileMatcher([glob]), format })),
  );
  const format = given.find(({ matches }) => matches(file))?.format ?? BY_EXTENSION.get(file.split('.').at(-1));
  return format ?? (languageOf(patterns, file) ? 'code' : 'lines');
}

const treeOf = (patterns: Patterns, rules: Rules, file: string, text: string): unknown =>
  parseTree(text, {
    format: formatOf(patterns, rules, file),
    language: languageOf(patterns, file),
    namedBy: rules.named_by,
  });

/** What one entry of the patterns says of one file. */
interface Judgement {
  kind: 'config' | 'ci';
  isBroken?: boolean;
  edits: SettingEdit[];
  weakening: SettingEdit[];
}

export async function findSettingChanges(set: ChangeSet, patterns: Patterns): Promise<CheckChange[]> {
  const rulesOf = ({ from, path }: EditedFile): Rules[] =>
    unique(unique([from ?? path, path]).flatMap((each) => settingsRulesOf(patterns, each)));
  const files = set.files.filter((file) => rulesOf(file).length > 0);
  if (files.length === 0) return [];
  const [textOf, before, after] = await Promise.all([
    readVersions(set, files),
    set.paths('before'),
    set.paths('after'),
  ]);
  const folders = { before: foldersOf(before), after: foldersOf(after) };
  const followMoves = movesIn(set.files, folders.after);
  const codeIn = codeFinder(patterns, after);
  const successors = new Map<Rules, Map<string, PipelineCheck[]>>();
  for (const rules of unique(files.flatMap(rulesOf)).filter(({ commands }) => commands.source)) {
    // A check may have moved to another file, or run there already.
    const texts = await readTexts(
      set,
      'after',
      after.filter((path) => rules.matches(path) && patterns.isSearched(path)),
    );
    const checks = [...texts].flatMap(([path, text]) => checksIn(patterns, rules, treeOf(patterns, rules, path, text)));
    successors.set(
      rules,
      groupBy(checks, ({ essence }) => essence),
    );
  }

  const judge = (file: EditedFile, rules: Rules): Judgement => {
    const kind = rules.kind ?? 'config';
    const treeOn = (side: Side): unknown => {
      const [path, text] = [pathOn(file, side), textOf(file, side)];
      if (
        path === null ||
        !rules.matches(path) ||
        (side === 'before' && movesAway(file, folders.after) && !rules.commands.source)
      )
        return {};
      return text === undefined ? undefined : treeOf(patterns, rules, path, text);
    };
    const [old, next] = [treeOn('before') ?? {}, treeOn('after')];
    // The settings of a folder that comes or goes as a whole take nothing from the code that was there and stays.
    const folder = folderOf(file.path);
    const isWithFolder =
      kind === 'config' &&
      !/(?:^|\/)\./.test(folder) &&
      (file.isRemoved ? !folders.after.has(folder) : file.from === null && !folders.before.has(folder));
    if (next === undefined) return { kind, isBroken: !isWithFolder, edits: [], weakening: [] };
    const isIgnoreFile = formatOf(patterns, rules, file.path) === 'ignore';
    const leavesOutCode = (value: string): boolean =>
      isIgnoreFile ? ignoresAny(value, codeIn(folder).paths) : mayMatch(value, codeIn('').text);
    const moved = (text: string): string => followMoves(shortened(text), kind === 'ci' ? '' : folder);
    const now = settingsIn(next);
    const then = asMoved(settingsIn(old), now, moved);
    const { edits: all, weakening } = compareSettings(rules, then, now, leavesOutCode);
    const edits = rules.notes === false ? [] : all;
    if (isWithFolder || (file.from === null && fileMatcher(rules.on_request ?? [])(file.path)))
      return { kind, edits, weakening: [] };
    if (!rules.commands.source) return { kind, edits, weakening };
    const lost = checksIn(patterns, rules, old).flatMap((check) =>
      lossOf(patterns, rules, check, moved(check.value), successors.get(rules)),
    );
    return { kind, edits, weakening: lost };
  };
  return files.flatMap((file) =>
    report(
      file,
      rulesOf(file).map((rules) => judge(file, rules)),
    ),
  );
}

/** Its folder stays, so in the new one it applies to other code. */
const movesAway = ({ from, path }: EditedFile, folders: ReadonlySet<string>): boolean =>
  from !== null && folderOf(from) !== folderOf(path) && folders.has(folderOf(from));

/** The code and tests in a folder, from there. */
function codeFinder(patterns: Patterns, all: readonly string[]): (folder: string) => { paths: string[]; text: string } {
  const found = new Map<string, { paths: string[]; text: string }>();
  return (folder) => {
    const known = found.get(folder);
    if (known) return known;
    const prefix = folder && `${folder}/`;
    const paths = all
      .filter(
        (path) =>
          path.startsWith(prefix) && ['code', 'test'].includes(patterns.kindOf(path)) && patterns.isSearched(path),
      )
      .map((path) => path.slice(prefix.length));
    const code = { paths, text: paths.join('\n') };
    found.set(folder, code);
    return code;
  };
}

/** What takes a setting's place belongs to the finding, so that one more edit of it makes a new one. */
function withReplacements({ edits, weakening }: Judgement): SettingEdit[] {
  const wanted = new Set(weakening.map(({ key, side }) => `${side === 'before' ? 'after' : 'before'} ${key}`));
  return [...weakening, ...edits.filter(({ key, side }) => wanted.has(`${side} ${key}`))];
}

function report(file: EditedFile, judgements: readonly Judgement[]): CheckChange[] {
  const broken = judgements.find(({ isBroken }) => isBroken);
  if (broken) {
    const lines = file.lines ?? [];
    const summary = 'This file cannot be read, so what it does to the checks is unknown.';
    return [finding({ kind: broken.kind, file: file.path, summary, lines, about: textsOf(lines) })];
  }
  const blocking = judgements.find(({ weakening }) => weakening.length > 0);
  const edits = judgements.flatMap((each) => (blocking ? withReplacements(each) : each.edits));
  if (edits.length === 0) return [];
  const keys = edits.map(({ key }) => key).filter(Boolean);
  const what = keys.length > 0 ? subject('setting', keys, 'changes', 'change') : 'The entries of this file change';
  const effect = blocking ? ', so less may be checked.' : ', in no way that is known to check less.';
  const summary = `${file.isRemoved ? 'This file is deleted' : what}${effect}`;
  const about = unique(edits.map(describeEdit));
  return [
    finding({ kind: blocking?.kind ?? 'edit', file: file.path, summary, lines: linesShowing(file, edits), about }),
  ];
}
