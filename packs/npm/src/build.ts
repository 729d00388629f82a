import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import type { BuildRequest } from '@/lib/engine/ecosystems/protocol';
import { everyNameIn, exists } from '@/lib/system/files';
import { Failure } from '@/packs/support/script';
import { packedIn, remove, replaceFiles } from './copies';
import { withEdits } from './edits';
import { packagesOfInstall } from './install';
import { copiesOfFolders } from './installed';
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

export async function build({ dir, root: top, store, out }: BuildRequest): Promise<undefined> {
  const root = await Root.open({ packages: packagesOfInstall(store), links: [], store }, top);
  const manifest = manifestIn(dir);
  const { scripts } = manifest;
  const isBuiltByPack = Boolean(out && (scripts.prepack || scripts.prepare));
  // `prepublishOnly` often runs the tests too, so it counts only where nothing else can make the published files.
  const script = ['build', ...(isBuiltByPack || !out ? [] : ['compile', 'prepublishOnly'])].find(
    (name) => scripts[name],
  );
  if (script) root.run(['run', script], dir);
  else if (!isBuiltByPack && lacksFiles(dir, manifest, out !== null)) buildWorkspace(root);
  for (const { folder, copy } of copiesOfFolders(root)) if (folder === dir && copy) replaceFiles(copy, dir);
  if (out) pack(root, dir, out);
}

/** Whether its manifest names something that is not there yet. */
function lacksFiles(dir: string, { main, exports, files }: Manifest, isForPack: boolean): boolean {
  const targetsOf = (value: unknown): unknown[] =>
    value && typeof value === 'object' ? Object.values(value).flatMap(targetsOf) : [value];
  return targetsOf([main, exports, isForPack && files]).some(
    (file) =>
      typeof file === 'string' && !/[*!{]/.test(file) && !['', '.js'].some((end) => exists(path.join(dir, file + end))),
  );
}

/** Many a workspace builds all of its members with one script of the root. */
function buildWorkspace(root: Root): void {
  // A refresh takes this for a cache, and removes it.
  const mark = path.join(root.dir, 'node_modules', '.deck-built');
  if (!root.packages.get(root.dir)?.scripts.build || exists(mark)) return;
  root.run(['run', 'build']);
  mkdirSync(mark, { recursive: true });
}

function pack(root: Root, dir: string, out: string): void {
  withEdits((edits) => {
    // A private member often has none, and npm packs nothing without one.
    edits.manifest(dir, (data) => {
      data.version ??= '0.0.0';
    });
    root.run(PACK[root.manager](out), dir);
  });
  const tarball = everyNameIn(out).find((name) => name.endsWith('.tgz'));
  if (!tarball) throw new Failure(`"${root.program} pack" made no tarball`);
  const cwd = packedIn({ out });
  remove(cwd);
  mkdirSync(cwd);
  extract({ file: path.join(out, tarball), cwd, strip: 1, sync: true, noMtime: true, preserveOwner: false });
}
