// Each package manager reads the same globs in its own way.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import mapWorkspaces from '@npmcli/map-workspaces';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { isRecord, valueAt } from '@/lib/system/yaml-read';
import type { ManagerId } from './manager';
import { type Manifest, readData } from './manifest';

/** By absolute folder. One that cannot be read is empty. */
export type Manifests = ReadonlyMap<string, Manifest>;

/** The folders that a root's workspace lists. It overwrites manifests, so it is for a copy of them. */
export async function membersOf(root: string, manager: ManagerId, manifests: Manifests): Promise<string[]> {
  const finders = { npm: npmMembers, bun: npmMembers, pnpm: pnpmMembers, yarn: yarnMembers, berry: berryMembers };
  const dirs = await finders[manager](root, manifests);
  return [...new Set(dirs)].filter((dir) => dir !== root && manifests.has(dir)).sort();
}

function globsOf(declared: unknown, file: string, key: string): string[] {
  const globs = z.array(z.string()).safeParse(declared ?? []);
  if (globs.success) return globs.data;
  throw new DeckError('invalid_file', `"${key}" should be a list of folders.`, 'Write it as ["packages/*"].', { file });
}

function workspaceGlobs(dir: string, manifests: Manifests): string[] {
  const declared = manifests.get(dir)?.workspaces;
  return globsOf(isRecord(declared) ? declared.packages : declared, path.join(dir, 'package.json'), 'workspaces');
}

/** pnpm makes this same call. */
function foldersWith(name: string, cwd: string, globs: string[], ignore: string[]): string[] {
  const patterns = globs.map((glob) => path.join(glob, name));
  return globSync(patterns, { cwd, ignore, absolute: true, expandDirectories: false }).map(path.dirname);
}

function pnpmMembers(root: string): string[] {
  const file = path.join(root, 'pnpm-workspace.yaml');
  const globs = globsOf(valueAt(readData(file), ['packages']), file, 'packages');
  return foldersWith('package.{json,yaml,json5}', root, globs, ['**/{node_modules,bower_components}/**']);
}

/** Yarn enters a `node_modules` only where a glob names it. */
function yarnMatches(dir: string, globs: string[], excluded: string[] = []): string[] {
  return globs
    .filter((glob) => !glob.startsWith('!'))
    .flatMap((glob) => foldersWith('package.json', dir, [glob], [path.join(glob, '**/node_modules/**'), ...excluded]));
}

/** Yarn 1 knows no negation, and skips a package without a name or a version. */
function yarnMembers(root: string, manifests: Manifests): string[] {
  const isComplete = (dir: string): boolean => Boolean(manifests.get(dir)?.name && manifests.get(dir)?.version);
  return yarnMatches(root, workspaceGlobs(root, manifests)).filter(isComplete);
}

/** From Yarn 2 on, a negation takes all below its folder, and a package may have workspaces of its own. */
function berryMembers(root: string, manifests: Manifests): string[] {
  const dirs = new Set([root]);
  for (const dir of dirs) {
    const globs = workspaceGlobs(dir, manifests);
    const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => path.join(glob.slice(1), '**'));
    for (const member of yarnMatches(dir, globs, excluded)) dirs.add(member);
  }
  return [...dirs];
}

async function npmMembers(root: string, manifests: Manifests): Promise<string[]> {
  const workspaces = workspaceGlobs(root, manifests);
  if (workspaces.length === 0) return [];
  // npm gives up at one broken manifest or one name that stands twice, which would hide all the others.
  const list = async (): Promise<string[]> => [...(await mapWorkspaces({ cwd: root, pkg: { workspaces } })).values()];
  return list().catch(() => {
    const below = [...manifests.keys()].filter((dir) => dir.startsWith(`${root}/`));
    for (const [at, dir] of below.entries()) writeFileSync(path.join(dir, 'package.json'), `{"name": "p${at}"}`);
    return list();
  });
}
