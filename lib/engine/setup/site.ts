import path from 'node:path';
import { adviceAfterMove, findRoot, locateAt, namedWorkspaces } from '@/lib/engine/workspace/location';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import { layerDescriptor, loadWorkspace, type Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';
import { requireFolderName } from './pack-scaffold';

export interface SiteRequest {
  root?: string | undefined;
  packs_root?: string | undefined;
  workspace?: string | undefined;
  force: boolean;
}

/** Where `setup` is to work, and what is there already. */
export interface Site {
  root: string;
  name: string;
  /** New packs and a new descriptor go into the first. */
  collections: string[];
  /** The descriptor that the collections hold under this name. */
  shared: string | null;
  /** The workspace that already works at this root. */
  current: Workspace | null;
  /** How many targets the machine file declares; null when it leaves that to the descriptor. */
  machineTargets: number | null;
}

export function surveySite(env: Environment, request: SiteRequest): Site {
  const given = (dir: string): string => resolvePath(env, env.cwd, dir);
  const root = realPath(request.root ? given(request.root) : (findRoot(env, null)?.root ?? env.cwd));
  if (!isDirectory(root)) {
    throw new DeckError(
      'not_found',
      `${root} is not a folder.`,
      'Give --root the folder that holds your repositories.',
    );
  }
  const owners = namedWorkspaces(env);
  const known = [...owners].find(([, dir]) => dir === root)?.[0];
  const name = requireFolderName(
    'workspace',
    request.workspace ?? known ?? slug(path.basename(root)).replace(/^-+/, ''),
  );
  if (name === ALL) {
    throw new DeckError(
      'invalid_input',
      `"${ALL}" names the layers that every workspace shares.`,
      'Choose another name with --workspace.',
    );
  }
  const owner = owners.get(name);
  if (owner && owner !== root && isDirectory(owner)) {
    throw new DeckError(
      'conflict',
      `The name "${name}" belongs to the workspace at ${owner}.`,
      'Choose another with --workspace.',
    );
  }
  if (owner && owner !== root && !request.force) {
    const message = `The name "${name}" belongs to a workspace at ${owner}, which is gone.`;
    throw new DeckError('conflict', message, 'Add --force if it moved here, or choose another name with --workspace.');
  }

  const selection = owner ? { workspace: name, scope: NO_SCOPE } : null;
  const location = locateAt(env, { root, source: 'setup' }, selection);
  const loaded = loadWorkspace({ ...env, scope: NO_SCOPE, vars: { ...env.vars, DECK_DESCRIPTOR: '' } }, location, []);
  const collections = request.packs_root
    ? [given(request.packs_root), ...loaded.packsRoots.slice(1)]
    : loaded.packsRoots;
  const isMovedHere = ([other, dir]: [string, string]): boolean =>
    !isDirectory(dir) && collections.some((collection) => isFile(layerDescriptor(collection, other)));
  const [moved, from] = (!request.workspace && !owner && [...owners].find(isMovedHere)) || [];
  if (moved) {
    const message = `The workspace "${moved}" of this collection was at ${from}, which is gone.`;
    throw new DeckError('conflict', message, `${adviceAfterMove(moved)} For a new one, give --workspace another name.`);
  }
  return {
    root,
    name,
    collections: [...new Set(collections)],
    shared: collections.map((collection) => layerDescriptor(collection, name)).find(isFile) ?? null,
    current: loaded.descriptor.exists ? loaded : null,
    machineTargets: loaded.overlaid.includes('targets') ? loaded.targets.length : null,
  };
}
