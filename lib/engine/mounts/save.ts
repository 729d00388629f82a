import { realPath } from '@/lib/system/files';
import type { Change, Draft } from './change';
import { hashOf, modeOf } from './disk';
import { type Standing, standingOf, standingOfStray } from './drift';
import { straysOf } from './strays';

/** Every file of a task that differs from its pack. Copies of one source that disagree are all in conflict. */
export function standingsOf(change: Change, { manifest, files }: Draft): Standing[] {
  const standings = [
    ...[...files.values()].flatMap((entry) => standingOf(entry) ?? []),
    ...straysOf(manifest, (file) => change.entryAt(file)).map(standingOfStray),
  ];
  const versions = new Map<string, Set<string>>();
  for (const { source, after } of standings.flatMap(({ edits }) => edits))
    versions.set(source, (versions.get(source) ?? new Set<string>()).add(hashOf(after)));
  return standings.map((standing) =>
    standing.edits.some(({ source }) => (versions.get(source)?.size ?? 0) > 1)
      ? { ...standing, state: 'conflict', why: 'another copy of it was edited differently', edits: [], saved: null }
      : standing,
  );
}

/** Carries edits and new files into their packs. A saved file can then be unmounted like any other. */
export function planSave(change: Change, draft: Draft): Standing[] {
  const standings = standingsOf(change, draft);
  const copies = new Map<string, string[]>();
  for (const { path, edits, saved } of standings) {
    for (const { source, before, after } of edits) {
      const about = [...(copies.get(source) ?? []), path];
      copies.set(source, about);
      change.write(realPath(source), before, after, { about, ...(before === null && { mode: modeOf(path) }) });
    }
    if (saved) change.record(draft, saved);
  }
  return standings;
}
