import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { catalogFileSchema, profilesFileSchema, type ToggleEntry } from '@/lib/engine/packs/schemas/toggles';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import type { Environment } from '@/lib/system/environment';
import { DeckError, type Source } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { packagePath } from '@/lib/system/package';
import type { Problem } from '@/lib/system/problems';
import { readYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFileOnce } from '@/lib/system/yaml-schema';
import { readPacks } from './load';
import { type Overlap, refuseCollisions } from './overlap';

export const CORE = 'core';
/** The value that means nobody has decided. */
export const ASK = 'ask';
export const DEFAULT_PROFILE = 'standard';

export interface Toggle extends ToggleEntry {
  title: string;
  risk: 'high' | 'medium' | 'low';
  /** Each pack that declares or overrides it, weakest first. */
  declarations: { pack: string; source: Source; index: number; keys: string[] }[];
}

export interface Profile {
  name: string;
  title: string;
  summary: string | null;
  values: Record<string, string>;
  /** The file that gave `values`. */
  yaml: YamlFile;
}

export interface Catalog {
  toggles: ReadonlyMap<string, Toggle>;
  groups: ReadonlyMap<string, { title: string; order: number }>;
  stages: string[];
  profiles: ReadonlyMap<string, Profile>;
  overlaid: Overlap[];
  collisions: Overlap[];
  /** Keys in its files that look mistyped. */
  typos: Problem[];
}

/** Use as `knowledge.part(readCatalog)`. A collision stops the call. */
export function readCatalog(knowledge: Knowledge): Catalog {
  const catalog = knowledge.part(mergeCatalog);
  refuseCollisions(catalog.collisions);
  return catalog;
}

/** The catalog with its collisions as data, for commands that report on packs. */
export function mergeCatalog(knowledge: Knowledge): Catalog {
  const toggles = new Map<string, Toggle>();
  const groups = new Map<string, { title: string; order: number }>();
  const stages = new Set<string>();
  const [overlaid, collisions]: [Overlap[], Overlap[]] = [[], []];
  const typos: Problem[] = [];
  const core = coreDir(knowledge.env);
  const packs = knowledge.part(readPacks).packs;
  const files = [
    { pack: CORE, file: configFile(core, 'toggles.core') },
    ...packs.map(({ name, dir }) => ({ pack: name, file: configFile(dir, 'toggles') })),
  ];
  for (const { pack, file } of files) {
    const yaml = readYaml(file);
    if (!yaml.exists) continue;
    const declared = parseFileOnce('catalog', yaml, catalogFileSchema, typos);
    for (const stage of declared.stages) stages.add(stage);
    for (const [id, { title, order }] of Object.entries(declared.groups)) {
      groups.set(id, { title: title ?? id, order: order ?? 100 });
    }
    declared.toggles.forEach((entry, index) => {
      const declaration = { pack, source: yaml.sourceOf(['toggles', index]), index, keys: Object.keys(entry) };
      const earlier = toggles.get(entry.id);
      const [first] = earlier?.declarations ?? [];
      if (earlier && first) {
        const packs = [...earlier.declarations.map((each) => each.pack), pack];
        const overlap: Overlap = { kind: 'toggle', id: entry.id, packs, sources: [first.source, declaration.source] };
        (entry.overrides ? overlaid : collisions).push(overlap);
        if (!entry.overrides) return;
      }
      const question = entry.question && { question: { ...earlier?.question, ...entry.question } };
      const declarations = [...(earlier?.declarations ?? []), declaration];
      toggles.set(entry.id, { title: entry.id, risk: 'low', ...earlier, ...entry, ...question, declarations });
    });
  }
  const profiles = readProfiles([packagePath('packs', CORE), core, ...packs.map(({ dir }) => dir)], typos);
  knowledge.warnings.push(...typos);
  return { toggles, groups, stages: [...stages], profiles, overlaid, collisions, typos };
}

function coreDir({ vars }: Environment): string {
  const plugin = vars.CLAUDE_PLUGIN_ROOT && path.resolve(vars.CLAUDE_PLUGIN_ROOT);
  return plugin && isFile(configFile(plugin, 'toggles.core')) ? plugin : packagePath('packs', CORE);
}

function readProfiles(dirs: readonly string[], warnings: Problem[]): Map<string, Profile> {
  const profiles = new Map<string, Profile>();
  for (const dir of new Set(dirs)) {
    const yaml = readYaml(configFile(dir, 'profiles'));
    if (!yaml.exists) continue;
    for (const [name, entry] of Object.entries(
      parseFileOnce('profiles', yaml, profilesFileSchema, warnings).profiles,
    )) {
      const earlier = profiles.get(name);
      profiles.set(name, {
        name,
        title: entry.title ?? earlier?.title ?? name,
        summary: entry.summary ?? earlier?.summary ?? null,
        values: entry.values ?? earlier?.values ?? {},
        yaml: entry.values || !earlier ? yaml : earlier.yaml,
      });
    }
  }
  return profiles;
}

export function requireToggle(catalog: Catalog, id: string): Toggle {
  const toggle = catalog.toggles.get(id);
  if (!toggle) throw unknownName('toggle', id, catalog.toggles.keys());
  return toggle;
}

/** The pack whose word on a key stands. */
export function declarationOf(toggle: Toggle, key?: keyof ToggleEntry): Toggle['declarations'][number] {
  const declaration = toggle.declarations.findLast(({ keys }) => !key || keys.includes(key)) ?? toggle.declarations[0];
  if (!declaration) throw new Error(`toggle ${toggle.id} has no declaration`);
  return declaration;
}

/** The line of a key, in the pack whose word on it stands. */
export function sourceOfKey(toggle: Toggle, key: keyof ToggleEntry): Source {
  const { source, index } = declarationOf(toggle, key);
  return readYaml(source.file).sourceOf(['toggles', index, key]);
}

/** The rungs, lowest first: the values of `gate_level`. */
export function ladderOf(catalog: Catalog): string[] {
  const toggle = requireToggle(catalog, 'gate_level');
  const ladder = [...new Set(toggle.values)].filter((rung) => rung !== ASK);
  if (ladder.length > 0) return ladder;
  const source = sourceOfKey(toggle, 'values');
  throw new DeckError('invalid_file', 'The ladder has no rungs.', 'List them as the values of gate_level.', source);
}
