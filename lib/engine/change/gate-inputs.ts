import path from 'node:path';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, covers, type Gate, readGates, variablesIn } from '@/lib/engine/packs/gates';
import { isExclusion, keepsUsualInputs, namedInputs, USUAL_INPUTS } from '@/lib/engine/packs/schemas/gates';
import { scriptsNamedBy, wordsOf } from '@/lib/engine/packs/scripts';
import { ancestorsOf, isInside } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { digest } from '@/lib/system/names';
import { groupBy, unique } from '@/lib/system/words';
import { withInputs } from './report';

/** What a check reads besides its unit and all that impact it, or in place of them. */
export interface CheckInputs {
  /** The units that its command reaches into, or that its `inputs` add to the usual ones. */
  reads: string[];
  /**
   * For a gate with `inputs`: the name of the part that it reads of each unit, and the units that its globs lie in.
   * `units` is null where they are the usual ones.
   */
  only: { key: string; units: string[] | null } | null;
  /** It runs once, above the units, so in a monorepo all of them count. */
  readsWholeCheckouts?: boolean;
}

/** Paths are worked out below this folder, so that they come out the same on every machine. */
const ROOT = '/w/w/w/w/w/root';

interface Layout {
  folders: Map<string, string>;
  units: Map<string, string[]>;
}

function readLayout({ workspace: { repos, root } }: Knowledge): Layout {
  const layout: Layout = { folders: new Map(), units: new Map() };
  for (const { name, dir } of repos.values()) {
    if (dir === null) continue;
    const folder = path.join(ROOT, dir.startsWith(`${root}/`) ? dir.slice(root.length) : path.relative(root, dir));
    layout.folders.set(name, folder);
    layout.units.set(folder, [...(layout.units.get(folder) ?? []), name]);
  }
  return layout;
}

const unitsContaining = ({ units }: Layout, file: string): string[] =>
  ancestorsOf(file)
    .map((dir) => units.get(dir))
    .find(Boolean) ?? [];

/** The units that lie in each unit's folder. Use as `knowledge.part(nestedUnits)`. */
export function nestedUnits(knowledge: Knowledge): ReadonlyMap<string, string[]> {
  const layout = knowledge.part(readLayout);
  const nested = new Map<string, string[]>();
  for (const [name, folder] of layout.folders) {
    for (const outer of unitsContaining(layout, path.dirname(folder)))
      nested.set(outer, [...(nested.get(outer) ?? []), name]);
  }
  return nested;
}

export function inputsOfCheck(knowledge: Knowledge, gate: Gate, repo: string | null): CheckInputs {
  const template = commandOf(gate);
  const globs = gate.entry.inputs;
  if (!globs && repo !== null && !/\.\.|\$\{(?:deck\.root|repos\.)/.test(template)) return { reads: [], only: null };
  const layout = knowledge.part(readLayout);
  const cwd = folderOf(layout, repo);
  if (globs && !keepsUsualInputs(globs))
    return {
      reads: [],
      only: {
        key: digest(JSON.stringify([cwd, globs, scriptsNamedBy(template)])),
        units: unitsUnder(layout, cwd, namedInputs(globs), repo),
      },
    };
  const named = variablesIn(template).flatMap((name) => /^repos\.(.+)\.path$/.exec(name)?.[1] ?? []);
  const paths = wordsOf(commandIn(gate, cwd)).filter(
    (word) => !word.includes('$') && (word.includes('/') || repo === null),
  );
  const reached = paths.flatMap((word) => unitsContaining(layout, path.resolve(cwd, word)));
  const added = unitsUnder(layout, cwd, namedInputs(globs), repo);
  return {
    reads: unique([...named, ...reached, ...added]).filter((name) => name !== repo && layout.folders.has(name)),
    only: globs ? { key: digest(JSON.stringify(rulesOf(gate, cwd))), units: null } : null,
    readsWholeCheckouts: repo === null,
  };
}

const folderOf = ({ folders }: Layout, repo: string | null): string =>
  (repo === null ? ROOT : folders.get(repo)) ?? ROOT;

const commandIn = (gate: Gate, cwd: string): string =>
  commandOf(gate).replaceAll('${deck.root}', ROOT).replaceAll('${repo.abspath}', cwd);

/** A gate's `inputs` for one folder. Checks with equal rules share one part of each unit. */
interface InputRules {
  /** `inEachUnit`: it starts at the folder of the file's owner. Any other is a whole path. */
  globs: { glob: string; reads: boolean; inEachUnit: boolean }[];
  /** The scripts of the command that the globs might leave out. */
  scripts: string[];
}

function rulesOf(gate: Gate, cwd: string): InputRules {
  const { inputs = [] } = gate.entry;
  const isUsual = keepsUsualInputs(inputs);
  const globs = inputs
    .filter((entry) => entry !== USUAL_INPUTS)
    .map((entry) => {
      const [reads, glob] = [!isExclusion(entry), entry.replace(/^!/, '')];
      const inEachUnit = isUsual && !reads && !glob.startsWith('../');
      return { glob: inEachUnit ? glob : path.join(/* turbopackIgnore: true */ cwd, glob), reads, inEachUnit };
    });
  const scripts = scriptsNamedBy(commandIn(gate, cwd)).map((word) => path.resolve(cwd, word));
  if (!isUsual || scripts.length === 0) return { globs, scripts };
  const mayExclude = globMatcher(globs.flatMap(({ glob, reads }) => (reads ? [] : glob)));
  const isAtRisk = (script: string): boolean =>
    ancestorsOf(script).some((dir) => mayExclude(path.relative(dir, script)));
  return { globs, scripts: scripts.filter(isAtRisk) };
}

function unitsUnder(layout: Layout, cwd: string, globs: readonly string[], repo: string | null): string[] {
  const everyUnit = [...layout.folders.keys()];
  const units = globs.flatMap((glob) => {
    const fixed = path.join(cwd, glob).replace(/\/[^/]*[*?[].*$/s, '') || '/';
    const below = [...layout.folders].filter(([, folder]) => isInside(fixed, folder)).map(([name]) => name);
    const found = [...unitsContaining(layout, fixed), ...below];
    // A file that no unit owns is seen through the units of its checkout.
    return found.length > 0 || repo !== null ? found : everyUnit;
  });
  return unique([...(repo === null ? [] : [repo]), ...units]);
}

/** One file, as a unit sees it. */
export interface SeenFile {
  unit: string;
  /** From that unit's folder. */
  path: string;
  /** From its owner's folder, or from the checkout's top where no unit owns it. */
  fromOwner: string;
}

/** What one check's `inputs` say about files. */
export interface InputFilter {
  key: string;
  repo: string | null;
  /** A file that no glob matches counts as it would without `inputs`. */
  isUsual: boolean;
  /** It is the same in whichever folder the gate runs. */
  isShared: boolean;
  /** The units that its globs lie in. */
  units: string[];
  /** Whether the last glob that matches brings the file in. Undefined where none matches. */
  declares(file: SeenFile): boolean | undefined;
  /** The command runs it. */
  isRun(file: SeenFile): boolean;
}

/** The filter of each check whose gate has `inputs`. Use as `knowledge.part(inputFilters)`. */
export function inputFilters(knowledge: Knowledge): InputFilter[] {
  return knowledge
    .part(readGates)
    .filter(({ entry }) => entry.inputs)
    .flatMap((gate) => reposOfGate(gate, knowledge.graph.names).map((repo) => filterOf(knowledge, gate, repo)));
}

function filterOf(knowledge: Knowledge, gate: Gate, repo: string | null): InputFilter {
  const layout = knowledge.part(readLayout);
  const cwd = folderOf(layout, repo);
  const { globs, scripts } = rulesOf(gate, cwd);
  const matchers = globs.map((rule) => ({ ...rule, matches: globMatcher([rule.glob]) }));
  const pathOf = (file: SeenFile): string =>
    path.join(/* turbopackIgnore: true */ folderOf(layout, file.unit), file.path);
  const { only } = inputsOfCheck(knowledge, gate, repo);
  return {
    ...{ key: only?.key ?? '', repo, isUsual: !only?.units },
    isShared: scripts.length === 0 && globs.every(({ inEachUnit }) => inEachUnit),
    units: only?.units ?? unitsUnder(layout, cwd, namedInputs(gate.entry.inputs), repo),
    declares: (file) =>
      matchers.findLast(({ matches, inEachUnit }) => matches(inEachUnit ? file.fromOwner : pathOf(file).slice(1)))
        ?.reads,
    isRun: (file) => scripts.length > 0 && scripts.includes(pathOf(file)),
  };
}

/** For each unit, the parts that gates with `inputs` read. Where a unit lacks a part, all of it stands in. */
export function filtersByUnit(knowledge: Knowledge): Map<string, Map<string, InputFilter>> {
  const byUnit = new Map<string, Map<string, InputFilter>>();
  for (const [key, filters] of groupBy(knowledge.part(inputFilters), ({ key }) => key)) {
    const [filter] = filters;
    if (!filter) continue;
    const { graph } = knowledge;
    const named = filters.flatMap(({ repo, units }) => (repo === null && filter.isUsual ? graph.names : units));
    const nestedIn = (unit: string): string[] => knowledge.part(nestedUnits).get(unit) ?? [];
    // A shared filter costs each unit only one part, so linked units get it too.
    const usual = (): string[] =>
      filter.isShared ? graph.names : withInputs(graph, [...named, ...graph.coupledTo(named)], nestedIn);
    for (const unit of filter.isUsual ? usual() : named)
      byUnit.set(unit, (byUnit.get(unit) ?? new Map()).set(key, filter));
  }
  return byUnit;
}

const reposOfGate = (gate: Gate, repos: readonly string[]): (string | null)[] =>
  gate.entry.per_repo?.trim() ? repos.filter((repo) => covers(gate, repo)) : [null];

/** Every unit whose content a check of the given ones may be about. */
export function inputUnits(
  knowledge: Knowledge,
  graph: Graph,
  units: readonly string[],
  linksOf: (unit: string) => readonly string[] = () => [],
): string[] {
  const read = knowledge.part(readGates).flatMap((gate) =>
    reposOfGate(gate, units).flatMap((repo) => {
      const { reads, only } = inputsOfCheck(knowledge, gate, repo);
      return only?.units ?? reads;
    }),
  );
  const nested = knowledge.part(nestedUnits);
  return withInputs(
    graph,
    [...units, ...graph.coupledTo(units.filter((unit) => graph.has(unit))), ...(units.length > 0 ? read : [])],
    (unit) => [...(nested.get(unit) ?? []), ...linksOf(unit)],
  );
}
