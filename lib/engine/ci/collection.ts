import { existsSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { Knowledge } from '@/lib/engine/knowledge';
import { chooseWorkspace } from '@/lib/engine/workspace/hosted';
import { layerDescriptor, type Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory, isInside, realPath } from '@/lib/system/files';
import { listOf } from '@/lib/system/words';
import { Clone } from './clone';
import { urlProblem } from './urls';

export interface CollectionFlags {
  /** A folder or a git address. */
  collection?: string | undefined;
  collection_ref?: string | undefined;
  workspace?: string | undefined;
  /** The branch that the job verifies. */
  taskBranch?: string | null;
}

export interface Collection {
  dir: string;
  descriptor: string;
}

/** The one that is named, else the one in the job's own checkout. Null when this machine has a workspace already. */
export async function findCollection(
  env: Environment,
  top: string,
  cloneDir: () => string,
  flags: CollectionFlags,
): Promise<Collection | null> {
  const given = (flags.collection ?? env.vars.DECK_COLLECTION_URL)?.trim();
  if (!given && hasWorkspace(env)) return null;
  const folder = given ? resolvePath(env, env.cwd, given) : top;
  const isFolder = !given || (isDirectory(folder) && collectionsIn(folder).length > 0);
  const holder = isFolder ? folder : await cloneCollection(env, given, flags, cloneDir());
  const [dir, ...others] = collectionsIn(holder);
  if (!dir) {
    const message = given
      ? `${given} holds no collection: it has no _workspaces folder.`
      : 'This job has no collection of packs.';
    throw new DeckError(
      'no_workspace',
      message,
      "Set DECK_COLLECTION_URL to the collection's git address, or give --collection.",
    );
  }
  if (others.length > 0) {
    const message = `There are several collections: ${listOf([dir, ...others])}.`;
    throw new DeckError('conflict', message, 'Give --collection the folder of one.');
  }
  return { dir, descriptor: layerDescriptor(dir, chooseWorkspace(dir, flags.workspace ?? env.vars.DECK_WORKSPACE)) };
}

function hasWorkspace(env: Environment): boolean {
  try {
    return new Knowledge(env).workspace.descriptor.exists;
  } catch (error) {
    if (isDeckError(error) && error.code === 'no_workspace') return false;
    throw error;
  }
}

function collectionsIn(dir: string): string[] {
  const isCollection = (each: string): boolean => isDirectory(path.join(each, '_workspaces'));
  const below = foldersIn(dir).map((name) => path.join(dir, name));
  return (isCollection(dir) ? [dir] : below.filter(isCollection)).map(realPath);
}

async function cloneCollection(
  { vars }: Environment,
  url: string,
  { collection_ref: ref, taskBranch }: CollectionFlags,
  dir: string,
): Promise<string> {
  const problem = urlProblem(url, "The collection's address");
  if (problem) throw new DeckError('invalid_input', problem.message, problem.next);
  // An earlier job's, in a root that was kept.
  rmSync(dir, { recursive: true, force: true });
  const clone = await Clone.create(dir, url, vars, 'The collection');
  const { branches, defaultBranch } = await clone.list();
  const branch = ref ?? defaultBranch;
  const head = branches.get(branch ?? '');
  if (!head) {
    const message = `The collection has no branch "${branch ?? 'HEAD'}".`;
    throw new DeckError('not_found', message, 'Name one of its branches with --collection-ref.');
  }
  // The task's own branch of the collection is held against the team's.
  const base = ref === taskBranch && defaultBranch ? branches.get(defaultBranch) : undefined;
  await clone.fetch(base ? [head, base] : [head]);
  if (base && defaultBranch) {
    await clone.track(defaultBranch, base);
    await clone.history.git(['remote', 'set-head', 'origin', '--', defaultBranch]);
  }
  await clone.switchTo(head, branch);
  return clone.checkout.top;
}

/** A descriptor's paths start at a laptop's root, as `packs/board.yaml` does. A link puts the collection where they expect it. */
export function linkCollection({ root, declared, repos }: Workspace, { dir }: Collection): void {
  const { packs_root: roots = [], packs, backlog, decisions, requires_files } = declared;
  const files = [...packs, ...backlog.map(({ file }) => String(file ?? '')), ...decisions, ...requires_files];
  const inCollection = files.flatMap((file) => {
    const [first = '', ...rest] = path.normalize(file).split('/');
    return rest.length > 0 && existsSync(path.join(dir, ...rest)) ? [first] : [];
  });
  const [name] = [...(typeof roots === 'string' ? splitPaths(roots) : roots), ...inCollection].filter((each) => {
    const link = path.resolve(root, each);
    return path.dirname(link) === root && ![...repos.values()].some((repo) => repo.dir && isInside(link, repo.dir));
  });
  if (!name) return;
  const link = path.resolve(root, name);
  if (existsSync(link)) return;
  // An earlier job's link may lead nowhere.
  rmSync(link, { force: true });
  symlinkSync(dir, link);
}
