import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { exists, isFile } from '@/lib/system/files';
import { digest } from '@/lib/system/names';
import { valueAt } from '@/lib/system/yaml-read';
import { symlink } from './copies';
import { INSTALLERS } from './install';
import type { Edge } from './installed';
import type { ManagerId } from './manager';
import { readData } from './manifest';
import type { Root } from './root';
import { satisfies } from './specifier';

/** Without peers, which are to be found in the root. */
const ALONE: Record<ManagerId, string[]> = {
  npm: ['--legacy-peer-deps'],
  pnpm: ['--ignore-workspace', '--config.auto-install-peers=false', '--config.strict-dep-builds=false'],
  yarn: [],
  berry: [],
  bun: ['--omit=peer'],
};

/**
 * Gives a linked copy what it needs and the published version did not. That is installed as a project of its own inside
 * `node_modules`, so nothing else moves from the version that the consumer has locked.
 */
export function installNewDependencies(root: Root, edges: readonly Edge[]): void {
  const lacking = edges.filter((edge) => edge.owner === 'linked' && !edge.link && isLacking(root, edge));
  if (lacking.length === 0) return;
  const specs = (isOptional: boolean): Record<string, string> =>
    Object.fromEntries(lacking.filter((edge) => edge.isOptional === isOptional).map(({ key, spec }) => [key, spec]));
  const packageManager = valueAt(readData(path.join(root.dir, 'package.json')), ['packageManager']);
  const manifest = JSON.stringify({
    private: true,
    packageManager,
    dependencies: specs(false),
    optionalDependencies: specs(true),
  });
  const dir = path.join(root.dir, 'node_modules', '.deck', digest(manifest).slice(0, 12));
  if (!exists(dir)) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(path.join(dir, 'package.json'), manifest);
    // Yarn finds the settings above it by itself, and takes a folder with a lockfile for a project.
    if (root.program === 'yarn') writeFileSync(path.join(dir, 'yarn.lock'), '');
    if (isFile(path.join(root.dir, '.npmrc'))) cpSync(path.join(root.dir, '.npmrc'), path.join(dir, '.npmrc'));
    root.run([...INSTALLERS[root.manager].loose, ...ALONE[root.manager]], dir, { YARN_ENABLE_GLOBAL_CACHE: 'true' });
  }
  for (const { from, key } of lacking)
    if (exists(path.join(dir, 'node_modules', key)))
      symlink(path.join(dir, 'node_modules', key), path.join(from, 'node_modules', key));
}

function isLacking({ program }: Root, { found, isPeer, isOptional, specifier }: Edge): boolean {
  // Yarn installs no peers.
  if (isPeer) return !found && !isOptional && program !== 'yarn';
  return (
    !found || ((specifier.kind === 'range' || specifier.kind === 'alias') && !satisfies(found.version, specifier.range))
  );
}
