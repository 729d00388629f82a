import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { mountManifests } from '@/lib/engine/workspace/mounts';
import { DeckError } from '@/lib/system/errors';
import { readJson } from '@/lib/system/json';
import { linkTo } from './disk';
import { type Entry, isFileEntry, type Manifest, manifestSchema, type Place } from './manifest';
import { followMoves } from './moved';

/** Each manifest under the file that holds it, oldest first. */
export function readManifests(knowledge: Knowledge): Map<string, Manifest> {
  const { root, stateDir } = knowledge.location;
  const all = mountManifests(stateDir).map((file): [string, Manifest] => {
    const { data } = manifestSchema.safeParse(readJson(file));
    if (data) return [file, followMoves(knowledge, data.places.length > 0 ? data : fromOlderShape(root, data))];
    const next = 'Move it away, and remove the files that it lists by hand.';
    throw new DeckError('invalid_file', 'This is no manifest of a mount.', next, { file });
  });
  return new Map(all.sort(([, a], [, b]) => a.created.localeCompare(b.created)));
}

/** The earlier tool kept no list of folders, and at first placed links. */
function fromOlderShape(root: string, manifest: Manifest): Manifest {
  const entries = manifest.entries.map((entry): Entry => {
    const file = path.resolve(root, entry.path);
    const isLink = isFileEntry(entry) && entry.mode !== 'copy';
    return { ...entry, path: file, ...(isLink && entry.source && { hash: linkTo(entry.source) }) };
  });
  const dirOf = (file: string): string => file.replace(/\/(\.claude\/(?!.*\/\.claude\/).*|[^/]+)$/, '');
  const places = [...new Map(entries.map(({ repo, path: file }) => [dirOf(file), repo]))].map(([dir, repo]): Place => {
    const checkout = findCheckout(dir);
    const prefix = checkout ? path.relative(checkout.top, dir) : '';
    const marker = prefix ? `${manifest.task}/${prefix}` : manifest.task;
    const exclude = checkout && { file: path.join(checkout.commonDir, 'info', 'exclude'), marker, prefix };
    return { repo, dir, exclude, pack: null, found: manifest.blocked.map(({ path: file }) => file) };
  });
  return { ...manifest, entries, places, mounted: manifest.mounted.length > 0 ? manifest.mounted : manifest.repos };
}
