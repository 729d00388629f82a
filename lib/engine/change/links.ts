import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { blobIdOf, exists, isFile, isInside, realPath } from '@/lib/system/files';
import { digest } from '@/lib/system/names';

export const SYMLINK = '120000';

/**
 * Where the links among some files lead: the units, and a digest of what lies in the workspace and in no unit.
 * What lies beyond the workspace belongs to the machine, like a compiler.
 */
export function followLinks(
  locator: UnitLocator,
  top: string,
  files: ReadonlyMap<string, string>,
): { units: string[]; outside: string } {
  const [units, outside]: [string[], string[]] = [[], []];
  for (const [file, id] of files) {
    const link = id.startsWith(SYMLINK) ? path.join(top, file) : null;
    if (!link || !exists(link)) continue;
    const target = realPath(link);
    const holder = locator.holding(target);
    const within = locator.all().filter(({ dir }) => dir !== null && isInside(target, dir));
    units.push(...(holder ? [holder] : []), ...within.map(({ name }) => name));
    if (holder || within.length > 0 || isInside(top, target) || !isInside(locator.root, target)) continue;
    const held = isFile(target)
      ? ['']
      : globSync('**', { cwd: target, dot: true, ignore: ['**/{.git,node_modules}/**'] });
    outside.push(...held.map((name) => `${file}/${name} ${blobIdOf(path.join(target, name))}`));
  }
  return { units, outside: outside.length > 0 ? digest(outside.sort().join('\n')) : '' };
}

/** A version of some files as a reader finds them: a link to others among them has what those have. */
export async function throughLinks(
  files: ReadonlyMap<string, string>,
  targetOf: (link: string, entry: string) => Promise<string>,
): Promise<Map<string, string>> {
  const found = new Map(files);
  for (const [link, entry] of [...files].filter(([, entry]) => entry.startsWith(SYMLINK))) {
    const target = path.join(path.dirname(link), await targetOf(link, entry)).replace(/\/$/, '');
    const held = [...found].filter(([file]) => file !== link && `${file}/`.startsWith(`${target}/`));
    if (held.length > 0) found.delete(link);
    for (const [file, id] of held) found.set(link + file.slice(target.length), id);
  }
  return found;
}
