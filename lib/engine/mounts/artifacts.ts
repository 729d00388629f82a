import path from 'node:path';
import * as z from 'zod';
import { readDocuments } from '@/lib/engine/packs/documents';
import type { Pack } from '@/lib/engine/packs/load';
import { ALL } from '@/lib/engine/workspace/selection';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile, isInside, namesIn, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';

/** One thing that a pack offers an agent. A skill is one, with all its files. */
export interface Artifact {
  kind: 'rule' | 'agent' | 'skill' | 'instructions';
  /** From the top of the pack, such as `rules/api/errors.md` or `skills/release`. */
  name: string;
  pack: Pack;
  /** From the top of the pack. */
  files: string[];
  title: string;
  /** The globs and the repositories that a rule is limited to; none when it is for all. */
  paths: string[];
  repos: string[];
}

export const overlaySchema = z.object({ name: z.string(), pack: z.string(), over: z.string() });
export type Overlay = z.infer<typeof overlaySchema>;

/** A rule whose limits cannot be read is refused, because it would load everywhere. */
export function artifactsOf(pack: Pack, warnings: Problem[]): Artifact[] {
  const {
    documents,
    errors: [error],
  } = readDocuments(pack.dir);
  if (error) throw new DeckError('invalid_file', error.message, error.next, error.source);
  const byName = new Map(documents.map((document) => [document.path, document]));
  const top = realPath(pack.dir);
  const walk = (name: string, above: readonly string[] = []): string[] => {
    const file = path.join(pack.dir, name);
    const real = realPath(file);
    if (!isFile(file) && !isDirectory(file)) return [];
    if (!isInside(top, real)) {
      const message = 'This link leads out of the pack, so it is not mounted.';
      warnings.push({ message, next: 'Put a copy in its place.', source: { file } });
      return [];
    }
    // `NONE.md` only records that a folder is empty on purpose.
    if (isFile(file)) return path.basename(name) === 'NONE.md' ? [] : [name];
    return above.includes(real) ? [] : namesIn(file).flatMap((inner) => walk(`${name}/${inner}`, [...above, real]));
  };
  const artifact = (kind: Artifact['kind'], name: string, files: string[]): Artifact => {
    const { title = name, paths = [], repos = [] } = byName.get(name) ?? {};
    return { kind, name, pack, files, title, paths, repos };
  };
  const each = (kind: Artifact['kind'], name: string): Artifact[] =>
    walk(name).map((file) => artifact(kind, file, [file]));
  const skills = namesIn(path.join(pack.dir, 'skills')).map((name) =>
    artifact('skill', `skills/${name}`, walk(`skills/${name}`)),
  );
  return [
    ...each('instructions', 'CLAUDE.md'),
    ...each('rule', 'rules'),
    ...each('agent', 'agents'),
    ...skills.filter(({ files }) => files.length > 0),
  ];
}

/** How particular a pack is. `requires` orders merging, and plays no part here. */
export function rankOf({ kind, name, scope }: Pack): number {
  if (kind === 'repository') return 6;
  if (kind === 'named') return scope === null ? 0 : 5;
  return (name.startsWith(`${ALL}/`) ? 1 : 3) + (scope === null ? 0 : 1);
}

/** Of the artifacts with one name, that of the strongest pack. */
export function strongestArtifacts(offered: readonly Artifact[]): { artifacts: Artifact[]; overlaid: Overlay[] } {
  const winners = new Map<string, Artifact>();
  const overlaid: Overlay[] = [];
  for (const artifact of offered.toSorted((a, b) => rankOf(b.pack) - rankOf(a.pack))) {
    const { name, pack } = artifact;
    const winner = winners.get(name)?.pack;
    if (!winner) winners.set(name, artifact);
    else if (rankOf(winner) > rankOf(pack)) overlaid.push({ name, pack: winner.name, over: pack.name });
    else {
      const message = `Two packs of equal rank offer ${name}: this one and ${winner.dir}.`;
      throw new DeckError('conflict', message, 'Rename or remove one of them.', { file: path.join(pack.dir, name) });
    }
  }
  return { artifacts: offered.filter((artifact) => winners.get(artifact.name) === artifact), overlaid };
}
