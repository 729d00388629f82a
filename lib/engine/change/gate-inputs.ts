import path from 'node:path';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, covers, type Gate, readGates, variablesIn } from '@/lib/engine/packs/gates';
import { scriptsNamedBy, wordsOf } from '@/lib/engine/packs/scripts';
import { ancestorsOf, isInside } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { digest } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import { withInputs } from './report';

/** What a check reads besides its unit and all that impact it, or in place of them. */
export interface CheckInputs {
  /** The units that its command reaches into. */
  reads: string[];
  /** For a gate with `inputs`: the units that its globs lie in, and the name of that part of each. */
  only: { key: string; units: string[] } | null;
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
  const cwd = (repo === null ? ROOT : layout.folders.get(repo)) ?? ROOT;
  if (globs)
    return {
      reads: [],
      only: {
        key: digest(JSON.stringify([cwd, globs, scriptsNamedBy(template)])),
        units: unitsUnder(layout, cwd, globs, repo),
      },
    };
  const named = variablesIn(template).flatMap((name) => /^repos\.(.+)\.path$/.exec(name)?.[1] ?? []);
  const command = template.replaceAll('${deck.root}', ROOT).replaceAll('${repo.abspath}', cwd);
  const paths = wordsOf(command).filter((word) => !word.includes('$') && (word.includes('/') || repo === null));
  const reached = paths.flatMap((word) => unitsContaining(layout, path.resolve(cwd, word)));
  return {
    reads: unique([...named, ...reached]).filter((name) => name !== repo && layout.folders.has(name)),
    only: null,
    readsWholeCheckouts: repo === null,
  };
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

/** Says of a path from a unit's folder whether a gate with `inputs` reads it. */
interface InputFilter {
  isDeclared(file: string): boolean;
  /** The command runs it. Null where it runs no file. */
  isRun: ((file: string) => boolean) | null;
}

/** For each unit, the parts that gates with `inputs` read. */
export function filtersByUnit(knowledge: Knowledge): Map<string, Map<string, InputFilter>> {
  const filters = new Map<string, Map<string, InputFilter>>();
  for (const gate of knowledge.part(readGates).filter(({ entry }) => entry.inputs)) {
    const { folders } = knowledge.part(readLayout);
    for (const repo of reposOfGate(gate, knowledge.graph.names)) {
      const cwd = (repo === null ? ROOT : folders.get(repo)) ?? ROOT;
      const matches = globMatcher(
        (gate.entry.inputs ?? []).map((glob) => path.join(/* turbopackIgnore: true */ cwd, glob)),
      );
      const { key, units } = inputsOfCheck(knowledge, gate, repo).only ?? { key: '', units: [] };
      const command = commandOf(gate).replaceAll('${deck.root}', ROOT).replaceAll('${repo.abspath}', cwd);
      const scripts = new Set(scriptsNamedBy(command).map((word) => path.resolve(cwd, word)));
      for (const unit of units) {
        const pathOf = (file: string): string => path.join(/* turbopackIgnore: true */ folders.get(unit) ?? ROOT, file);
        const filter = {
          isDeclared: (file: string) => matches(pathOf(file).slice(1)),
          isRun: scripts.size > 0 ? (file: string) => scripts.has(pathOf(file)) : null,
        };
        filters.set(unit, (filters.get(unit) ?? new Map()).set(key, filter));
      }
    }
  }
  return filters;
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
