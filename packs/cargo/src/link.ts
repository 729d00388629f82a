import { readFileSync } from 'node:fs';
import path from 'node:path';
import minVersion from 'semver/ranges/min-version';
import type { LinkRequest, RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { leavingUnchanged } from '@/packs/support/checkout';
import { Failure } from '@/packs/support/script';
import { askMetadata, type Crate, type Metadata, readLock } from './cargo';
import { writeFacade } from './facade';
import { isSameSource, lockPatches, type Patch, patchSource, writePatches } from './patches';
import { forgetBuilds } from './prepare';
import { otherCopies } from './prove';
import { newestAllowed, rangeOf } from './requirements';

interface Upstream {
  link: LinkRequest;
  crate: Crate;
}

export function link(request: RootRequest): Partial<StepAnswer> {
  const { links, store } = request;
  const manifest = new TextDecoder().decode(readFileSync('Cargo.toml'));
  const lock = readLock('Cargo.lock');
  const members = askMetadata('--no-deps').packages;
  const upstreams = upstreamsOf(links, members);
  const resolve = (others: readonly Crate[]): Metadata => {
    const users = [...members, ...[...upstreams.map(({ crate }) => crate), ...others].map(withoutDev)];
    const patches = upstreams.flatMap((upstream) => patchesFor(upstream, users, store));
    // Paths alone are what will build after the merge, so a lockfile that is out of date stays so.
    if (patches.length === 0) return leavingUnchanged(['Cargo.lock'], () => askMetadata('--all-features'));
    writePatches(manifest, patches);
    // Until `others` are known, Cargo may have to fall back on a published version that suits them.
    lockPatches(lock, others.length > 0 ? patches : patches.filter(({ isGit }) => isGit), links);
    return askMetadata('--all-features');
  };
  const first = resolve([]);
  // Only now is it known what published crates ask of the upstream.
  const isWhole = links.every((each) => otherCopies(first, each, store).length === 0);
  const metadata = isWhole ? first : resolve(first.packages);
  forgetBuilds(metadata, metadata.packages);
  return { edited: ['Cargo.toml', 'Cargo.lock'] };
}

const withoutDev = (crate: Crate): Crate => ({
  ...crate,
  dependencies: crate.dependencies.filter(({ kind }) => kind !== 'dev'),
});

function upstreamsOf(links: readonly LinkRequest[], members: readonly Crate[]): Upstream[] {
  const known = [...members];
  return links.map((link) => {
    const manifest = path.join(link.dir, 'Cargo.toml');
    const find = (): Crate | undefined => known.find(({ manifest_path }) => manifest_path === manifest);
    if (!find()) known.push(...askMetadata('--no-deps', '--manifest-path', manifest).packages);
    const crate = find();
    if (!crate) throw new Failure(`Cargo finds no crate in ${link.dir}`);
    return { link, crate };
  });
}

/** As few as serve every requirement, since Cargo takes only one version of a series. */
function patchesFor({ link, crate }: Upstream, users: readonly Crate[], store: string): Patch[] {
  const { name } = link;
  const wanted = users.flatMap((user) =>
    user.dependencies.flatMap(({ name: needed, req, source }) => {
      const lowest = needed === name && minVersion(rangeOf(req));
      return lowest && source && !isOlder(newestAllowed(req), link.series) ? [{ user, req, source, lowest }] : [];
    }),
  );
  const patches: Patch[] = [];
  for (const { user, req, source: from, lowest } of wanted.sort((a, b) => b.lowest.compare(a.lowest))) {
    const [source, isGit] = [patchSource(from), from.startsWith('git+')];
    const allows = (version: string): boolean => (isGit && req === '*') || rangeOf(req).test(version);
    const known = patches.find((patch) => isSameSource(patch.source, source) && allows(patch.version));
    known?.users.push(user);
    if (known) continue;
    const fits = crate.name === name && allows(crate.version);
    const version = fits ? crate.version : lowest.version;
    const dir = fits ? link.dir : writeFacade(store, name, version, crate);
    patches.push({ source, isGit, name, version, dir, users: [user] });
  }
  return patches;
}
