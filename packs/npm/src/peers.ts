// A link replaces files, and so passes by the check of peers that an install of the new version would make.
import path from 'node:path';
import semver from 'semver';
import { valueAt } from '@/lib/system/yaml-read';
import { Failure } from '@/packs/support/script';
import { type Edge, Installed } from './installed';
import { readData } from './manifest';
import type { Root } from './root';
import { satisfies } from './specifier';

/** Fails where the root's package manager would refuse the peers of a linked upstream. Yarn and Bun only warn. */
export function checkPeers(root: Root): void {
  if (root.manager !== 'npm' && root.manager !== 'pnpm') return;
  const installed = new Installed(root);
  for (const dir of root.packages.keys()) {
    const own = installed.edgesOf(dir, 'own');
    const peers = own.flatMap(({ key: user, found, link }) =>
      found && root.hasInstalled(found.dir)
        ? installed
            .edgesOf(found.dir, link ? 'linked' : 'other')
            .flatMap((edge) => (edge.isPeer ? { ...edge, user } : []))
        : [],
    );
    const wishes = [
      ...own.map((edge) => ({ ...edge, user: path.relative(root.dir, path.join(dir, 'package.json')) })),
      ...peers,
    ];
    for (const peer of peers.filter((edge) => edge.owner === 'linked' && !isMet(edge))) {
      const other = wishes.find((wish) => wish.key === peer.key && wish !== peer && excludes(root, wish, peer));
      if (other && refuses(root, peer.key))
        throw new Failure(
          `${peer.user} needs ${peer.key} ${peer.spec} as a peer, and ${other.user} asks for ${other.spec}, so ${root.program} would refuse to install it. Widen the one range, or move the other`,
        );
    }
  }
}

const rangeOf = ({ specifier }: Edge): string | undefined =>
  'range' in specifier ? (semver.validRange(specifier.range, { loose: true }) ?? undefined) : undefined;

/** A peer that is linked too may have left the range only in this task, and the range follows at its release. */
function isMet(peer: Edge): boolean {
  const [{ found, link }, range] = [peer, rangeOf(peer)];
  if (!found || !range || satisfies(found.version, range)) return true;
  const version = semver.valid(found.version);
  return Boolean(
    link?.series && version && semver.intersects(link.series.join('.'), range) && !semver.ltr(version, range),
  );
}

/** npm moves to a version that suits both, where there can be one. pnpm keeps what the project has locked. */
function excludes({ manager }: Root, wish: Edge, peer: Edge): boolean {
  const [wished, needed] = [rangeOf(wish), rangeOf(peer)];
  if (wish.owner === 'own' && (manager === 'pnpm' || !wished)) return true;
  return Boolean(wished && needed && !semver.intersects(wished, needed));
}

function refuses(root: Root, key: string): boolean {
  const isSet = (name: string): boolean => root.ask(['config', 'get', name]) === 'true';
  const at = (file: string, ...keys: string[]): unknown => valueAt(readData(path.join(root.dir, file)), keys);
  const exceptions =
    root.manager === 'npm'
      ? [at('package.json', 'overrides')]
      : [at('package.json', 'pnpm', 'peerDependencyRules'), at('pnpm-workspace.yaml', 'peerDependencyRules')];
  // The name may stand at any depth, with a version, after its user's name, or as a pattern.
  const names = JSON.stringify(exceptions)
    .split(/[">]/)
    .map((word) => word.replace(/(?<=.)@.*/, ''));
  const isPattern = (name: string): boolean => root.manager === 'pnpm' && name.endsWith('*');
  if (names.some((name) => name === key || (isPattern(name) && key.startsWith(name.slice(0, -1))))) return false;
  return root.manager === 'npm' ? !isSet('legacy-peer-deps') && !isSet('force') : isSet('strict-peer-dependencies');
}
