import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { BuildRequest } from '@/lib/engine/ecosystems/protocol';
import { exists } from '@/lib/system/files';
import { replaceFiles } from './copies';
import { targetsOf } from './entry';
import { packagesOfInstall } from './install';
import { copiesOfFolders } from './installed';
import { type Manifest, manifestIn } from './manifest';
import { pack } from './pack';
import { Root } from './root';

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
  return targetsOf([main, exports, isForPack && files]).some(
    (file) => !/[*!{]/.test(file) && !['', '.js'].some((end) => exists(path.join(dir, file + end))),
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
