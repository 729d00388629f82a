// Writes links into a root's Cargo.toml and Cargo.lock.

import { writeFileSync } from 'node:fs';
import { parse, stringify } from 'smol-toml';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { seriesOf } from '@/packs/support/script';
import { type Crate, type Lock, type Table, tableAt } from './cargo';

/** A folder that stands in for a crate of a registry or a git repository. */
export interface Patch {
  /** As `[patch]` names it. */
  source: string;
  isGit: boolean;
  name: string;
  version: string;
  dir: string;
  users: Crate[];
}

export function patchSource(source: string): string {
  if (source === 'registry+https://github.com/rust-lang/crates.io-index') return 'crates-io';
  return source.replace(/^(?:registry|git)\+|[?#].*$/g, '');
}

const canonical = (source: string): string => source.toLowerCase().replace(/(?:\.git)?\/?$/, '');
export const isSameSource = (a: string, b: string): boolean => canonical(a) === canonical(b);

/** The manifest holds them, since a file in .cargo/ is missed by --manifest-path and reaches nested workspaces. */
export function writePatches(original: string, patches: readonly Patch[]): void {
  const { patch: own, ...rest } = parse(original);
  const isReplaced = ([key, entry]: [string, unknown]): boolean =>
    patches.some(({ name }) => name === (tableAt(entry).package ?? key));
  const tables = new Map<string, Table>();
  for (const [source, table] of Object.entries(tableAt(own)))
    tables.set(source, Object.fromEntries(Object.entries(tableAt(table)).filter((entry) => !isReplaced(entry))));
  for (const [index, { source, name, dir }] of patches.entries()) {
    const key = [...tables.keys()].find((known) => isSameSource(known, source)) ?? source;
    const table = tables.get(key) ?? {};
    tables.set(key, { ...table, [name in table ? `${name}-${index}` : name]: { package: name, path: dir } });
  }
  const added = stringify({ patch: Object.fromEntries(tables) });
  writeFileSync('Cargo.toml', `${own ? stringify(rest) : original}\n${added}\n`);
}

/**
 * Locks each user to its patch, and leaves every other crate's version alone. Cargo then does not ask the source, where
 * a tag or a branch may not exist yet. It fills in the rest itself.
 */
export function lockPatches(original: Lock, patches: readonly Patch[], links: readonly LinkRequest[]): void {
  const { patch: _unused, ...lock } = structuredClone(original);
  lock.package = lock.package.filter(
    ({ name, version, source }) =>
      !source || !links.some((link) => link.name === name && !isOlder(seriesOf(version), link.series)),
  );
  const entryOf = ({ name, version }: { name: string; version: string }): Lock['package'][number] => {
    const known = lock.package.find((each) => each.name === name && each.version === version && !each.source);
    const entry = known ?? { name, version, dependencies: [] };
    if (!known) lock.package.push(entry);
    return entry;
  };
  for (const patch of patches) {
    entryOf(patch);
    for (const user of patch.users.filter(({ source }) => !source))
      entryOf(user).dependencies.push(`${patch.name} ${patch.version}`);
  }
  writeFileSync('Cargo.lock', stringify(lock));
}
