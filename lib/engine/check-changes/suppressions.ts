import type { Patterns } from '@/lib/engine/packs/patterns';
import { groupBy, plural } from '@/lib/system/words';
import type { ChangeSet } from './change-set';
import { finding, linesOn, type Side, surplus, textsOf } from './finding';
import type { CheckChange } from './schema';
import { shortened } from './source';

/** It needs only the lines of the diff. */
export function findSuppressions(set: ChangeSet, patterns: Patterns): CheckChange[] {
  const all = patterns.markers.filter(({ means }) => means === 'suppression');
  const files = set.files.flatMap((file) => {
    const markers = all.filter((marker) => marker.matches(file.path));
    if (markers.length === 0 || !patterns.isSearched(file.path)) return [];
    const on = (side: Side) =>
      linesOn(file, side).flatMap((line) => {
        const text = shortened(line.text);
        const marker = markers.find(({ pattern, unless }) => pattern.test(text) && !unless.test(text));
        return marker ? { path: file.path, line, what: marker.pattern.all(text)[0]?.text.trim() ?? '' } : [];
      });
    const [before, after] = [on('before'), on('after')];
    // The code beside a suppression may change without making it a new one.
    return { added: surplus(after, before, ({ what }) => what), removed: surplus(before, after, ({ what }) => what) };
  });
  const [added, removed] = [files.flatMap((file) => file.added), files.flatMap((file) => file.removed)];
  const fresh = surplus(added, removed, ({ line }) => line.text.trim());
  return [...groupBy(fresh, ({ path }) => path)].map(([file, group]) => {
    const lines = group.map(({ line }) => line);
    const summary = `${plural(lines.length, 'new suppression hides', 'new suppressions hide')} code from a check.`;
    return finding({ kind: 'suppression', file, summary, lines, about: textsOf(lines) });
  });
}
