import { existsSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { DeckError, errnoOf, messageOf } from '@/lib/system/errors';
import { isFile, isInside, readJson } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { oneLine, unique } from '@/lib/system/words';
import { isRecord, readYaml, valueAt } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';
import type { FoundUnit, LayoutSearch } from './unit';

const MANIFESTS = new Set([
  'package.json',
  'deno.json',
  'pyproject.toml',
  'setup.py',
  'Cargo.toml',
  'go.mod',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'composer.json',
  'Gemfile',
  'mix.exs',
  'pubspec.yaml',
  'Package.swift',
]);
const isManifest = (file: string): boolean => MANIFESTS.has(path.basename(file)) || /\.(cs|fs)proj$/.test(file);

// Folders whose manifests are someone else's code, or samples for tests.
const NOT_PACKAGES = ['node_modules', 'vendor', 'third_party', 'site-packages', 'fixtures', '__fixtures__', 'testdata'];

export const declaresWorkspaces = (root: string): boolean => (pnpmGlobs(root) ?? workspaceGlobs(root)) !== null;

function pnpmGlobs(root: string): string[] | null {
  const yaml = readYaml(path.join(root, 'pnpm-workspace.yaml'));
  return yaml.exists ? parseFile(yaml, z.object({ packages: field.list(field.name) }), []).packages : null;
}

function workspaceGlobs(dir: string): string[] | null {
  const file = path.join(dir, 'package.json');
  const declared = valueAt(readJson(file), ['workspaces']);
  if (declared === undefined) return null;
  const globs = z.array(z.string()).safeParse(isRecord(declared) ? (declared.packages ?? []) : declared);
  if (globs.success) return globs.data;
  throw new DeckError('invalid_file', '"workspaces" should be a list of folders.', 'Write it as ["packages/*"].', {
    file,
  });
}

export async function readNpmWorkspaces({ root }: LayoutSearch): Promise<FoundUnit[]> {
  const owners = new Map<string, string>();
  const manifests = (await workspaceManifests(root)).map((file) => path.relative(root, file));
  return packageDirs(manifests).map((dir) => {
    const file = path.join(root, dir, 'package.json');
    const name = valueAt(readJson(file) ?? readYaml(path.join(root, dir, 'package.yaml')).text, ['name']);
    if (typeof name !== 'string') return { path: dir };
    if (owners.has(name)) {
      const message = `The package "${name}" stands twice: here and in ${owners.get(name)}.`;
      throw new DeckError('conflict', message, 'Rename one.', { file });
    }
    owners.set(name, dir);
    return { path: dir, name: name.replace(/^@[^/]+\//, '') };
  });
}

/** Each package manager reads the same globs in its own way. */
async function workspaceManifests(root: string): Promise<string[]> {
  const has = (file: string): boolean => isFile(path.join(root, file));
  const pnpm = pnpmGlobs(root);
  if (pnpm) return manifestsIn(root, pnpm, 'package.{json,yaml,json5}', ['**/{node_modules,bower_components}/**']);
  const manager = String(valueAt(readJson(path.join(root, 'package.json')), ['packageManager']));
  if (has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(manager)) return yarnManifests(root);
  return has('yarn.lock') || manager.startsWith('yarn@') ? classicYarnManifests(root) : npmManifests(root);
}

/** pnpm makes this same call. */
function manifestsIn(cwd: string, globs: string[], name: string, ignore: string[]): string[] {
  const patterns = globs.map((glob) => path.join(glob, name));
  return globSync(patterns, { cwd, ignore, absolute: true, expandDirectories: false });
}

/** Yarn enters a `node_modules` only where a glob names it. */
function yarnMatches(dir: string, globs: string[], excluded: string[] = []): string[] {
  return globs
    .filter((glob) => !glob.startsWith('!'))
    .flatMap((glob) => manifestsIn(dir, [glob], 'package.json', [path.join(glob, '**/node_modules/**'), ...excluded]));
}

/** Yarn 1 knows no negation, and skips a package without a name or a version. */
function classicYarnManifests(root: string): string[] {
  const isComplete = (file: string): boolean => ['name', 'version'].every((key) => valueAt(readJson(file), [key]));
  return yarnMatches(root, workspaceGlobs(root) ?? []).filter(isComplete);
}

/** From Yarn 2 on, a negation takes all below its folder, and a package may have workspaces of its own. */
function yarnManifests(root: string): string[] {
  const manifests = new Set([path.join(root, 'package.json')]);
  for (const manifest of manifests) {
    const dir = path.dirname(manifest);
    const globs = workspaceGlobs(dir) ?? [];
    const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => path.join(glob.slice(1), '**'));
    for (const file of yarnMatches(dir, globs, excluded)) manifests.add(file);
  }
  return [...manifests].slice(1);
}

async function npmManifests(root: string): Promise<string[]> {
  const { default: mapWorkspaces } = await import('@npmcli/map-workspaces');
  const workspaces = workspaceGlobs(root) ?? [];
  try {
    const dirs = await mapWorkspaces({ cwd: root, pkg: { workspaces } });
    return [...dirs.values()].map((dir) => path.join(dir, 'package.json'));
  } catch (error) {
    const message = `npm refuses these workspaces: ${oneLine(messageOf(error))}.`;
    if (errnoOf(error) === 'EDUPLICATEWORKSPACE') throw new DeckError('conflict', message, 'Rename one.');
    // npm does not say which file it could not parse, and readJson does.
    for (const file of manifestsIn(root, workspaces, 'package.json', ['**/node_modules/**'])) readJson(file);
    throw new DeckError('invalid_file', message, 'Check the package.json of each.');
  }
}

/** Folders that hold a package manifest. In a checkout, what git ignores is left out. */
export async function findPackages({ root, vars, collections }: LayoutSearch): Promise<FoundUnit[]> {
  const ignore = NOT_PACKAGES.map((name) => `**/${name}/**`);
  const files = existsSync(path.join(root, '.git'))
    ? splitRecords(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root, vars }))
    : globSync('**', { cwd: root, ignore, deep: LIMITS.packageSearchDepth, followSymbolicLinks: false });
  const manifests = files.filter(isManifest).filter((file) => {
    const folders = file.split('/').slice(0, -1);
    return (
      folders.length <= LIMITS.packageSearchDepth &&
      !folders.some((name) => name.startsWith('.') || NOT_PACKAGES.includes(name)) &&
      !collections.some((dir) => dir !== root && isInside(dir, path.join(root, file))) &&
      isFile(path.join(root, file))
    );
  });
  return packageDirs(manifests).map((dir) => ({ path: dir }));
}

/** The root counts only when it is alone: files that no unit owns, such as a lockfile, are inputs of every unit. */
function packageDirs(manifests: readonly string[]): string[] {
  const dirs = unique(manifests.map((file) => path.dirname(file))).sort();
  return dirs.length > 1 ? dirs.filter((dir) => dir !== '.') : dirs;
}
