import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { mountManifests, moveOfRoot, type PathMove } from '@/lib/engine/workspace/mounted-files';
import { DeckError } from '@/lib/system/errors';
import { exists, isFile, isInside, readJson, realPath } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import type { MountPlan } from './change';
import { linkMark } from './disk';
import { type Entry, isFileEntry, type Manifest, type MountFolder, manifestSchema, type Piece, ROOT } from './manifest';

/** Each manifest under the file that holds it, oldest first. */
export function readManifests(knowledge: Knowledge): Map<string, Manifest> {
  const { root, stateDir } = knowledge.location;
  const all = mountManifests(stateDir).map((file): [string, Manifest] => {
    const { data } = manifestSchema.safeParse(readJson(file));
    if (data) return [file, followMoves(knowledge, data.places.length > 0 ? data : fromOlderShape(root, data))];
    const next = 'Move it away, and remove the files that it lists by hand.';
    throw new DeckError('invalid_file', 'This is no manifest of a mount.', next, { file });
  });
  return new Map(all.sort(([, a], [, b]) => a.created.localeCompare(b.created)));
}

/** The earlier tool kept no list of folders, and at first placed links. */
function fromOlderShape(root: string, manifest: Manifest): Manifest {
  const entries = manifest.entries.map((entry): Entry => {
    const file = path.resolve(root, entry.path);
    const isLink = isFileEntry(entry) && entry.mode !== 'copy';
    return { ...entry, path: file, ...(isLink && entry.source && { hash: linkMark(entry.source) }) };
  });
  const dirOf = (file: string): string => file.replace(/\/(\.claude\/(?!.*\/\.claude\/).*|[^/]+)$/, '');
  const places = [...new Map(entries.map(({ repo, path: file }) => [dirOf(file), repo]))].map(
    ([dir, repo]): MountFolder => {
      const checkout = findCheckout(dir);
      const prefix = checkout ? path.relative(checkout.top, dir) : '';
      const marker = prefix ? `${manifest.task}/${prefix}` : manifest.task;
      const exclude = checkout && { file: path.join(checkout.commonDir, 'info', 'exclude'), marker, prefix };
      return { repo, dir, exclude, pack: null, found: manifest.blocked.map(({ path: file }) => file) };
    },
  );
  return { ...manifest, entries, places, mounted: manifest.mounted.length > 0 ? manifest.mounted : manifest.repos };
}

/** A manifest with the paths that its files have now, after the workspace or one of its checkouts was moved. */
function followMoves(knowledge: Knowledge, stored: Manifest): Manifest {
  const move = moveOf(knowledge, stored);
  const manifest = move ? moveManifest(stored, move) : stored;
  const checkouts = manifest.places
    .filter(hasVanished)
    .flatMap((mountFolder) => moveOfCheckout(knowledge, mountFolder) ?? []);
  return { ...checkouts.reduce(moveManifest, manifest), root: knowledge.location.root };
}

/** The same for the plan of a command that was killed before the move. */
export function followMovesInPlan(knowledge: Knowledge, plan: MountPlan): MountPlan {
  const [first] = [...plan.after, ...plan.before.map(([, manifest]) => manifest)];
  const move = first && moveOf(knowledge, first);
  if (!move) return plan;
  return {
    contents: plan.contents,
    steps: plan.steps.map((step) => ({ ...step, file: move(step.file), about: step.about.map(move) })),
    before: plan.before.map(([file, manifest]) => [move(file), followMoves(knowledge, manifest)]),
    after: plan.after.map((manifest) => followMoves(knowledge, manifest)),
  };
}

/** A worktree that was removed leaves its checkout's exclude file behind. */
const hasVanished = ({ dir, exclude }: MountFolder): boolean => !exists(dir) && !(exclude && exists(exclude.file));

/** Format 1 did not note the root, which is its first place. */
function moveOf({ location }: Knowledge, { root, places: [first] }: Manifest): PathMove | null {
  return moveOfRoot(root ?? (first?.repo === ROOT && hasVanished(first) ? first.dir : null), location);
}

/** The descriptor says where a repository is now, and this mount's block in the exclude file there proves it. */
function moveOfCheckout(knowledge: Knowledge, { repo, dir, exclude }: MountFolder): PathMove | null {
  const registered = collectProblem([], () => knowledge.workspace.repos.get(repo)?.dir);
  if (!registered || !exclude) return null;
  const topOf = (unit: string): string => path.resolve(unit, path.relative(exclude.prefix, '.'));
  const [from, to] = [topOf(dir), topOf(realPath(registered))];
  const move: PathMove = (file) => (isInside(from, file) ? path.join(to, path.relative(from, file)) : file);
  const file = move(exclude.file);
  return isFile(file) && readFileSync(file, 'utf8').includes(`# deck: begin ${exclude.marker}\n`) ? move : null;
}

function moveManifest(manifest: Manifest, move: PathMove): Manifest {
  const piece = (each: Piece): Piece => {
    if ('source' in each) return { ...each, source: move(each.source) };
    return each.mirrors ? { ...each, mirrors: { ...each.mirrors, file: move(each.mirrors.file) } } : each;
  };
  const file = <T extends { path: string; source: string | null }>(each: T): T => ({
    ...each,
    path: move(each.path),
    source: each.source && move(each.source),
  });
  const entry = (each: Entry): Entry =>
    each.kind === 'plugin'
      ? { ...each, path: move(each.path) }
      : { ...file(each), ...(each.pieces && { pieces: each.pieces.map(piece) }) };
  return {
    ...manifest,
    entries: manifest.entries.map(entry),
    blocked: manifest.blocked.map(file),
    places: manifest.places.map(({ repo, dir, exclude, pack, found }) => ({
      repo,
      dir: move(dir),
      exclude: exclude && { ...exclude, file: move(exclude.file) },
      pack: pack && { ...pack, dir: move(pack.dir) },
      found: found.map(move),
    })),
  };
}
