import { existsSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { isFile, isInside } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { readJson } from '@/lib/system/json';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { isRecord, readYaml, valueAt } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';
import type { FoundUnit, Search } from './unit';

const MANIFESTS = new Set([
  ...['package.json', 'deno.json', 'pyproject.toml', 'setup.py', 'Cargo.toml', 'go.mod', 'pom.xml', 'build.gradle'],
  ...['build.gradle.kts', 'composer.json', 'Gemfile', 'mix.exs', 'pubspec.yaml', 'Package.swift'],
]);
const isManifest = (file: string): boolean => MANIFESTS.has(path.basename(file)) || /\.(cs|fs)proj$/.test(file);

// Folders whose manifests are someone else's code, or samples for tests.
const NOT_PACKAGES = ['node_modules', 'vendor', 'third_party', 'site-packages', 'fixtures', '__fixtures__', 'testdata'];

/** The folder globs of an npm or pnpm workspace; null when the root declares none. */
export function workspaceGlobs(root: string): string[] | null {
  const pnpm = readYaml(path.join(root, 'pnpm-workspace.yaml'));
  if (pnpm.exists) return parseFile(pnpm, z.object({ packages: field.list(field.name) }), []).packages;
  const file = path.join(root, 'package.json');
  const declared = valueAt(readJson(file), ['workspaces']);
  if (declared === undefined) return null;
  const globs = z.array(z.string()).safeParse(isRecord(declared) ? (declared.packages ?? []) : declared);
  if (globs.success) return globs.data;
  throw new DeckError('invalid_file', '"workspaces" should be a list of folders.', 'Write it as ["packages/*"].', {
    file,
  });
}

export function readNpmWorkspaces({ root }: Search): FoundUnit[] {
  const patterns = (workspaceGlobs(root) ?? []).map((glob) => `${glob.replace(/\/+$/, '')}/package.{json,yaml,json5}`);
  const options = { cwd: root, ignore: ['**/node_modules/**'], expandDirectories: false };
  const owners = new Map<string, string>();
  return packageDirs(globSync(patterns, options)).map((dir) => {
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

/** Folders that hold a package manifest. In a checkout, what git ignores is left out. */
export async function findPackages({ root, vars, collections }: Search): Promise<FoundUnit[]> {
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
