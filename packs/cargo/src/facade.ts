// Cargo passes over a patch whose version the consumer does not allow, and takes the published crate. A facade has the
// name and the version that are asked for, and re-exports the upstream, so that all consumers share one copy of it.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import type { Crate } from './cargo';

export const facadesIn = (store: string): string => path.join(store, 'facades');

/** Returns its folder. */
export function writeFacade(store: string, name: string, version: string, upstream: Crate): string {
  const dir = path.join(facadesIn(store), `${name}-${version}`);
  const library = upstream.targets.find(({ kind }) => kind.some((each) => /lib$|^proc-macro$/.test(each)));
  const real = { package: upstream.name, path: path.dirname(upstream.manifest_path), 'default-features': false };
  const manifest = {
    package: { name, version, edition: '2018' },
    lib: { path: 'lib.rs', ...(library && name === upstream.name && { name: library.name.replaceAll('-', '_') }) },
    dependencies: { deck_upstream: real },
    features: Object.fromEntries(Object.keys(upstream.features).map((each) => [each, [`deck_upstream/${each}`]])),
  };
  mkdirSync(dir, { recursive: true });
  writeFileSync(path.join(dir, 'Cargo.toml'), stringify(manifest));
  writeFileSync(path.join(dir, 'lib.rs'), '#![no_std]\n#![allow(warnings)]\npub use deck_upstream::*;\n');
  return dir;
}
