import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Reading } from '@/lib/engine/ecosystems/protocol';
import { readPackages } from '@/lib/engine/ecosystems/read';
import { type Ecosystem, ecosystemsOf } from '@/lib/engine/packs/ecosystems';
import { DeckError } from '@/lib/system/errors';
import { blobIdOf, everyNameIn, isFile, isInside } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import type { FoundUnit, LayoutSearch } from './unit';

/** Files that mark a package although no ecosystem reads them. */
const MARKERS = new Set([
  'deno.json',
  'build.gradle',
  'build.gradle.kts',
  'composer.json',
  'Gemfile',
  'mix.exs',
  'pubspec.yaml',
  'Package.swift',
]);
const isMarker = (file: string): boolean => MARKERS.has(path.basename(file)) || /\.(cs|fs)proj$/.test(file);

// Folders whose manifests are someone else's code, or samples for tests.
const NOT_PACKAGES = ['node_modules', 'vendor', 'third_party', 'site-packages', 'fixtures', '__fixtures__', 'testdata'];
const MEMBER_DEPTH = 8;

const ecosystemsFor = ({ ecosystems, warnings }: LayoutSearch): readonly Ecosystem[] =>
  ecosystems ?? ecosystemsOf([], warnings);

function read({ root, vars }: LayoutSearch, ecosystem: Ecosystem, files: string[]): Promise<Reading> {
  return readPackages({ cwd: root, vars }, ecosystem, {
    files: files.sort(),
    idOf: (file) => blobIdOf(path.join(root, file)),
    read: async (wanted) => new Map(wanted.map((file) => [file, readFileSync(path.join(root, file))])),
  });
}

/** The members of one ecosystem's workspace at the root. They may be links, or checkouts of their own. */
export async function readWorkspaceMembers(search: LayoutSearch, id: string): Promise<FoundUnit[]> {
  const { root } = search;
  const ecosystem = ecosystemsFor(search).find((each) => each.id === id);
  if (!ecosystem || !everyNameIn(root).some(ecosystem.isSetting)) return [];
  const files = globSync('**', { cwd: root, dot: true, deep: MEMBER_DEPTH, ignore: ['**/{.git,node_modules}/**'] });
  const { packages, problems } = await read(search, ecosystem, files.filter(ecosystem.isSetting));
  const members = packages.filter((each) => each.root === '.' && each.dir !== '.');
  const dirs = new Set(['.', ...members.map(({ dir }) => dir)]);
  const problem = problems.find(({ file }) => dirs.has(path.dirname(file)));
  if (!problem) return members.map(({ dir, unit }) => ({ path: dir, name: unit }));
  const source = { file: path.join(root, problem.file), ...(problem.line && { line: problem.line }) };
  throw new DeckError('invalid_file', problem.message, 'Mend the file, and try again.', source);
}

/** Folders that hold a package. In a checkout, what git ignores is left out. */
export async function findPackages(search: LayoutSearch): Promise<FoundUnit[]> {
  const { root, vars, collections } = search;
  const ignore = NOT_PACKAGES.map((name) => `**/${name}/**`);
  const listed = existsSync(path.join(root, '.git'))
    ? splitRecords(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root, vars }))
    : globSync('**', { cwd: root, ignore, deep: LIMITS.packageSearchDepth, followSymbolicLinks: false });
  const files = unique(listed).filter((file) => isFile(path.join(root, file)));
  const readings = await Promise.all(ecosystemsFor(search).map((each) => read(search, each, files)));
  const manifests = [
    ...files.filter(isMarker),
    ...readings.flatMap(({ packages, problems }) => [
      ...packages.flatMap(({ is_workspace, dir, manifest }) => (is_workspace && dir !== '.' ? [] : manifest)),
      ...problems.map(({ file }) => file),
    ]),
  ].filter((file) => {
    const folders = file.split('/').slice(0, -1);
    return (
      folders.length <= LIMITS.packageSearchDepth &&
      !folders.some((name) => name.startsWith('.') || NOT_PACKAGES.includes(name)) &&
      !collections.some((dir) => dir !== root && isInside(dir, path.join(root, file)))
    );
  });
  // The root counts only when it is alone: files that no unit owns, such as a lockfile, are inputs of every unit.
  const dirs = unique(manifests.map((file) => path.dirname(file))).sort();
  return dirs.filter((dir) => dirs.length === 1 || dir !== '.').map((dir) => ({ path: dir }));
}
