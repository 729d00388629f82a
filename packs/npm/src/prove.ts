import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { isFile, isInside, readText } from '@/lib/system/files';
import { listOf, plural, unique } from '@/lib/system/words';
import { Failure } from '@/packs/support/script';
import { filesIn, MARK, packedIn } from './copies';
import { type Edge, Installed } from './installed';
import type { Root } from './root';

/** Finds each copy that Node would load for a link, and compares it with what was packed. */
export async function prove(root: Root): Promise<{ proofs: Record<string, string> }> {
  const edges: Edge[] = [];
  await new Installed(root).walk((some) => edges.push(...some));
  const proofs = root.links.map((link) => [link.name, proofOf(root, link, edges)]);
  return { proofs: Object.fromEntries(proofs) };
}

function proofOf(root: Root, link: LinkRequest, all: readonly Edge[]): string {
  const shown = (dir: string): string => path.relative(root.dir, dir) || '.';
  const edges = all.filter((edge) => edge.link === link);
  // That nothing loads it can be said only of a whole install.
  const needed =
    edges.length > 0
      ? edges
      : all.filter(({ owner, isPeer, isOptional }) => owner !== 'other' && !isPeer && !isOptional);
  const lost = needed.find(({ found }) => !found);
  if (lost) throw new Failure(`${lost.key} is not installed for ${path.join(shown(lost.from), 'package.json')}`);
  const copies = unique(edges.flatMap(({ found }) => (found && found.dir !== link.dir ? [found.dir] : [])));
  if (edges.length === 0) return 'no installed package loads a version of this series';
  if (copies.length === 0) return `it is loaded from its folder, ${shown(link.dir)}`;

  const sources = copies.map((copy) => {
    const packed = readText(path.join(copy, MARK));
    if (!packed || !isInside(link.out, packed))
      throw new Failure(`${shown(copy)} was installed again, and is not the linked copy`);
    const files = filesIn(packed);
    const origin = packed === packedIn(link) ? 'it would publish' : 'an install from git would give';
    const differing = files.find((file) => !isSame(path.join(packed, file), path.join(copy, file)));
    if (differing) throw new Failure(`${shown(path.join(copy, differing))} differs from the file that ${origin}`);
    return `the ${plural(files.length, 'file')} that ${origin}`;
  });
  return `${listOf(copies.map(shown), 3)} ${copies.length > 1 ? 'have' : 'has'} ${unique(sources).join(', or ')}`;
}

const isSame = (file: string, other: string): boolean =>
  isFile(other) && readFileSync(file).equals(readFileSync(other));
