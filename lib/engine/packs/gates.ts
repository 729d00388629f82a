import type { Knowledge } from '@/lib/engine/knowledge';
import { type GateEntry, gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import type { Source } from '@/lib/system/errors';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { isRecord, type KeyPath, readYaml, valueAt } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { Pack } from './load';
import { readPacks } from './load';
import { checkMeasures } from './measures';
import { type Overlap, refuseCollisions } from './overlap';

export interface Gate {
  id: string;
  /** Its keys after overrides. */
  entry: GateEntry;
  /** The same, with the keys that deck does not read. */
  declared: Record<string, unknown>;
  /** The pack that declares it, then each that overrides it. */
  origins: { pack: Pack; source: Source; sourceOfKey(keys: KeyPath): Source | undefined }[];
  /** The pack that gave the command. */
  home: Pack;
  /** The repositories that it is bound to; null for all. */
  bound: string[] | null;
  /** Repositories whose own pack replaced it. */
  except: string[];
}

interface GateSet {
  /** In merge order. */
  gates: Gate[];
  overlaid: Overlap[];
  collisions: Overlap[];
}

/** Use as `knowledge.part(readGates)`. A collision stops the call. */
export function readGates(knowledge: Knowledge): Gate[] {
  const { gates, collisions } = knowledge.part(mergeGates);
  refuseCollisions(collisions);
  return gates;
}

/** The gates with their collisions as data, for commands that report on packs. */
export function mergeGates(knowledge: Knowledge): GateSet {
  const set: GateSet = { gates: [], overlaid: [], collisions: [] };
  for (const gate of knowledge.part(readPacks).packs.flatMap((pack) => gatesOfPack(knowledge, pack))) {
    const namesakes = set.gates.filter(({ id }) => id === gate.id);
    const [first] = namesakes;
    const rival = namesakes.find((other) => !areDisjoint(other, gate));
    if (first && gate.entry.overrides) {
      set.overlaid.push(overlapOf(first, gate));
      override(set.gates, first, gate);
    } else if (rival) {
      set.collisions.push(overlapOf(rival, gate));
    } else {
      set.gates.push(gate);
    }
  }
  return set;
}

export function gatesOfPack({ workspace, warnings }: Knowledge, pack: Pack): Gate[] {
  const yaml = readYaml(configFile(pack.dir, 'gates'));
  const packRepos = pack.repo ? [pack.repo] : pack.scope ? (workspace.scopes.get(pack.scope)?.repos ?? []) : null;
  return parseFile(yaml, gatesFileSchema, warnings).gates.map((entry, index) => {
    const keys = ['gates', index];
    checkMeasures(entry.measures ?? [], (at) => yaml.sourceOf([...keys, 'measures', ...at]));
    for (const name of (entry.only_repos ?? []).filter((repo) => !workspace.repos.has(repo))) {
      warnings.push(unknownRepoLimit(workspace, `gate ${entry.id}`, name, yaml.sourceOf([...keys, 'only_repos'])));
    }
    const declared = valueAt(yaml.typed, keys);
    const sourceOfKey = (below: KeyPath): Source | undefined =>
      valueAt(yaml.text, [...keys, ...below]) == null ? undefined : yaml.sourceOf([...keys, ...below]);
    return {
      id: entry.id,
      entry,
      declared: asDeclared(isRecord(declared) ? declared : {}, entry),
      origins: [{ pack, source: yaml.sourceOf(keys), sourceOfKey }],
      home: pack,
      bound: entry.only_repos?.length ? entry.only_repos : packRepos,
      except: [],
    };
  });
}

/** `subject` is such as `gate unit`. */
export function unknownRepoLimit({ repos }: Workspace, subject: string, name: string, source: Source): Problem {
  const message = `The ${subject} is limited to the unknown repository "${name}".`;
  return { message, next: suggestName(name, repos.keys()), source };
}

function override(gates: Gate[], first: Gate, patch: Gate): void {
  const { repo } = patch.home;
  const givesRepos = Boolean(patch.entry.only_repos?.length);
  const givesCommand = patch.entry.per_repo !== undefined || patch.entry.once !== undefined;
  const merged: Gate = {
    ...first,
    entry: { ...first.entry, ...patch.entry },
    declared: { ...first.declared, ...patch.declared },
    origins: [...first.origins, ...patch.origins],
    home: givesCommand ? patch.home : first.home,
    bound: givesRepos ? patch.bound : first.bound,
  };
  if (repo === null || givesRepos) {
    Object.assign(first, merged);
  } else {
    first.except = [...first.except, repo];
    gates.push({ ...merged, bound: [repo], except: [] });
  }
}

export function covers({ bound, except }: Gate, repo: string): boolean {
  return (bound === null || bound.includes(repo)) && !except.includes(repo);
}

const areDisjoint = (a: Gate, b: Gate): boolean =>
  a.bound !== null && b.bound !== null && !b.bound.some((repo) => covers(a, repo));

/** Lists and maps keep the shape that scripts know. A single value is as deck read it: `007` is no 7, and `"30"` no text. */
function asDeclared(written: Record<string, unknown>, entry: GateEntry): Record<string, unknown> {
  return Object.fromEntries([
    ...Object.entries(written).filter(([, value]) => value !== null),
    ...Object.entries(entry).filter(([, value]) => typeof value !== 'object'),
  ]);
}

/** `A + B` after an override. */
export const packLabel = ({ origins }: Gate): string => origins.map(({ pack }) => pack.name).join(' + ');

/** Where it was last declared, or with `keys`, where that key was. */
export function sourceOf({ origins, home }: Gate, ...keys: KeyPath): Source {
  const given = origins.flatMap(({ sourceOfKey }) => sourceOfKey(keys) ?? []);
  return given.at(-1) ?? origins.at(-1)?.source ?? { file: home.dir };
}

export const sourceOfCommand = (gate: Gate): Source =>
  sourceOf(gate, gate.entry.per_repo?.trim() ? 'per_repo' : 'once');

function overlapOf(earlier: Gate, later: Gate): Overlap {
  const packs = [...earlier.origins, ...later.origins].map(({ pack }) => pack.name);
  return {
    kind: 'gate',
    id: later.id,
    packs,
    sources: [earlier.origins[0]?.source ?? sourceOf(earlier), sourceOf(later)],
  };
}

export const commandOf = ({ entry }: Gate): string => entry.per_repo?.trim() || entry.once?.trim() || '';

export const VARIABLE = /\$\{([a-z_]+)\.((?<=\{repos\.)[\w.@/-]+|[A-Za-z0-9_.-]+)\}/g;

/** The names of the variables in a command, such as `toggle.target`. */
export function variablesIn(template: string): string[] {
  return [...template.matchAll(VARIABLE)].map(([, prefix, key]) => `${prefix}.${key}`);
}

/** The toggles that decide whether a gate applies, or that its command reads. */
export function togglesOf(gate: Gate): string[] {
  const read = variablesIn(commandOf(gate)).flatMap((name) => {
    if (name.startsWith('target.')) return ['target'];
    return name.startsWith('toggle.') ? [name.slice('toggle.'.length)] : [];
  });
  return unique([...Object.keys(gate.entry.when ?? {}), ...read]);
}
