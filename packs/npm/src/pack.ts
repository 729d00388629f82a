// What a consumer gets of an upstream: the files that it would publish, or those that an install from git would make.
import { cpSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { everyNameIn, exists, isFile } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import { askTool, Failure, runTool } from '@/packs/support/script';
import { packedIn, remove, symlink } from './copies';
import { withEdits } from './edits';
import { entriesOf, hasEntry } from './entry';
import type { ManagerId } from './manager';
import { type Manifest, manifestIn } from './manifest';
import { Root } from './root';

const PACK: Record<ManagerId, (out: string) => string[]> = {
  // npm would keep the tarball in the person's cache.
  npm: (out) => ['pack', '--loglevel=warn', '--pack-destination', out, '--cache', path.join(out, 'cache')],
  pnpm: (out) => ['pack', '--pack-destination', out],
  yarn: (out) => ['pack', '--filename', path.join(out, 'package.tgz')],
  berry: (out) => ['pack', '--out', path.join(out, 'package.tgz')],
  bun: (out) => ['pm', 'pack', '--destination', out],
};

const BUILT_FOLDERS = ['dist', 'build', 'lib', 'out', 'pkg', 'package'];
/** As in "npm publish ./dist" and "cd dist && npm publish". */
const PUBLISHED_FOLDER = /(?<=\bpublish +(?:-\S+ +)*)[\w.][\w./-]*|(?<=\bcd +)[\w.][\w./-]*(?= *&& *\w+ publish\b)/g;

/** For each manager, the scripts that it runs in a clone before it takes the files. None runs `build`. */
const GIT_SCRIPTS: Record<ManagerId, string[]> = {
  npm: ['postinstall', 'prepublish', 'prepare'],
  pnpm: ['prepare', 'prepublish', 'prepack'],
  yarn: ['prepare'],
  berry: ['prepare', 'prepack'],
  bun: [],
};

export function pack(root: Root, dir: string, out: string): void {
  remove(path.join(out, 'git'));
  const folder = publishedFolder(root, dir);
  if (folder === dir) packWith(dir, out, () => root.run(PACK[root.manager](out), dir));
  else packFolder(folder, out);
}

function publishedFolder({ manager }: Root, dir: string): string {
  const manifest = manifestIn(dir);
  const { directory } = manifest.publishConfig;
  // pnpm goes there by itself.
  if (directory && manager === 'pnpm') return dir;
  if (directory && !isFile(path.resolve(dir, directory, 'package.json')))
    throw new Failure(`it is published from ${directory}, and its build leaves no package.json there`);
  if (directory) return path.resolve(dir, directory);
  const isPackage = (name: string): boolean =>
    isFile(path.join(dir, name, 'package.json')) && manifestIn(path.join(dir, name)).name === manifest.name;
  const named = Object.values(manifest.scripts).flatMap((text) => text.match(PUBLISHED_FOLDER) ?? []);
  const built = (): string | undefined =>
    BUILT_FOLDERS.filter(isPackage).find((name) => standsForPackage(dir, name, manifest));
  return path.resolve(dir, named.find(isPackage) ?? built() ?? '.');
}

/** A compiler also copies a manifest that the code imports, and that copy is not published. */
function standsForPackage(dir: string, name: string, manifest: Manifest): boolean {
  const folder = path.join(dir, name);
  const isListed = manifest.files.some((glob) => path.join('.', glob).split('/')[0] === name);
  if (!hasEntry(folder)) return false;
  if (!hasEntry(dir) && entriesOf(dir).length > 0) return true;
  return !isListed && (Boolean(manifest.private) || entriesOf(dir).join() !== entriesOf(folder).join());
}

/** Returns the folder with the files. They are made from a copy, since the upstream's own folder has been built. */
export async function packFromGit(manager: ManagerId, link: LinkRequest): Promise<string> {
  const out = path.join(link.out, 'git', manager);
  if (exists(packedIn({ out }))) return packedIn({ out });
  const clone = path.join(out, 'clone');
  const dir = path.join(clone, path.relative(link.root, link.dir));
  remove(out);
  const listed = askTool('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: link.root });
  for (const file of listed.split('\0').filter((each) => isFile(path.join(link.root, each))))
    if (!file.split('/').includes('node_modules'))
      cpSync(path.join(link.root, file), path.join(clone, file), { verbatimSymlinks: true });

  const { scripts } = manifestIn(dir);
  const names = GIT_SCRIPTS[manager].filter((name) => scripts[name]);
  if (names.length > 0) {
    // Scripts that set up git hooks expect a repository.
    askTool('git', ['init', '-q'], { cwd: clone });
    const upstream = await Root.open({ packages: [], links: [], store: out }, clone);
    const installs = unique([link.root, link.dir]).map((each) => path.join(each, 'node_modules'));
    // Yarn 2+ ties an install to its folder.
    if (upstream.manager === 'berry') upstream.run(['install', '--no-immutable']);
    else for (const each of installs.filter(exists)) symlink(each, path.join(clone, path.relative(link.root, each)));
    for (const name of names) upstream.run(['run', name], dir);
  }
  // These two then take the repository whole.
  if (names.length === 0 && (manager === 'yarn' || manager === 'bun')) renameSync(dir, packedIn({ out }));
  else packFolder(dir, out);
  remove(clone);
  return packedIn({ out });
}

/** For a folder that is no package of the project, which not every manager would pack. */
function packFolder(cwd: string, out: string): void {
  packWith(cwd, out, () => runTool('npm', [...PACK.npm(out), '--ignore-scripts'], { cwd }));
}

function packWith(dir: string, out: string, run: () => void): void {
  withEdits((edits) => {
    // A private member often has none, and npm packs nothing without one.
    edits.manifest(dir, (data) => {
      data.version ??= '0.0.0';
    });
    run();
  });
  const tarball = everyNameIn(out).find((name) => name.endsWith('.tgz'));
  if (!tarball) throw new Failure('packing it made no tarball');
  const cwd = packedIn({ out });
  remove(cwd);
  mkdirSync(cwd);
  extract({ file: path.join(out, tarball), cwd, strip: 1, sync: true, noMtime: true, preserveOwner: false });
}
