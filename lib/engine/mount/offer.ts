import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { configFile } from '@/lib/engine/packs/detect';
import { mountFileSchema } from '@/lib/engine/packs/mount';
import type { Pack } from '@/lib/engine/packs/pack';
import { DeckError } from '@/lib/system/errors';
import { listOf, plural, unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { FORMATS, filesFor, type Wanted } from './agents';
import { type Artifact, artifactsOf, layer, type Overlay } from './artifacts';
import { realPlace } from './disk';
import type { Agent } from './manifest';
import { isExcerpt } from './pieces';
import type { Destination } from './places';
import { SETTINGS_FILE, type WantedPlugin } from './settings';

export type Placement = Wanted & { path: string; agent: Agent; destination: Destination };

/** What the packs have for the agents, whatever is on the disk now. */
export interface Offered {
  files: Map<string, Placement>;
  /** By settings file. */
  plugins: Map<string, WantedPlugin[]>;
  overlaid: Overlay[];
  /** What an agent cannot receive. */
  notes: string[];
}

export function offerTo(
  { warnings }: Knowledge,
  destinations: readonly Destination[],
  agents: readonly Agent[],
  hasBrief: boolean,
): Offered {
  const shared = destinations[0]?.packs.filter(({ repo }) => repo === null) ?? [];
  const packs = unique(destinations.flatMap((destination) => destination.packs));
  const artifacts = new Map(packs.map((pack) => [pack, artifactsOf(pack, warnings)]));
  const declared = new Map(packs.map((pack) => [pack, pluginOf(pack, warnings)]));
  const offered: Offered = { files: new Map(), plugins: new Map(), overlaid: [], notes: [] };

  for (const destination of destinations) {
    const { dir, repo, isRoot, isApart } = destination;
    const layered = (some: readonly Pack[]): ReturnType<typeof layer> =>
      layer(some.flatMap((pack) => artifacts.get(pack) ?? []));
    const withShared = unique([...shared, ...destination.packs]);
    offered.overlaid.push(...layered(destination.packs).overlaid);
    for (const agent of agents) {
      const theirs = layered(isApart && FORMATS[agent].staysInCheckout ? withShared : destination.packs).artifacts;
      for (const wanted of filesFor(agent, { dir, artifacts: theirs, agents, warnings })) {
        const isEmpty = 'pieces' in wanted && !wanted.pieces.some(isExcerpt);
        const getsBriefs = isRoot || (isApart && FORMATS[agent].staysInCheckout);
        if (isEmpty && !(getsBriefs && hasBrief)) continue;
        const file = realPlace(path.join(dir, wanted.name));
        const briefed = 'pieces' in wanted && !getsBriefs ? { takesBriefs: undefined } : {};
        offered.files.set(file, { ...wanted, ...briefed, path: file, agent, destination });
      }
    }
    const plugins = withShared.flatMap((pack) => declared.get(pack) ?? []).map((plugin) => ({ ...plugin, repo }));
    if (plugins.length > 0 && agents.includes('claude'))
      offered.plugins.set(realPlace(path.join(dir, SETTINGS_FILE)), plugins);
  }
  const plugins = [...declared.values()].flatMap((plugin) => plugin?.plugins ?? []);
  offered.notes = agents.flatMap((agent) => limitsOf(agent, [...artifacts.values()].flat(), plugins));
  return offered;
}

/** Only a collection's packs may turn a plugin on. */
function pluginOf(pack: Pack, warnings: Knowledge['warnings']): Omit<WantedPlugin, 'repo'> | undefined {
  if (pack.kind === 'named') return undefined;
  const yaml = readYaml(configFile(pack.dir, 'mount'));
  const { plugin, marketplace } = parseFile(yaml, mountFileSchema, warnings);
  if (marketplace && !(marketplace.name && marketplace.source)) {
    const next = 'Write it as { name: shop, source: { source: github, repo: OWNER/REPO } }.';
    throw new DeckError(
      'invalid_file',
      'A marketplace needs a name and a source.',
      next,
      yaml.sourceOf(['marketplace']),
    );
  }
  if (!plugin && !marketplace) return undefined;
  return {
    plugins: plugin ? [plugin] : [],
    marketplace: marketplace?.name ?? null,
    marketplace_source: marketplace?.source,
    pack: pack.name,
  };
}

function limitsOf(agent: Agent, artifacts: readonly Artifact[], plugins: readonly string[]): string[] {
  const { title, copies, knowsPaths } = FORMATS[agent];
  const count = (kind: Artifact['kind']): number => artifacts.filter((artifact) => artifact.kind === kind).length;
  return [
    !copies.agents && count('agent') > 0 && `${title} cannot receive subagents: ${count('agent')} left out.`,
    agent !== 'claude' && plugins.length > 0 && `${title} cannot receive plugins: ${listOf(unique(plugins))} left out.`,
    !knowsPaths &&
      count('rule') > 0 &&
      `${title} cannot load a rule for some files only. It always reads the ${plural(count('rule'), 'rule')}, each with its paths in words.`,
  ].filter((note) => note !== false);
}
