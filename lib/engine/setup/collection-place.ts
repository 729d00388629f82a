import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { checkCollection } from '@/lib/engine/packs/load';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { ALL } from '@/lib/engine/workspace/selection';
import { layerDescriptor, type Repo } from '@/lib/engine/workspace/workspace';
import { type Environment, userHome } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';
import { listOf } from '@/lib/system/words';
import type { Candidate } from './candidates';
import { readDraft } from './draft';

export function workspaceName(root: string): string {
  const folder = slug(path.basename(root)).replace(/^-+/, '');
  return folder && folder !== ALL ? folder : 'product';
}

/** A collection that lies in the root already, else a new folder. */
export function suggestCollection(env: Environment, root: string): string {
  const held = foldersIn(root).find((name) => isDirectory(path.join(root, name, '_workspaces')));
  return held ?? newFolder(env, root);
}

/** Outside every repository, where its files are no untracked change. */
function newFolder(env: Environment, root: string): string {
  if (findCheckout(root)?.top !== root) return 'deck-packs';
  const name = `${workspaceName(root)}-packs`;
  try {
    accessSync(path.dirname(root), constants.W_OK);
    return `../${name}`;
  } catch {
    return path.join(userHome(env), name);
  }
}

/**
 * The collection's descriptor that lists all the ticked repositories, or null where a new one may be written.
 * Anything between the two is refused, because the ticks would be lost.
 */
export function descriptorToJoin(
  env: Environment,
  root: string,
  collection: string,
  ticked: readonly Candidate[],
): string | null {
  // Refuses the older, flat shape. A folder that is no collection yet becomes one.
  checkCollection({ name: workspaceName(root) }, collection);
  const described = foldersIn(path.join(collection, '_workspaces')).flatMap((name) => {
    const file = layerDescriptor(collection, name);
    if (!isFile(file)) return [];
    const repos = [...readDraft(env, root, file, readText(file) ?? '').repos.values()];
    const lacking = ticked.filter((each) => !repos.some((repo) => isSame(repo, each))).map((each) => each.name);
    return [{ name, file, repos, lacking }];
  });
  const isNamesake = ({ name }: { name: string }): number => Number(name === workspaceName(root));
  const [nearest] = described.sort((a, b) => a.lacking.length - b.lacking.length || isNamesake(b) - isNamesake(a));
  if (!nearest) {
    requireRoomFor(env, root, collection, ticked);
    return null;
  }
  const { name, file, repos, lacking } = nearest;
  if (lacking.length === 0) return file;
  const lists = `This collection describes ${name}, with ${listOf(repos.map((repo) => repo.name)) || 'no repository'}.`;
  if (lacking.length < ticked.length) {
    const next = `To join it, untick ${listOf(lacking)}; you can come back and add more. For another product, name a new folder.`;
    throw new DeckError('conflict', `${lists} It lacks ${listOf(lacking)}.`, next, { file });
  }
  const next = 'Name a new folder. To keep two products in one collection, run "deck setup" in a terminal.';
  throw new DeckError('conflict', `${lists} That is none of the ticked repositories.`, next, { file });
}

/** Two products may both have a folder `api`, and every lone repository lies at the root. */
function isSame({ name, dir, remoteId, path: given }: Repo, candidate: Candidate): boolean {
  if (dir === null || realPath(dir) !== candidate.dir) return false;
  // A fork has another owner.
  if (remoteId && candidate.remote_id) return path.basename(remoteId) === path.basename(candidate.remote_id);
  return given !== '.' || name === candidate.name;
}

function requireRoomFor(env: Environment, root: string, collection: string, ticked: readonly Candidate[]): void {
  const elsewhere = `Name a folder of its own, such as ${newFolder(env, root)}.`;
  const top = findCheckout(collection)?.top;
  const holding = ticked.filter(({ dir }) => top !== undefined && findCheckout(dir)?.top === top);
  if (top && holding.length > 0 && top !== realPath(userHome(env))) {
    const message = `This folder lies in the repository ${path.basename(top)}, where new files would block every task until they are committed.`;
    const next = `${elsewhere} To keep it in the repository, run "deck setup" in a terminal, and commit its files.`;
    throw new DeckError('refused', message, next, { file: collection });
  }
  if (isInside(realPath(collection), root) || ticked.some(({ dir }) => isInside(realPath(collection), dir)))
    throw new DeckError('refused', 'This folder holds your repositories.', elsewhere, { file: collection });
}
