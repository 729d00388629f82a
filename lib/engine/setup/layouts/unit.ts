import path from 'node:path';
import type { Ecosystem } from '@/lib/engine/packs/ecosystems';
import type { Variables } from '@/lib/system/environment';
import { DeckError, type Source } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';

/** A repository or package that a layout holds. */
export interface FoundUnit {
  /** From the root, with forward slashes. */
  path: string;
  /** What the layout calls it, where that is more than its folder's name. */
  name?: string | undefined;
  remote?: string | undefined;
  remote_id?: string | undefined;
  revision?: string | undefined;
}

export interface LayoutSearch {
  root: string;
  vars: Variables;
  /** Collections are knowledge about the product, not part of it. */
  collections: readonly string[];
  /** Those that ship with deck, by default. */
  ecosystems?: readonly Ecosystem[];
  /** Takes what a reader saw and left out. */
  warnings: Problem[];
}

/** A path that a layout file gives, which must stay below the root. */
export function pathBelowRoot(given: string, source: Source): string {
  if (path.isAbsolute(given) || given.split('/').some((part) => part === '..' || part === '.') || given[0] === '~') {
    const message = `The path "${given}" does not lead down from the root.`;
    throw new DeckError('invalid_file', message, 'Write it without "/", "~", "." or ".." parts.', source);
  }
  return given.split('/').filter(Boolean).join('/');
}
