import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { isInCheckout } from '@/packs/support/checkout';
import { askMetadata, cargo, type Metadata, readLock } from './cargo';

export function prepare({ links }: RootRequest): Partial<StepAnswer> {
  const metadata = askMetadata('--no-deps');
  // With links the fetch is left to `link`, since a pinned version may not be published yet.
  if (links.length === 0) {
    cargo(existsSync('Cargo.lock') ? ['fetch', '--locked'] : ['fetch']);
    forgetBuilds(metadata, readLock('Cargo.lock').package);
  }
  // In a folder that it shared with a person's checkout, each would take the other's builds for its own.
  const own = path.resolve('target');
  const folders = Object.entries(buildFolders(metadata)).filter(([, dir]) => !isInCheckout(dir));
  return { vars: Object.fromEntries(folders.map(([name]) => [name, own])) };
}

const buildFolders = ({ target_directory, build_directory }: Metadata): Record<string, string> => ({
  CARGO_TARGET_DIR: target_directory,
  CARGO_BUILD_BUILD_DIR: build_directory ?? target_directory,
});

/**
 * Only what was built from published crates is used again. Cargo does not notice every file that a macro or a build
 * script of a local crate reads.
 */
export function forgetBuilds(
  metadata: Metadata,
  crates: readonly { name: string; source?: string | null | undefined }[],
): void {
  const local = new Set(crates.filter(({ source }) => !source).map(({ name }) => name));
  const kept = [path.resolve('target'), ...Object.values(buildFolders(metadata)).filter(isInCheckout)];
  for (const cwd of new Set(kept)) {
    const options = { cwd, dot: true, onlyDirectories: true, absolute: true, expandDirectories: false };
    for (const dir of globSync('{*,*/*,*/*/*}/{.fingerprint,build}/*', options))
      if (local.has(path.basename(dir).replace(/-[0-9a-f]{16}$/, ''))) rmSync(dir, { recursive: true, force: true });
  }
}
