import { existsSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { errnoOf } from '@/lib/system/errors';
import { foldersIn, isInside, namesIn, readText, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { originOf, readGitConfig, submoduleUrl } from './remotes';
import { type FoundUnit, pathBelowRoot, type Search } from './unit';

export async function readSubmodules(search: Search): Promise<FoundUnit[]> {
  const file = path.join(search.root, '.gitmodules');
  // git takes any bytes, and names would come back garbled.
  readText(file);
  const config = await readGitConfig(file, search);
  const superproject = await originOf(findCheckout(search.root)?.commonDir, search);
  return [...config].flatMap(([key, value]) => {
    const section = /^(submodule\..+)\.path$/s.exec(key)?.[1];
    if (!section || !value) return [];
    const remote = describeRemote(submoduleUrl(config.get(`${section}.url`) ?? '', superproject));
    return [{ path: pathBelowRoot(value, { file }), ...remote, revision: config.get(`${section}.branch`) }];
  });
}

/** Git checkouts below the root. One checkout's own folders are not searched for more. */
export function findCheckouts(search: Search): Promise<FoundUnit[]> {
  const seen = new Set<string>();
  const below = (dir: string, depth: number): string[] =>
    readableFolders(dir, search).flatMap((name) => {
      const child = path.join(dir, name);
      if (name === 'node_modules' || seen.has(realPath(child))) return [];
      seen.add(realPath(child));
      if (existsSync(path.join(child, '.git'))) return [child];
      return depth < LIMITS.checkoutSearchDepth ? below(child, depth + 1) : [];
    });
  const dirs = below(search.root, 1).filter((dir) => !isOnlyCollection(realPath(dir), search.collections));
  const found = new Set(dirs.map(realPath));
  const describe = async (dir: string): Promise<FoundUnit[]> => {
    const checkout = findCheckout(dir);
    if (!checkout || (checkout.mainTop && found.has(checkout.mainTop))) return [];
    return [{ path: path.relative(search.root, dir), ...describeRemote(await originOf(checkout.commonDir, search)) }];
  };
  return pMap(dirs, describe, { concurrency: 8 }).then((units) => units.flat());
}

/** The root as a repository of its own. Empty where it is not the top of a checkout. */
export async function rootCheckout(search: Search): Promise<FoundUnit[]> {
  const checkout = findCheckout(search.root);
  if (checkout?.top !== search.root) return [];
  return [{ path: '.', ...describeRemote(await originOf(checkout.commonDir, search)) }];
}

function readableFolders(dir: string, { warnings }: Search): string[] {
  try {
    return foldersIn(dir);
  } catch (error) {
    if (errnoOf(error) !== 'EACCES') throw error;
    const next = 'If it holds repositories, add them to the descriptor.';
    warnings.push({ message: 'This folder could not be read.', next, source: { file: dir } });
    return [];
  }
}

function isOnlyCollection(dir: string, collections: readonly string[]): boolean {
  const isKnowledge = (name: string): boolean =>
    ['_workspaces', '_repos', 'boards'].includes(name) ||
    collections.some((each) => isInside(path.join(dir, name), each));
  const names = namesIn(dir).filter((name) => !/\.md$|^LICEN[CS]E/i.test(name));
  return collections.includes(dir) || (names.some((name) => name !== 'boards') && names.every(isKnowledge));
}
