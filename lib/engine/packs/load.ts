import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { configFile, readDetect } from '@/lib/engine/workspace/pack-detect';
import { isDirectory, realPath } from '@/lib/system/files';
import { suggestName } from '@/lib/system/nearest';
import { isShipped } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { checkCollection, layerPacks, repositoryPacks } from './collection';
import type { Pack, PackPlace } from './pack';

export interface PackSet {
  /** In merge order: later is stronger. */
  packs: Pack[];
  /** Waiting for a scope that is not active. */
  dormant: Pack[];
  problems: Problem[];
  /** The problems that may hide gates: a collection or a pack that is not there. */
  missing: Problem[];
}

/** Use as `knowledge.part(readPacks)`. */
export function readPacks({ workspace, warnings }: Knowledge): PackSet {
  const missing = workspace.packsRoots.flatMap((root) => checkCollection(workspace, root) ?? []);
  const open = (place: PackPlace): Pack => ({ ...place, detect: readDetect(place.dir, warnings) });
  const named = workspace.namedPacks.flatMap((dir): Pack[] => {
    if (!isDirectory(dir)) {
      missing.push({
        message: 'This pack does not exist.',
        next: 'Clone it, or correct "packs".',
        source: { file: dir },
      });
      return [];
    }
    const pack = open({ name: path.basename(dir), dir, kind: 'named', scope: null, repo: null });
    return [{ ...pack, scope: pack.detect.scope ?? null }];
  });
  const all = withoutRepeats([
    ...named.filter(({ scope }) => scope === null),
    ...layerPacks(workspace).map(open),
    ...named.filter(({ scope }) => scope !== null),
    ...repositoryPacks(workspace).map(open),
  ]);
  const isAwake = ({ scope }: Pack): boolean => scope === null || scope === workspace.activeScope?.name;
  const { packs, problems } = requiredFirst(all.filter(isAwake));
  return { packs, dormant: all.filter((pack) => !isAwake(pack)), problems: [...missing, ...problems], missing };
}

function withoutRepeats(packs: Pack[]): Pack[] {
  const first = new Map<string, Pack>();
  for (const pack of packs) {
    const real = realPath(pack.dir);
    if (!first.has(real)) first.set(real, pack);
  }
  return [...first.values()];
}

/** Repeatedly takes the earliest pack whose required packs are placed. */
function requiredFirst(given: readonly Pack[]): Pick<PackSet, 'packs' | 'problems'> {
  const names = new Set(given.map(({ name }) => name));
  const problem = (pack: Pack, message: string, next: string): Problem => {
    const source = readYaml(configFile(pack.dir, 'detect')).sourceOf(['requires']);
    return { message: `The pack ${pack.name} ${message}.`, next, source };
  };
  const problems = given.flatMap((pack) =>
    pack.detect.requires
      .filter((name) => !names.has(name))
      .map((name) => problem(pack, `requires "${name}", which is not loaded`, suggestName(name, names))),
  );
  const waiting = [...given];
  const packs: Pack[] = [];
  const isFree = ({ detect }: Pack): boolean => !detect.requires.some((name) => waiting.some((p) => p.name === name));
  for (let next = waiting.findIndex(isFree); next >= 0; next = waiting.findIndex(isFree)) {
    packs.push(...waiting.splice(next, 1));
  }
  problems.push(...waiting.map((pack) => problem(pack, 'waits on a circle of "requires"', 'Remove one of them.')));
  return { packs: [...packs, ...waiting], problems };
}

/** The packs that apply to one repository, weakest first. */
export function packsFor({ packs }: PackSet, repo: string): Pack[] {
  return packs.filter((pack) => pack.repo === null || pack.repo === repo);
}

/** The packs that the team may write into. */
export const teamPacks = (packs: readonly Pack[]): Pack[] => packs.filter(({ dir }) => !isShipped(dir));

/** Each pack's name. Where two collections hold the same layer, the later folder gets `~2`. */
export function packIds({ packs, dormant }: PackSet): Map<Pack, string> {
  const counts = new Map<string, number>();
  return new Map(
    [...packs, ...dormant].map((pack) => {
      const count = (counts.get(pack.name) ?? 0) + 1;
      counts.set(pack.name, count);
      return [pack, count === 1 ? pack.name : `${pack.name}~${count}`];
    }),
  );
}
