import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Move, moveOfRoot } from '@/lib/engine/workspace/mounts';
import { exists, isFile, isInside, realPath } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import type { Plan } from './change';
import { type Entry, type Manifest, type Piece, type Place, ROOT } from './manifest';

/** A manifest with the paths that its files have now, after the workspace or one of its checkouts was moved. */
export function followMoves(knowledge: Knowledge, stored: Manifest): Manifest {
  const move = moveOf(knowledge, stored);
  const manifest = move ? moveManifest(stored, move) : stored;
  const checkouts = manifest.places.filter(hasVanished).flatMap((place) => moveOfCheckout(knowledge, place) ?? []);
  return { ...checkouts.reduce(moveManifest, manifest), root: knowledge.location.root };
}

/** The same for the plan of a command that was killed before the move. */
export function followPlan(knowledge: Knowledge, plan: Plan): Plan {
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
const hasVanished = ({ dir, exclude }: Place): boolean => !exists(dir) && !(exclude && exists(exclude.file));

/** Format 1 did not note the root, which is its first place. */
function moveOf({ location }: Knowledge, { root, places: [first] }: Manifest): Move | null {
  return moveOfRoot(root ?? (first?.repo === ROOT && hasVanished(first) ? first.dir : null), location);
}

/** The descriptor says where a repository is now, and this mount's block in the exclude file there proves it. */
function moveOfCheckout(knowledge: Knowledge, { repo, dir, exclude }: Place): Move | null {
  const registered = collectProblem([], () => knowledge.workspace.repos.get(repo)?.dir);
  if (!registered || !exclude) return null;
  const topOf = (unit: string): string => path.resolve(unit, path.relative(exclude.prefix, '.'));
  const [from, to] = [topOf(dir), topOf(realPath(registered))];
  const move: Move = (file) => (isInside(from, file) ? path.join(to, path.relative(from, file)) : file);
  const file = move(exclude.file);
  return isFile(file) && readFileSync(file, 'utf8').includes(`# deck: begin ${exclude.marker}\n`) ? move : null;
}

function moveManifest(manifest: Manifest, move: Move): Manifest {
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
