import type { Variables } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import type { Change, Draft } from './change';
import { trackedOf } from './git-view';
import { type Release, release } from './release';
import { syncSettings } from './settings';
import { straysOf } from './strays';

export interface Unmounting {
  task: string;
  files: { path: string; release: Release }[];
  plugins: string[];
  /** What stays, and keeps the manifest alive. */
  left: { path: string; why: string }[];
}

export async function planUnmount(change: Change, draft: Draft, vars: Variables): Promise<Unmounting> {
  const { manifest } = draft;
  const isStillMounted = new Set(
    change.othersThan(manifest.task).flatMap((other) => other.manifest.places.map(({ dir }) => dir)),
  );
  // Looked for first: a released file is nobody's, and would count as new.
  const places = manifest.places.filter(({ dir }) => !isStillMounted.has(dir));
  const isKnown = (file: string): boolean => change.planned(file) === undefined;
  const strays = straysOf({ ...manifest, places }, (file) => change.entryAt(file)).filter(
    ({ isHidden, path }) => isHidden && isKnown(path),
  );
  const tracked = await trackedOf([...draft.files.keys(), ...strays.map(({ path }) => path)], vars);
  const files = [...draft.files.values()].map((entry) => ({
    path: entry.path,
    release: release(change, draft, entry, tracked),
  }));
  const added = unique(draft.plugins.flatMap(({ plugins }) => plugins));
  const unreadable = unique(draft.plugins.map(({ path }) => path)).flatMap((path) => {
    try {
      syncSettings(change, draft, path, []);
      return [];
    } catch (error) {
      if (!isDeckError(error)) throw error;
      return [{ path, why: 'it is not valid JSON, so the plugin is still in it' }];
    }
  });
  const left = [
    ...files.filter(({ release }) => release === 'edited').map(({ path }) => ({ path, why: 'edited, and not saved' })),
    ...strays.filter(({ path }) => !tracked.has(path)).map(({ path }) => ({ path, why: 'new, and not saved' })),
    ...unreadable,
  ];
  if (left.length === 0) change.close(manifest.task);
  Object.assign(manifest, {
    leftover: true,
    holders: [],
    blocked: [],
    brief: null,
    places: manifest.places.filter(({ dir }) => left.some(({ path }) => isInside(dir, path))),
  });
  const kept = draft.plugins.flatMap(({ plugins }) => plugins);
  return { task: manifest.task, files, plugins: added.filter((name) => !kept.includes(name)), left };
}
