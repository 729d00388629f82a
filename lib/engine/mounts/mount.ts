import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { DeckError } from '@/lib/system/errors';
import { isInside, realPath } from '@/lib/system/files';
import { listOf, unique } from '@/lib/system/words';
import { AGENT_FORMATS, CODEX_BYTES, CODEX_FILE } from './agents';
import type { Overlay } from './artifacts';
import type { MountChange, MountDraft } from './change';
import { desiredStateOf, type Placement } from './desired-state';
import { type Destination, destinationsOf, reposToMount } from './destinations';
import { hashOf, isHash, markOf, modeOf, readBytes } from './disk';
import { trackedFiles, unignoredFiles } from './git';
import type { FileEntry } from './manifest';
import { type Agent, type Blocked, type MountFolder, manifestSchema } from './manifest';
import { excerptsOf, isBrief, isExcerpt, joinPieces, withBriefs, withoutContent } from './pieces';
import { syncSettings } from './settings';
import { agentFilesIn } from './strays';
import { briefsOf, releaseFile } from './unmount';

interface MountRequest {
  task: string;
  repos: readonly string[];
  expand: boolean;
  agents: readonly Agent[];
  brief: string | undefined;
  holder: string;
  /** The working copies that hold the task's work. */
  worktrees: readonly string[];
}

interface MountResult {
  files: MountedFile[];
  overlaid: Overlay[];
  notes: string[];
  /** Whether an agent that is started in the caller's folder finds the files. */
  reaches_here: boolean;
}

/** Brings a task's mount in line with the packs: a first mount and a refresh are the same plan. */
export async function planMount(
  knowledge: Knowledge,
  change: MountChange,
  request: MountRequest,
): Promise<MountResult> {
  const { task, brief } = request;
  const isLive = change.of(task)?.manifest.leftover === false;
  const draft = openDraft(knowledge, change, request, isLive);
  const { manifest } = draft;

  const earlier = manifest.places.map(({ dir }) => dir);
  const linked = [...request.worktrees, knowledge.env.cwd].filter((dir) => findCheckout(dir)?.mainTop);
  const destinations = await destinationsOf(knowledge, task, manifest.mounted, [...linked, ...(isLive ? earlier : [])]);
  const staysPut = destinations.every(({ dir }) => earlier.includes(dir));
  const onlyBrief = isLive && staysPut && brief !== undefined && request.repos.length + request.agents.length === 0;
  const desired = desiredStateOf(knowledge, destinations, manifest.agents, manifest.brief !== null);
  const placements = [...desired.files.values()].filter((each) => !onlyBrief || takesBriefs(each));
  const context = await placementContextFor(knowledge, change, draft, [
    ...desired.files.keys(),
    ...desired.plugins.keys(),
  ]);
  const places = destinations.map((destination) => mountFolderOf(context, destination));

  const files: MountedFile[] = [];
  const blocked = onlyBrief
    ? manifest.blocked.filter((each) => !placements.some(({ path }) => path === each.path))
    : [];
  for (const placement of placements) {
    const done = placeFile(context, placement);
    if ('why' in done) blocked.push(done);
    else files.push(done);
  }
  for (const entry of [...draft.files.values()]) {
    if (desired.files.has(entry.path) || (onlyBrief && entry.kind !== 'file')) continue;
    const outcome = releaseFile(change, draft, entry, context.tracked);
    if (outcome === 'removed' || outcome === 'edited')
      files.push({ repo: entry.repo, path: entry.path, pack: entry.pack, outcome });
  }
  for (const file of onlyBrief ? [] : unique([...desired.plugins.keys(), ...draft.plugins.map(({ path }) => path)])) {
    const { dir = path.sep, plugins: wanted = [] } = desired.plugins.get(file) ?? {};
    const { repo = '', pack = null } = wanted[0] ?? {};
    const why = context.obstacleAt(file, dir);
    if (why && wanted.length > 0) blocked.push({ kind: 'plugin', repo, path: file, source: null, pack, why });
    else if (!why) syncSettings(change, draft, file, wanted);
  }

  // A folder that is no longer mounted into stays listed while an edited file is left in it.
  const isLeft = ({ dir, repo }: MountFolder): boolean =>
    !places.some((each) => each.dir === dir) &&
    [...draft.files.values()].some((entry) => entry.repo === repo && isInside(dir, entry.path));
  Object.assign(manifest, { blocked, places: [...places, ...manifest.places.filter(isLeft)] });
  const notes = [...desired.notes, ...notesOn(change, destinations, placements, blocked)];
  const here = realPath(knowledge.env.cwd);
  const bound = findCheckout(here)?.top ?? path.sep;
  const reaches_here = destinations.some(({ dir, isTop }) => isTop && isInside(dir, here) && isInside(bound, dir));
  return { files, overlaid: desired.overlaid, notes, reaches_here };
}

/** A mounted task keeps its repositories, agents and brief, unless others are given. */
function openDraft(knowledge: Knowledge, change: MountChange, request: MountRequest, isLive: boolean): MountDraft {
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
function mountFolderOf({ change, draft }: PlacementContext, { repo, dir, exclude, pack }: Destination): MountFolder {
  const there = change.stored().filter(({ places }) => places.some((each) => each.dir === dir));
  const watched = agentFilesIn(dir, unique(there.flatMap(({ agents }) => agents)));
  const fresh = [...agentFilesIn(dir, draft.manifest.agents).keys()].filter((file) => !watched.has(file));
  const found = there.flatMap(({ places }) => places.find((each) => each.dir === dir)?.found ?? []);
  return { repo, dir, exclude, pack, found: unique([...found, ...fresh.filter((file) => !change.entryAt(file))]) };
}

const takesBriefs = (placement: Placement): boolean => 'pieces' in placement && placement.takesBriefs === true;

function notesOn(
  change: MountChange,
  destinations: readonly Destination[],
  placements: readonly Placement[],
  blocked: readonly Blocked[],
): string[] {
  const isBlocked = new Set(blocked.map(({ path }) => path));
  const lost = placements.filter(
    ({ agent, path, kind }) => kind === 'rule' && !AGENT_FORMATS[agent].knowsPaths && isBlocked.has(path),
  );
  const long = placements.filter(
    ({ name, path }) => name === CODEX_FILE && (change.planned(path)?.length ?? 0) > CODEX_BYTES,
  );
  const where = (some: readonly Placement[]): string => listOf(some.map(({ destination }) => destination.repo));
  return [
    ...unique(destinations.flatMap(({ worktree }) => worktree ?? [])).map((dir) => `Using the linked worktree ${dir}.`),
    ...unique(lost.map(({ agent }) => agent)).map((agent) => {
      const theirs = lost.filter((each) => each.agent === agent);
      return `${AGENT_FORMATS[agent].title} gets no rules and no brief in ${where(theirs)}: it reads only ${theirs[0]?.name}, which is taken.`;
    }),
    ...(long.length > 0 ? [`Codex reads 32 KiB of instructions, and cuts off the rest in ${where(long)}.`] : []),
  ];
}

export const mountedFileSchema = z.object({
  repo: z.string(),
  path: z.string(),
  pack: z.string().nullable(),
  /** `shared`: another task had placed it. `edited`: it was left as it is, with the edit. */
  outcome: z.enum(['placed', 'refreshed', 'unchanged', 'shared', 'edited', 'removed']),
});
type MountedFile = z.infer<typeof mountedFileSchema>;

/** What a plan knows of the disk and of git. */
interface PlacementContext {
  change: MountChange;
  draft: MountDraft;
  tracked: ReadonlySet<string>;
  /** Why nothing new may be placed at a path; null when it is free. */
  obstacleAt(file: string, dir: string): string | null;
}

async function placementContextFor(
  { env }: Knowledge,
  change: MountChange,
  draft: MountDraft,
  wanted: string[],
): Promise<PlacementContext> {
  const [tracked, unignored] = await Promise.all([
    trackedFiles([...wanted, ...draft.files.keys(), ...draft.plugins.map(({ path }) => path)], env.vars),
    unignoredFiles(wanted, env.vars),
  ]);
  const obstacleAt = (file: string, dir: string): string | null => {
    if (!isInside(dir, file)) return 'a link on its way leads out of the repository';
    if (tracked.has(file)) return 'git tracks a file of that name';
    if (unignored.has(file)) return `${unignored.get(file)} would keep it in git status`;
    const mark = markOf(file);
    return mark === null || isHash(mark) || mark === change.entryAt(file)?.hash
      ? null
      : 'a link or a folder is in its way';
  };
  return { change, draft, tracked, obstacleAt };
}

/** Decides about one file: to place, refresh, share or leave it. */
function placeFile({ change, draft, obstacleAt }: PlacementContext, placement: Placement): MountedFile | Blocked {
  const file = placement.path;
  const { entry, content, mode } = render(change, draft, placement);
  const { kind, repo, source, pack } = entry;
  const known = change.entryAt(file);
  const mark = markOf(file);
  const sharers = change.sharing(file).filter((other) => other !== draft);
  const sources = (each: FileEntry): string[] => excerptsOf(each).map((excerpt) => excerpt.source);
  const rival = sharers.find(({ manifest }) => manifest.scope !== draft.manifest.scope)?.manifest.task;
  const why =
    obstacleAt(file, placement.destination.dir) ??
    (!known && mark !== null ? 'a file that deck did not place is there' : null) ??
    (known && rival && !isDeepStrictEqual(sources(known), sources(entry))
      ? `${rival} has it from another scope`
      : null);
  const isEdited = known && mark !== null && mark !== known.hash && mark !== entry.hash;
  const briefIn = (each: FileEntry | undefined): unknown => each?.pieces?.filter(isBrief) ?? [];
  const bringsBrief = draft.manifest.brief !== null && !isDeepStrictEqual(briefIn(known), briefIn(entry));
  if (bringsBrief && (isEdited || (why && placement.agent === 'claude'))) {
    const next = why ? 'Move it away, or mount without --brief.' : 'Run "deck save", or move it away.';
    throw new DeckError('refused', `The brief cannot go here: ${why ?? 'the file was edited'}.`, next, { file });
  }
  if (why) return { kind, repo, path: file, source, pack, why };

  const did = (outcome: MountedFile['outcome']): MountedFile => ({ repo, path: file, pack, outcome });
  const isMine = draft.files.has(file);
  change.record(draft, isEdited ? known : entry);
  if (isEdited) return did('edited');
  if (mark === entry.hash && (mode === undefined || (modeOf(file) & 0o100) === (mode & 0o100)))
    return did(isMine ? 'unchanged' : 'shared');
  change.write(file, mark, content, mode === undefined ? {} : { mode });
  return did(mark === null ? 'placed' : 'refreshed');
}

function render(
  change: MountChange,
  draft: MountDraft,
  placement: Placement,
): { entry: FileEntry; content: Buffer; mode?: number } {
  const base = { kind: placement.kind, repo: placement.destination.repo, path: placement.path };
  if ('source' in placement) {
    const { source, pack } = placement;
    const content = readBytes(source);
    const hash = hashOf(content);
    const entry = { ...base, source, mode: 'copy', hash, source_hash: hash, pack };
    return { entry, content, mode: modeOf(source) & 0o100 ? 0o755 : 0o644 };
  }
  const sharing = new Set([...change.sharing(placement.path), draft]);
  const holders = change.all().filter((each) => sharing.has(each));
  const pieces = placement.takesBriefs ? withBriefs(placement.pieces, briefsOf(holders)) : placement.pieces;
  const content = Buffer.from(joinPieces(pieces));
  const { source = null, source_hash = null, pack = null } = pieces.find(isExcerpt) ?? {};
  const kind = pieces.some(isBrief) ? 'file' : base.kind;
  const hash = hashOf(content);
  return {
    content,
    entry: { ...base, kind, source, mode: 'copy', hash, source_hash, pack, pieces: withoutContent(pieces) },
  };
}
