import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { extract } from 'tar';
import type { BuildRequest } from '@/lib/engine/ecosystems/protocol';
import { everyNameIn } from '@/lib/system/files';
import { Failure } from '@/packs/support/script';
import { packedIn, remove, replaceFiles } from './copies';
import { withEdits } from './edits';
import { packagesOfInstall } from './install';
import { copiesOfFolders } from './installed';
import type { ManagerId } from './manager';
import { manifestIn } from './manifest';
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
  const { scripts } = manifestIn(dir);
  // `prepublishOnly` often runs the tests too, so it counts only where nothing else can make the published files.
  const isBuiltByPack = scripts.prepack || scripts.prepare || !out;
  const script = ['build', ...(isBuiltByPack ? [] : ['compile', 'prepublishOnly'])].find((name) => scripts[name]);
  if (script) root.run(['run', script], dir);
  for (const { folder, copy } of copiesOfFolders(root)) if (folder === dir && copy) replaceFiles(copy, dir);
  if (out) pack(root, dir, out);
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
