import { existsSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { DeckError, errnoOf, isDeckError } from '@/lib/system/errors';
import { foldersIn, isFile, isInside, namesIn, readText, realPath } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { type FoundUnit, type LayoutSearch, pathBelowRoot } from './unit';

export async function readSubmodules(search: LayoutSearch): Promise<FoundUnit[]> {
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
export function findCheckouts(search: LayoutSearch): Promise<FoundUnit[]> {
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
export async function rootCheckout(search: LayoutSearch): Promise<FoundUnit[]> {
  const checkout = findCheckout(search.root);
  if (checkout?.top !== search.root) return [];
  return [{ path: '.', ...describeRemote(await originOf(checkout.commonDir, search)) }];
}

function readableFolders(dir: string, { warnings }: LayoutSearch): string[] {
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

/** Empty where the file is absent. */
async function readGitConfig(file: string, { root, vars }: LayoutSearch): Promise<Map<string, string>> {
  if (!isFile(file)) return new Map();
  const output = await git(['config', '--file', file, '-z', '--list'], { cwd: root, vars }).catch((error: unknown) => {
    const line = isDeckError(error) ? /bad config line (\d+)/.exec(error.message)?.[1] : undefined;
    if (!line) throw error;
    const next = 'Write it as a [section] or as "key = value".';
    throw new DeckError('invalid_file', 'git cannot read this line.', next, { file, line: Number(line) });
  });
  return new Map(splitRecords(output).map((record) => record.split('\n', 2) as [string, string]));
}

/** The address of `origin`, or of the only remote. Empty where there is none. */
export async function originOf(gitDir: string | undefined, search: LayoutSearch): Promise<string> {
  const config = gitDir ? await readGitConfig(path.join(gitDir, 'config'), search) : new Map<string, string>();
  const urls = [...config].filter(([key]) => /^remote\..+\.url$/.test(key)).map(([, url]) => url);
  return config.get('remote.origin.url') ?? (urls.length === 1 ? urls[0] : undefined) ?? '';
}

/** `https://host` or `git@host:`; nothing of a folder. */
const hostOf = (address: string): string => /^(?:[^/]*:\/\/[^/]*|[^/:]*:)/.exec(address)?.[0] ?? '';

/** Follows a path from an address, as from a folder. */
function resolveAddress(address: string, given: string): string {
  const host = hostOf(address);
  const rest = address.slice(host.length);
  const place = path.posix.resolve('/', rest, given);
  return host + (host.endsWith(':') && !rest.startsWith('/') ? place.slice(1) : place);
}

/** git reads a relative one from inside the superproject's address. */
const submoduleUrl = (url: string, superproject: string): string =>
  superproject && /^\.\.?\//.test(url) ? resolveAddress(superproject, url) : url;

/** `repo` reads a relative `fetch` from beside the manifests' address. */
export function projectUrl(fetch: string, name: string, manifests: string): string {
  const base = hostOf(fetch) ? fetch : resolveAddress(resolveAddress(manifests, '..'), fetch);
  return `${base.replace(/(?<!\/)\/*$/, base.endsWith(':') ? '' : '/')}${name}.git`;
}
