import path from 'node:path';
import pMap from 'p-map';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { GIT_PROCESSES, git, splitRecords } from '@/lib/system/git';
import { CODEX_FILE } from './agents';
import { PREFIX } from './manifest';

const MOUNTABLE = [`*${PREFIX}*`, '*CLAUDE.local.md', `*${CODEX_FILE}`, '*GEMINI.md', '*settings.local.json'];

/** Asks each checkout once about its share of the paths. */
async function askCheckouts<T>(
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
export async function trackedOf(files: Iterable<string>, vars: Variables): Promise<Set<string>> {
  const tracked = await askCheckouts(files, async (top, names) => {
    const listed = new Set(splitRecords(await git(['ls-files', '-z', '--', ...MOUNTABLE], { cwd: top, vars })));
    return names.filter((name) => listed.has(name)).map((name) => path.join(top, name));
  });
  return new Set(tracked);
}

/** Files that a `!` pattern would keep in `git status` whatever deck excludes, each with that pattern's place. */
export async function unignoredOf(files: Iterable<string>, vars: Variables): Promise<Map<string, string>> {
  const unignored = await askCheckouts(files, async (top, names) => {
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
