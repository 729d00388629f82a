// Makes a folder that holds only manifests into one that Cargo can read, with no network and no code of the project.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { tryTool } from '@/packs/support/script';
import { isTable, METADATA, type Table, tableAt } from './cargo';

/** The files from which Cargo infers a crate's targets. */
const TARGET = /(?:^|\/)(?:src\/(?:lib|main)|(?:src\/bin|tests|examples|benches)\/[^/]+(?:\/main)?)\.rs$/;
const DEPENDENCY_TABLE = /^(?:(?:dev|build)[-_])?dependencies$/;

function write(file: string, text: string): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export function addTargets(files: readonly string[]): void {
  for (const file of files) if (TARGET.test(file)) write(file, '');
}

/** A valid crate in the place of one that is missing or broken. */
export function writePlaceholder(manifest: string, name: string, more: Table = {}): void {
  write(manifest, stringify({ package: { name, version: '0.0.0' }, lib: { path: 'lib.rs' }, ...more }));
}

/** Points each path without a manifest at `outside`, and drops the registries, which only a machine's settings name. */
export function detach(manifest: string, toml: Table, outside: string): void {
  const dependencies = [toml, tableAt(toml, 'workspace'), ...Object.values(tableAt(toml, 'target'))]
    .flatMap((owner) => Object.entries(tableAt(owner)).filter(([key]) => DEPENDENCY_TABLE.test(key)))
    .map(([, table]) => table);
  const before = JSON.stringify(toml);
  for (const entry of dependencies.flatMap((table) => Object.values(tableAt(table))).filter(isTable)) {
    delete entry.registry;
    if (typeof entry.path === 'string' && !crateAt(path.dirname(manifest), entry.path)) entry.path = outside;
  }
  // Patches play no part without the dependencies, and may name a registry too.
  const { patch, ...rest } = toml;
  if (patch || JSON.stringify(toml) !== before) write(manifest, stringify(rest));
}

/** The manifest that a path leads to, if it lies in this checkout. */
export function crateAt(from: string, dir: string): string | undefined {
  const manifest = path.relative('.', path.resolve(from, dir, 'Cargo.toml'));
  return !manifest.startsWith('../') && existsSync(manifest) ? manifest : undefined;
}

/** Asks from `cwd`, where neither a toolchain file nor a Cargo setting of the project applies. */
export function askAbout(manifest: string, cwd: string): ReturnType<typeof tryTool> {
  const args = [...METADATA, '--no-deps', '--offline', '--manifest-path', path.resolve(manifest)];
  // RUSTC_BOOTSTRAP lets a stable Cargo read a manifest that asks for unstable features.
  const vars = { RUSTUP_AUTO_INSTALL: '0', RUSTC_BOOTSTRAP: '1' };
  return tryTool('cargo', args, { cwd, vars: { ...vars, ...pinnedToolchain(path.dirname(manifest)) } });
}

export function toolchainFile(dir: string): string {
  const file = ['rust-toolchain', 'rust-toolchain.toml'].map((name) => path.join(dir, name)).find(existsSync);
  if (file) return readFileSync(file, 'utf8');
  return dir === '.' ? '' : toolchainFile(path.dirname(dir));
}

/** The default toolchain may be too old for the manifest, so the project's is taken where it is installed. */
function pinnedToolchain(dir: string): Record<string, string> {
  const text = toolchainFile(dir);
  const channel = /^\s*channel\s*=\s*["'](.+?)["']/m.exec(text)?.[1] ?? text.trim();
  if (!channel) return {};
  const listed = tryTool('sh', ['-c', 'rustup toolchain list'], { cwd: '/', vars: { RUSTUP_AUTO_INSTALL: '0' } });
  const installed = listed.stdout.match(/^\S+/gm)?.find((name) => name.startsWith(`${channel}-`));
  return installed ? { RUSTUP_TOOLCHAIN: installed } : {};
}
