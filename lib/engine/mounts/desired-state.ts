import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Pack } from '@/lib/engine/packs/load';
import { readPacks } from '@/lib/engine/packs/load';
import { readMountFile } from '@/lib/engine/packs/mount-file';
import { unknownRuleRepos } from '@/lib/engine/packs/unread-keys';

import { listOf, plural, unique } from '@/lib/system/words';

import { AGENT_FORMATS, type AgentFile, filesFor } from './agents';
import { type Artifact, artifactsOf, type Overlay, strongestArtifacts } from './artifacts';
import type { Destination } from './destinations';
import { realTargetPath } from './disk';
import type { Agent } from './manifest';
import { isExcerpt } from './pieces';
import { SETTINGS_FILE, type WantedPlugin } from './settings';

export type Placement = AgentFile & { path: string; agent: Agent; destination: Destination };

/** What the packs have for the agents, whatever is on the disk now. */
interface DesiredState {
  files: Map<string, Placement>;
  /** By settings file, with the folder that is mounted into. */
  plugins: Map<string, { dir: string; plugins: WantedPlugin[] }>;
  overlaid: Overlay[];
  /** What an agent cannot receive. */
  notes: string[];
}

export function desiredStateOf(
  knowledge: Knowledge,
  destinations: readonly Destination[],
  agents: readonly Agent[],
  hasBrief: boolean,
): DesiredState {
  const { warnings } = knowledge;
  const { packs } = knowledge.part(readPacks);
  const shared = packs.filter(({ repo }) => repo === null);
  const mounted = unique(destinations.flatMap((destination) => destination.packs));
  const all = mounted.flatMap((pack) => artifactsOf(pack, warnings));
  warnings.push(...mounted.flatMap((pack) => unknownRuleRepos(knowledge.workspace, pack)));
  const declared = new Map(mounted.map((pack) => [pack, pluginOf(pack, warnings)]));
  const desired: DesiredState = { files: new Map(), plugins: new Map(), overlaid: [], notes: [] };
  const ofShared = all.filter(({ pack, repos }) => pack.repo === null && repos.length === 0);
  const byRepo = new Map<string, Artifact[]>();
  for (const artifact of all)
    for (const repo of artifact.repos.length > 0 ? artifact.repos : [artifact.pack.repo ?? []].flat())
      byRepo.set(repo, [...(byRepo.get(repo) ?? []), artifact]);
  const given = new Set<Artifact>();

  for (const destination of destinations) {
    const { dir, repo, repos, isTop, isBelowRoot } = destination;
    const own = unique(repos.flatMap((name) => byRepo.get(name) ?? []));
    const readsRoot = (agent: Agent): boolean => isBelowRoot && AGENT_FORMATS[agent].readsAbove === true;
    const artifactsFor = (agent: Agent): Artifact[] => {
      const missed = isTop ? ofShared.filter((each) => !(readsRoot(agent) && appliesBelowRoot(each))) : [];
      const { artifacts, overlaid } = strongestArtifacts([...missed, ...own]);
      desired.overlaid.push(...overlaid);
      for (const artifact of artifacts) given.add(artifact);
      return artifacts;
    };
    const hasClaude = agents.includes('claude');
    const inClaudes = new Set(hasClaude ? artifactsFor('claude') : []);
    for (const agent of agents) {
      // Copilot reads the brief in Claude Code's file, where that is in the same folder.
      const getsBriefs = isTop && !readsRoot(agent) && !(agent === 'copilot' && hasClaude && !readsRoot('claude'));
      for (const wanted of filesFor(agent, { dir, artifacts: artifactsFor(agent), inClaudes })) {
        const isEmpty = 'pieces' in wanted && !wanted.pieces.some(isExcerpt);
        if (isEmpty && !(getsBriefs && hasBrief)) continue;
        const file = realTargetPath(path.join(dir, wanted.name));
        const briefed = 'pieces' in wanted && !getsBriefs ? { takesBriefs: undefined } : {};
        desired.files.set(file, { ...wanted, ...briefed, path: file, agent, destination });
      }
    }
    const withShared = unique([...shared, ...destination.packs]);
    const plugins = withShared.flatMap((pack) => declared.get(pack) ?? []).map((plugin) => ({ ...plugin, repo }));
    if (plugins.length > 0 && hasClaude)
      desired.plugins.set(realTargetPath(path.join(dir, SETTINGS_FILE)), { dir, plugins });
  }
  desired.overlaid = [...new Map(desired.overlaid.map((each) => [JSON.stringify(each), each])).values()];
  const plugins = [...declared.values()].flatMap((plugin) => plugin?.plugins ?? []);
  desired.notes = agents.flatMap((agent) => limitsOf(agent, [...given], plugins));
  return desired;
}

/** Whether a copy in the root serves the checkouts below it. A glob such as `src/**` starts at the folder of its copy. */
const appliesBelowRoot = ({ kind, paths }: Artifact): boolean =>
  kind === 'instructions' || (kind === 'rule' && paths.every((glob) => /^\*\*(\/|$)/.test(glob)));

/** Only a collection's packs may turn a plugin on. */
function pluginOf(pack: Pack, warnings: Knowledge['warnings']): Omit<WantedPlugin, 'repo'> | undefined {
  if (pack.kind === 'named') return undefined;
  const { plugin, marketplace } = readMountFile(pack.dir, warnings);
  if (!plugin && !marketplace) return undefined;
  return {
    plugins: plugin ? [plugin] : [],
    marketplace: marketplace?.name ?? null,
    marketplace_source: marketplace?.source,
    pack: pack.name,
  };
}

function limitsOf(agent: Agent, artifacts: readonly Artifact[], plugins: readonly string[]): string[] {
  const { title, copies, knowsPaths } = AGENT_FORMATS[agent];
  const count = (kind: Artifact['kind']): number => artifacts.filter((artifact) => artifact.kind === kind).length;
  return [
    !copies.agents && count('agent') > 0 && `${title} cannot receive subagents: ${count('agent')} left out.`,
    agent !== 'claude' && plugins.length > 0 && `${title} cannot receive plugins: ${listOf(unique(plugins))} left out.`,
    !knowsPaths &&
      count('rule') > 0 &&
      `${title} cannot load a rule for some files only. It always reads the ${plural(count('rule'), 'rule')}, each with its paths in words.`,
  ].filter((note) => note !== false);
}
