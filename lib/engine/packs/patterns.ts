import picomatch from 'picomatch';
import type { Knowledge } from '@/lib/engine/knowledge';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { shippedPackDirs } from '@/lib/engine/workspace/workspace';
import { cached } from '@/lib/system/cache';
import { DeckError, formatSource, messageOf, type Source } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { suggestName } from '@/lib/system/nearest';
import { packagePath } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { readYaml, valueAt, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile, parseFileOnce } from '@/lib/system/yaml-schema';
import { type Expression, expressionOf } from './expression';
import { readPacks } from './load';
import { type PatternsFile, patternsFileSchema, SECTIONS, type Section } from './schemas/patterns';

type Entry<S extends Section> = PatternsFile[S][number];
type ExpressionKey<S extends Section> = (typeof SECTIONS)[S]['expressions'][number];

/** An entry after overrides, with its expressions compiled. Paths are from the top of a checkout. */
export type Pattern<S extends Section> = Omit<Entry<S>, ExpressionKey<S>> &
  Record<ExpressionKey<S>, Expression> & { isShipped: boolean; matches(file: string): boolean };

export type Patterns = { [S in Section]: Pattern<S>[] } & {
  /** It is the same on every machine. */
  digest: string;
  /** The entries that the team has added or changed. */
  own: { name: string; digest: string; onlyFindsMore: boolean; source: () => Source }[];
  kindOf(file: string): 'code' | 'test' | 'generated' | 'other';
  /** Whether it may hold the project's own tests and settings, as a generated file or a fixture does not. */
  isSearched(file: string): boolean;
};

/** Those that ship with deck, under those of the team's packs. Use as `knowledge.part(readPatterns)`. */
export function readPatterns(knowledge: Knowledge): Patterns {
  const own = knowledge.part(readPacks).packs.map(({ dir }) => dir);
  return patternsOf(own, knowledge.warnings);
}

interface PackFile {
  yaml: YamlFile;
  parsed: PatternsFile;
  isShipped: boolean;
}

/** The same for given packs. */
export function patternsOf(packDirs: readonly string[], warnings: Problem[]): Patterns {
  const shipped = [packagePath('packs', 'core'), ...shippedPackDirs()];
  const files = unique([...shipped, ...packDirs]).flatMap((dir): PackFile[] => {
    const yaml = readYaml(configFile(dir, 'patterns'));
    if (!yaml.exists) return [];
    const isShipped = shipped.includes(dir);
    const parsed = isShipped
      ? parseFileOnce('patterns', yaml, patternsFileSchema, warnings)
      : parsePatterns(yaml, warnings);
    return [{ yaml, parsed, isShipped }];
  });
  const key = files.map(({ yaml }) => yaml);
  return cached('patterns', key, () => compile(files));
}

/** Also refuses an expression that is not RE2. */
export function parsePatterns(yaml: YamlFile, warnings: Problem[]): PatternsFile {
  const parsed = parseFile(yaml, patternsFileSchema, warnings);
  for (const section of Object.keys(SECTIONS) as Section[]) {
    for (const [index, entry] of parsed[section].entries()) {
      if (!entry.overrides) requireKeys(section, entry, yaml.sourceOf([section, index]));
      for (const key of SECTIONS[section].expressions) {
        try {
          for (const each of textsAt(entry, key)) expressionOf([each], { isShipped: false, ignoresCase: false });
        } catch (error) {
          const message = `"${key}" of ${entry.id} cannot be used: ${messageOf(error)}.`;
          const next = 'Use RE2 syntax, which has no lookaround and no backreference.';
          throw new DeckError('invalid_file', message, next, yaml.sourceOf([section, index, key]));
        }
      }
    }
  }
  return parsed;
}

function requireKeys(section: Section, entry: { id: string }, source: Source): void {
  const key = SECTIONS[section].required.find((each) => !(each in entry));
  if (key) throw new DeckError('invalid_file', `The entry ${entry.id} has no "${key}".`, 'Add that key.', source);
}

const textsAt = (entry: object, key: string): string[] => (valueAt(entry, [key]) as string[] | undefined) ?? [];

function merge<S extends Section>(section: S, files: readonly PackFile[]) {
  const merged = new Map<string, { entry: Entry<S>; isShipped: boolean; source: () => Source }>();
  for (const { yaml, parsed, isShipped } of files) {
    for (const [index, given] of parsed[section].entries()) {
      const source = (): Source => yaml.sourceOf([section, index]);
      const earlier = merged.get(given.id);
      if (earlier && !given.overrides) {
        const message = `The entry ${given.id} is declared at ${formatSource(earlier.source())} already.`;
        throw new DeckError('conflict', message, 'Add "overrides: true" to change it, or choose another id.', source());
      }
      if (!earlier && given.overrides) {
        const message = `No earlier entry of "${section}" has the id ${given.id}.`;
        throw new DeckError('invalid_file', message, suggestName(given.id, merged.keys()), source());
      }
      merged.set(given.id, { entry: { ...earlier?.entry, ...given }, isShipped, source });
    }
  }
  return [...merged.values()];
}

function compile(files: readonly PackFile[]): Patterns {
  const entries: unknown[] = [];
  const own: Patterns['own'] = [];
  const list = <S extends Section>(section: S): Pattern<S>[] =>
    merge(section, files).flatMap(({ entry, isShipped, source }) => {
      entries.push([section, entry]);
      // What counts as an assertion also decides which tests have kept theirs.
      const canHide = entry.overrides || ('means' in entry && (entry.means === 'idle' || entry.means === 'assertion'));
      const onlyFindsMore = !canHide && ['markers', 'settings', 'runners'].includes(section);
      if (!isShipped)
        own.push({ name: `${section}.${entry.id}`, digest: digest(JSON.stringify(entry)), onlyFindsMore, source });
      if (entry.enabled === false) return [];
      const options = { isShipped, ignoresCase: section === 'settings' || section === 'commands' };
      const expressions = SECTIONS[section].expressions.map((key) => [key, expressionOf(textsAt(entry, key), options)]);
      return { ...entry, ...Object.fromEntries(expressions), isShipped, matches: fileMatcher(textsAt(entry, 'files')) };
    });
  const lists = {
    ...{ kinds: list('kinds'), languages: list('languages'), tests: list('tests'), markers: list('markers') },
    ...{ settings: list('settings'), runners: list('runners'), commands: list('commands') },
  };
  const is = (kind: Entry<'kinds'>['kind'], file: string): boolean =>
    lists.kinds.some((each) => each.kind === kind && each.matches(file));
  return {
    ...lists,
    own,
    digest: digest(JSON.stringify(entries)),
    isSearched: (file) => !is('generated', file) && !is('fixture', file),
    kindOf(file) {
      if (is('generated', file)) return 'generated';
      if (is('fixture', file) || is('test', file)) return 'test';
      return is('code', file) ? 'code' : 'other';
    },
  };
}

/** A glob without `/` matches a name in any folder, and one after `!` leaves files out. */
export function fileMatcher(globs: readonly string[]): (file: string) => boolean {
  const wanted = anyOf(globs.filter((glob) => !glob.startsWith('!')));
  const unwanted = anyOf(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (file) => wanted(file) && !unwanted(file);
}

function anyOf(given: readonly string[]): (file: string) => boolean {
  const globs = given.filter(Boolean).map((glob) => glob.replace(/\/$/, '/**'));
  const joined = (some: string[]): RegExp =>
    new RegExp(
      some.map((glob) => picomatch.makeRe(glob.replace(/^\//, ''), { dot: true }).source).join('|') || '(?!)',
      's',
    );
  // Most commands ask for few of them, so each is compiled on first use.
  let compiled: { name: RegExp; path: RegExp } | undefined;
  return (file) => {
    compiled ??= {
      name: joined(globs.filter((glob) => !glob.includes('/'))),
      path: joined(globs.filter((glob) => glob.includes('/'))),
    };
    return compiled.name.test(file.slice(file.lastIndexOf('/') + 1)) || compiled.path.test(file);
  };
}
