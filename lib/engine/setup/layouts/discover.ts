import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import { findCheckouts, readSubmodules, rootCheckout } from './git';
import { findPackages, readWorkspaceMembers } from './packages';
import { readRepoManifest } from './repo-manifest';
import type { FoundUnit, LayoutSearch } from './unit';

export const layoutSchema = z.enum(['repo', 'submodules', 'npm', 'checkouts', 'packages']);
export type LayoutName = z.infer<typeof layoutSchema>;

interface Layout {
  /** What has to be there, in words. */
  sign: string;
  /** Whether the file that it is read from is there. */
  isDeclared?(root: string): boolean;
  read(search: LayoutSearch): FoundUnit[] | Promise<FoundUnit[]>;
}

const has = (file: string) => (root: string) => isFile(path.join(root, file));

const LAYOUTS: Record<LayoutName, Layout> = {
  repo: { sign: 'projects in .repo/manifest.xml', isDeclared: has('.repo/manifest.xml'), read: readRepoManifest },
  submodules: { sign: 'submodules in .gitmodules', isDeclared: has('.gitmodules'), read: readSubmodules },
  npm: { sign: 'npm, pnpm or Yarn workspaces', read: (search) => readWorkspaceMembers(search, 'npm') },
  checkouts: { sign: 'git checkouts', read: findCheckouts },
  packages: { sign: 'package manifests', read: findPackages },
};

interface Discovery {
  layout: LayoutName;
  units: FoundUnit[];
}

async function readLayout(layout: LayoutName, search: LayoutSearch): Promise<Discovery[]> {
  const { isDeclared, read } = LAYOUTS[layout];
  const units = isDeclared?.(search.root) === false ? [] : await read(search);
  return units.length > 0 ? [{ layout, units }] : [];
}

/** The named layout; else those that the root declares; else checkouts; else packages; else the root's own checkout. */
export async function discoverLayouts(search: LayoutSearch, named?: string): Promise<Discovery[]> {
  const groups: LayoutName[][] =
    named === undefined ? [['repo', 'submodules', 'npm'], ['checkouts'], ['packages']] : [[parseLayout(named)]];
  for (const group of groups) {
    const found = (await Promise.all(group.map((layout) => readLayout(layout, search)))).flat();
    if (found.length > 0) return found;
  }
  const units = groups.flat().includes('checkouts') ? await rootCheckout(search) : [];
  return units.length > 0 ? [{ layout: 'checkouts', units }] : [];
}

function parseLayout(name: string): LayoutName {
  const layout = layoutSchema.safeParse(name === 'pnpm' ? 'npm' : name);
  if (!layout.success) throw unknownName('layout', name, layoutSchema.options);
  return layout.data;
}

export function noRepositoriesError(root: string, named: string | undefined, next: string): DeckError {
  const layouts = named === undefined ? layoutSchema.options : [parseLayout(named)];
  const signs = layouts.map((layout) => LAYOUTS[layout].sign);
  return new DeckError('not_found', `No repositories were found in ${root}. deck looked for ${listOf(signs)}.`, next);
}

/** Exactly one layout, or a refusal. `command` is how the caller names one. */
export async function discoverOneLayout(
  search: LayoutSearch,
  named: string | undefined,
  command: string,
): Promise<Discovery> {
  const found = await discoverLayouts(search, named);
  const [first] = found;
  if (!first)
    throw noRepositoriesError(search.root, named, 'Clone them below the root, or list them under "repos:" by hand.');
  if (found.length === 1) return first;
  const layouts = found.map(({ layout }) => layout);
  const next = `Name one: ${layouts.map((layout) => `"${command} ${layout}"`).join(' or ')}.`;
  throw new DeckError('refused', `${search.root} has several layouts: ${listOf(layouts)}.`, next);
}
