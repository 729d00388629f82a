import { mkdirSync } from 'node:fs';

import path from 'node:path';
import { isSameRepository } from '@/lib/engine/change/pull';
import { Knowledge } from '@/lib/engine/knowledge';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { describeRemote } from '@/lib/engine/workspace/urls';
import { requireRepo, type Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isInside, realPath } from '@/lib/system/files';
import { type CollectionFlags, findCollection, linkCollection } from './collection';
import { originsOf } from './urls';

/** Where a job's workspace is. */
export interface Layout {
  /** Under it, deck finds that workspace, and so does a gate that runs deck. */
  env: Environment;
  /** Where the descriptor wants the job's own repository. It is the job's checkout, or is still to be made. */
  ownDir: string;
}

export interface LayoutFlags extends CollectionFlags {
  root?: string | undefined;
  /** A unit of the job's own repository. */
  repo?: string | undefined;
  /** The job's temporary folder. */
  scratch(): string;
}

const KEPT_COLLECTION = '.deck-collection';

/**
 * A monorepo is its own root. One repository of several gets a new root, because the folders beside a runner's
 * checkout may be those of other jobs.
 */
export async function layOut(given: Environment, top: string, repository: string, flags: LayoutFlags): Promise<Layout> {
  const { scratch } = flags;
  const kept = flags.root ? resolvePath(given, given.cwd, flags.root) : null;
  // A root that stays needs its collection afterwards.
  const cloneDir = (): string =>
    kept && !isInside(top, kept) ? path.join(kept, KEPT_COLLECTION) : path.join(scratch(), 'collection');
  const collection = await findCollection(given, top, cloneDir, flags);
  if (!collection) {
    const { workspace } = new Knowledge(given);
    const env = { ...given, vars: { ...given.vars, DECK_ROOT: workspace.root } };
    const isHere = new UnitLocator(workspace).all().some(({ checkout }) => checkout?.top === top);
    return {
      env,
      ownDir: isHere
        ? top
        : path.join(/* turbopackIgnore: true */ workspace.root, ownPath(workspace, top, repository, flags.repo)),
    };
  }
  const at = (root: string): Environment => ({
    ...given,
    vars: { ...given.vars, DECK_ROOT: root, DECK_DESCRIPTOR: collection.descriptor },
  });
  const own = ownPath(new Knowledge(at(top)).workspace, top, repository, flags.repo);
  if (own === '.') {
    const { packsRoots } = new Knowledge(at(top)).workspace;
    // A link in the checkout would be an uncommitted file.
    const packs = packsRoots.every(isDirectory) ? {} : { DECK_PACKS_ROOT: collection.dir };
    return { env: { ...given, vars: { ...at(top).vars, ...packs } }, ownDir: top };
  }
  const root = kept ?? path.join(scratch(), 'root');
  if (isInside(top, root))
    throw new DeckError(
      'invalid_input',
      `The root ${root} lies in the job's checkout.`,
      'Give --root a folder above or beside it.',
    );
  mkdirSync(root, { recursive: true });
  linkCollection(new Knowledge(at(root)).workspace, collection);
  return { env: at(root), ownDir: realPath(path.join(/* turbopackIgnore: true */ realPath(root), own)) };
}

/** The folder of the job's repository, from the root. */
function ownPath(workspace: Workspace, top: string, repository: string, named: string | undefined): string {
  const pathOf = (unit: string): string => workspace.repos.get(unit)?.path ?? unit;
  const liesHere = (unit: string): boolean => isDirectory(path.join(top, pathOf(unit)));
  if (named !== undefined) requireRepo(workspace, named);
  const origins = originsOf(workspace);
  const origin = origins.find(({ url, units }) =>
    named === undefined ? isSameRepository(describeRemote(url).remote_id, repository) : units.includes(named),
  );
  if (origin) return origin.units.length > 1 && origin.units.every(liesHere) ? '.' : origin.path;
  const unplaced = [...workspace.repos.values()].filter(
    ({ name }) => !origins.some(({ units }) => units.includes(name)),
  );
  const present = unplaced.filter(({ name }) => liesHere(name));
  // A package folder may be new on another branch, and one repository of several may well have a folder "docs".
  if (present.length * 2 > unplaced.length) return '.';
  const unit =
    named ??
    unplaced.find(({ remoteId }) => isSameRepository(remoteId, repository))?.name ??
    unplaced.find(({ name }) => name === path.basename(repository))?.name;
  if (unit !== undefined) return path.normalize(pathOf(unit));
  const next = 'Give its entry a "url", or name the entry with --repo.';
  throw new DeckError('not_found', `The descriptor has no repository for ${repository}.`, next, {
    file: workspace.descriptor.file,
  });
}
