import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { editContent, realPath, withLock } from '@/lib/system/files';
import { groupBy } from '@/lib/system/words';
import { managedFolders } from './agents';
import { type Manifest, PREFIX } from './manifest';
import { replaceFile } from './replace';

/** The patterns under each marker, for each exclude file. */
type Blocks = Map<string, Map<string, string[]>>;

const BLOCK = /^# deck: begin (.+?)\r?\n([\s\S]*?)^# deck: end \1(?:\r?\n|$)/gm;

export function blocksOf(manifests: readonly Manifest[]): Blocks {
  const blocks: Blocks = new Map();
  for (const { places, entries, agents } of manifests) {
    const byRepo = groupBy(entries, ({ repo }) => repo);
    const starts = managedFolders(agents).map((folder) => `${folder}/${PREFIX}`);
    for (const { repo, dir, exclude } of places) {
      if (!exclude) continue;
      const pattern = (name: string): string => path.join('/', exclude.prefix, name).replace(/[\\*?[\] ]/g, '\\$&');
      // Other names are listed one by one, so that a person's own CLAUDE.local.md stays in sight.
      const others = (byRepo.get(repo) ?? [])
        .map((entry) => path.relative(dir, entry.path))
        .filter((name) => !name.startsWith('../') && !starts.some((start) => name.startsWith(start)));
      const markers = blocks.get(exclude.file) ?? new Map<string, string[]>();
      const lines = [...starts.map((start) => `${pattern(start)}*`), ...others.map(pattern)];
      markers.set(exclude.marker, [...new Set([...(markers.get(exclude.marker) ?? []), ...lines])]);
      blocks.set(exclude.file, markers);
    }
  }
  return blocks;
}

/** Makes the blocks of `known` into those of `wanted`. Blocks of other workspaces, and a person's lines, stay. */
export async function syncExcludes(known: Blocks, wanted: Blocks): Promise<void> {
  for (const file of new Set([...known.keys(), ...wanted.keys()])) {
    // The repository may be gone by now.
    if (!existsSync(path.dirname(path.dirname(file)))) continue;
    const blocks = wanted.get(file) ?? new Map<string, string[]>();
    const markers = new Set([...(known.get(file)?.keys() ?? []), ...blocks.keys()].map(asBytes));
    const written = [...blocks].flatMap(([marker, lines]) => [
      `# deck: begin ${marker}\n`,
      ...lines.map((line) => `${line}\n`),
      `# deck: end ${marker}\n`,
    ]);
    await withLock(file, async () => {
      const before = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
      // At the top, so that a last line without a line end stays as it is.
      const after = editContent(before, (content) => {
        const rest = withoutBlocks(content.toString('latin1'), markers);
        return Buffer.from(asBytes(written.join('')) + rest, 'latin1');
      });
      if (!after.equals(before)) replaceFile(realPath(file), after);
    });
  }
}

function withoutBlocks(text: string, markers: ReadonlySet<string>): string {
  return text.replace(BLOCK, (block, marker: string, inner: string) => {
    const lines = inner.split(/(?<=\n)/);
    return markers.has(marker) ? lines.filter(isPersons).join('') : block;
  });
}

/** git takes any bytes as a pattern, and Latin-1 carries them all. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** A line that somebody typed into one of deck's blocks. */
const isPersons = (line: string): boolean =>
  !/deck-|(CLAUDE\.local|AGENTS\.override|GEMINI)\.md\s*$|settings\.local\.json\s*$/.test(line);
