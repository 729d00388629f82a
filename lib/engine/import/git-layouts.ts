import { existsSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { findCheckout } from '@/lib/engine/checkout/find';
import { DeckError, errnoOf, isDeckError } from '@/lib/system/errors';
import { foldersIn, isInside, namesIn, realPath } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { describeRemote, type FoundUnit, pathBelowRoot, type Search } from './unit';

async function readGitConfig(file: string, { root, vars }: Search): Promise<Map<string, string>> {
  const output = await git(['config', '--file', file, '-z', '--list'], { cwd: root, vars }).catch((error: unknown) => {
    const line = isDeckError(error) ? /bad config line (\d+)/.exec(error.message)?.[1] : undefined;
    if (!line) throw error;
    const next = 'Write it as a [section] or as "key = value".';
    throw new DeckError('invalid_file', 'git cannot read this line.', next, { file, line: Number(line) });
  });
  return new Map(splitRecords(output).map((record) => record.split('\n', 2) as [string, string]));
}

export async function readSubmodules(search: Search): Promise<FoundUnit[]> {
  const file = path.join(search.root, '.gitmodules');
  const config = await readGitConfig(file, search);
  return [...config].flatMap(([key, value]) => {
    const section = /^(submodule\..+)\.path$/s.exec(key)?.[1];
    if (!section || !value) return [];
    const remote = describeRemote(config.get(`${section}.url`) ?? '');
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
    const file = path.join(checkout.commonDir, 'config');
    const origin = existsSync(file) ? (await readGitConfig(file, search)).get('remote.origin.url') : undefined;
    return [{ path: path.relative(search.root, dir), ...describeRemote(origin ?? '') }];
  };
  return pMap(dirs, describe, { concurrency: 8 }).then((units) => units.flat());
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
    name === '_workspaces' || name === '_repos' || collections.some((each) => isInside(path.join(dir, name), each));
  const names = namesIn(dir).filter((name) => !/\.md$|^LICEN[CS]E/i.test(name));
  return collections.includes(dir) || (names.length > 0 && names.every(isKnowledge));
}
