import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { editContent, realPath, withLock } from '@/lib/system/files';
import { GIT_PROCESSES, git, splitRecords } from '@/lib/system/git';
import { groupBy } from '@/lib/system/words';
import { CODEX_FILE, managedFolders } from './agents';
import { replaceFile } from './disk';
import { type Manifest, PREFIX } from './manifest';

/** The patterns under each marker, for each exclude file. */
type Blocks = Map<string, Map<string, string[]>>;

const BLOCK = /^# deck: begin (.+?)\r?\n([\s\S]*?)^# deck: end \1(?:\r?\n|$)/gm;

export function excludeBlocksOf(manifests: readonly Manifest[]): Blocks {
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
    return markers.has(marker) ? lines.filter(isUsersLine).join('') : block;
  });
}

/** git takes any bytes as a pattern, and Latin-1 carries them all. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** A line that somebody typed into one of deck's blocks. */
const isUsersLine = (line: string): boolean =>
  !/deck-|(CLAUDE\.local|AGENTS\.override|GEMINI)\.md\s*$|settings\.local\.json\s*$/.test(line);

const MOUNTABLE = [`*${PREFIX}*`, '*CLAUDE.local.md', `*${CODEX_FILE}`, '*GEMINI.md', '*settings.local.json'];

/** Asks each checkout once about its share of the paths. */
async function mapCheckouts<T>(
  files: Iterable<string>,
  ask: (top: string, names: string[]) => Promise<T[]>,
): Promise<T[]> {
  const tops = new Map<string, string | undefined>();
  const shares = new Map<string, string[]>();
  for (const file of files) {
    const dir = path.dirname(file);
    if (!tops.has(dir)) tops.set(dir, findCheckout(dir)?.top);
    const top = tops.get(dir);
    if (top === undefined) continue;
    if (!shares.has(top)) shares.set(top, []);
    shares.get(top)?.push(path.relative(top, file));
  }
  return (await pMap(shares, ([top, names]) => ask(top, names), { concurrency: GIT_PROCESSES })).flat();
}

/** Those of the files that git tracks, on the disk or not. deck never writes or removes one. */
export async function trackedFiles(files: Iterable<string>, vars: Variables): Promise<Set<string>> {
  const tracked = await mapCheckouts(files, async (top, names) => {
    const listed = new Set(splitRecords(await git(['ls-files', '-z', '--', ...MOUNTABLE], { cwd: top, vars })));
    return names.filter((name) => listed.has(name)).map((name) => path.join(top, name));
  });
  return new Set(tracked);
}

/** Files that a `!` pattern would keep in `git status` whatever deck excludes, each with that pattern's place. */
export async function unignoredFiles(files: Iterable<string>, vars: Variables): Promise<Map<string, string>> {
  const unignored = await mapCheckouts(files, async (top, names) => {
    const args = ['check-ignore', '--verbose', '--no-index', '--stdin', '-z'];
    const input = names.map((name) => `./${name}`).join('\0');
    const said = await git(args, { cwd: top, vars, input, answers: [1] });
    return [...said.matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0([^\0]*)\0/g)].flatMap(
      ([, source = '', line, pattern, name = '']): [string, string][] =>
        pattern?.startsWith('!') ? [[path.join(top, name), `${source}:${line}`]] : [],
    );
  });
  return new Map(unignored);
}

export async function excludeFileOf(top: string, vars: Variables): Promise<string> {
  return (
    await git(['rev-parse', '--path-format=absolute', '--git-path', 'info/exclude'], { cwd: top, vars })
  ).trimEnd();
}
