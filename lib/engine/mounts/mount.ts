import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { isInside, realPath } from '@/lib/system/files';
import { listOf, unique } from '@/lib/system/words';
import { CODEX_BYTES, CODEX_FILE, FORMATS } from './agents';
import type { Overlay } from './artifacts';
import type { Change, Draft } from './change';
import { type Agent, type Blocked, manifestSchema, type Place } from './manifest';
import { offerTo, type Placement } from './offer';
import { type Ground, groundFor, type MountedFile, place } from './place';
import { type Destination, destinationsOf, reposToMount } from './places';
import { release } from './release';
import { syncSettings } from './settings';
import { filesIn } from './strays';

export interface MountRequest {
  task: string;
  repos: readonly string[];
  expand: boolean;
  agents: readonly Agent[];
  brief: string | undefined;
  holder: string;
  /** The working copies that hold the task's work. */
  worktrees: readonly string[];
}

export interface Mounting {
  files: MountedFile[];
  overlaid: Overlay[];
  notes: string[];
  /** Whether an agent that is started in the caller's folder finds the files. */
  reaches_here: boolean;
}

/** Brings a task's mount in line with the packs: a first mount and a refresh are the same plan. */
export async function planMount(knowledge: Knowledge, change: Change, request: MountRequest): Promise<Mounting> {
  const { task, brief } = request;
  const isLive = change.of(task)?.manifest.leftover === false;
  const draft = openDraft(knowledge, change, request, isLive);
  const { manifest } = draft;

  const earlier = manifest.places.map(({ dir }) => dir);
  const linked = [...request.worktrees, knowledge.env.cwd].filter((dir) => findCheckout(dir)?.mainTop);
  const destinations = await destinationsOf(knowledge, task, manifest.mounted, [...linked, ...(isLive ? earlier : [])]);
  const staysPut = destinations.every(({ dir }) => earlier.includes(dir));
  const onlyBrief = isLive && staysPut && brief !== undefined && request.repos.length + request.agents.length === 0;
  const offered = offerTo(knowledge, destinations, manifest.agents, manifest.brief !== null);
  const placements = [...offered.files.values()].filter((each) => !onlyBrief || takesBriefs(each));
  const ground = await groundFor(knowledge, change, draft, [...offered.files.keys(), ...offered.plugins.keys()]);
  const places = destinations.map((destination) => placeOf(ground, destination));

  const files: MountedFile[] = [];
  const blocked = onlyBrief
    ? manifest.blocked.filter((each) => !placements.some(({ path }) => path === each.path))
    : [];
  for (const placement of placements) {
    const done = place(ground, placement);
    if ('why' in done) blocked.push(done);
    else files.push(done);
  }
  for (const entry of [...draft.files.values()]) {
    if (offered.files.has(entry.path) || (onlyBrief && entry.kind !== 'file')) continue;
    const outcome = release(change, draft, entry, ground.tracked);
    if (outcome === 'removed' || outcome === 'edited')
      files.push({ repo: entry.repo, path: entry.path, pack: entry.pack, outcome });
  }
  for (const file of onlyBrief ? [] : unique([...offered.plugins.keys(), ...draft.plugins.map(({ path }) => path)])) {
    const { dir = path.sep, plugins: wanted = [] } = offered.plugins.get(file) ?? {};
    const { repo = '', pack = null } = wanted[0] ?? {};
    const why = ground.obstacleAt(file, dir);
    if (why && wanted.length > 0) blocked.push({ kind: 'plugin', repo, path: file, source: null, pack, why });
    else if (!why) syncSettings(change, draft, file, wanted);
  }

  // A folder that is no longer mounted into stays listed while an edited file is left in it.
  const isLeft = ({ dir, repo }: Place): boolean =>
    !places.some((each) => each.dir === dir) &&
    [...draft.files.values()].some((entry) => entry.repo === repo && isInside(dir, entry.path));
  Object.assign(manifest, { blocked, places: [...places, ...manifest.places.filter(isLeft)] });
  const notes = [...offered.notes, ...notesOn(change, destinations, placements, blocked)];
  const here = realPath(knowledge.env.cwd);
  const bound = findCheckout(here)?.top ?? path.sep;
  const reaches_here = destinations.some(({ dir, isTop }) => isTop && isInside(dir, here) && isInside(bound, dir));
  return { files, overlaid: offered.overlaid, notes, reaches_here };
}

/** A mounted task keeps its repositories, agents and brief, unless others are given. */
function openDraft(knowledge: Knowledge, change: Change, request: MountRequest, isLive: boolean): Draft {
  const { task, repos, expand, agents, brief, holder } = request;
  const { workspace, session } = knowledge;
  const draft =
    change.of(task) ??
    change.open(
      manifestSchema.parse({ task, root: workspace.root, created: new Date().toISOString(), holders: [], entries: [] }),
    );
  const { manifest } = draft;
  if (!isLive) Object.assign(manifest, { session, pid: process.pid, agents: workspace.agents, leftover: false });
  if (!isLive || repos.length > 0)
    Object.assign(manifest, { named: unique(repos), mounted: reposToMount(knowledge, repos, expand) });
  if (agents.length > 0) manifest.agents = unique(agents);
  if (brief !== undefined) manifest.brief = brief.trim() || null;
  manifest.mounted = manifest.mounted.filter((name) => workspace.repos.has(name));
  manifest.holders = unique([...manifest.holders, holder]);
  manifest.scope = workspace.activeScope?.name ?? null;
  return draft;
}

/** What was in a folder before is noted once, by the first task that mounts into it for that agent. */
function placeOf({ change, draft }: Ground, { repo, dir, exclude, pack }: Destination): Place {
  const there = change.stored().filter(({ places }) => places.some((each) => each.dir === dir));
  const watched = filesIn(dir, unique(there.flatMap(({ agents }) => agents)));
  const fresh = [...filesIn(dir, draft.manifest.agents).keys()].filter((file) => !watched.has(file));
  const found = there.flatMap(({ places }) => places.find((each) => each.dir === dir)?.found ?? []);
  return { repo, dir, exclude, pack, found: unique([...found, ...fresh.filter((file) => !change.entryAt(file))]) };
}

const takesBriefs = (placement: Placement): boolean => 'pieces' in placement && placement.takesBriefs === true;

function notesOn(
  change: Change,
  destinations: readonly Destination[],
  placements: readonly Placement[],
  blocked: readonly Blocked[],
): string[] {
  const isBlocked = new Set(blocked.map(({ path }) => path));
  const lost = placements.filter(
    ({ agent, path, kind }) => kind === 'rule' && !FORMATS[agent].knowsPaths && isBlocked.has(path),
  );
  const long = placements.filter(
    ({ name, path }) => name === CODEX_FILE && (change.planned(path)?.length ?? 0) > CODEX_BYTES,
  );
  const where = (some: readonly Placement[]): string => listOf(some.map(({ destination }) => destination.repo));
  return [
    ...unique(destinations.flatMap(({ worktree }) => worktree ?? [])).map((dir) => `Using the linked worktree ${dir}.`),
    ...unique(lost.map(({ agent }) => agent)).map((agent) => {
      const theirs = lost.filter((each) => each.agent === agent);
      return `${FORMATS[agent].title} gets no rules and no brief in ${where(theirs)}: it reads only ${theirs[0]?.name}, which is taken.`;
    }),
    ...(long.length > 0 ? [`Codex reads 32 KiB of instructions, and cuts off the rest in ${where(long)}.`] : []),
  ];
}
