import path from 'node:path';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Pack } from '@/lib/engine/packs/load';
import { readPacks } from '@/lib/engine/packs/load';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator, worktreeOf } from '@/lib/engine/workspace/unit-locator';
import { defaultRepos, requireRepo } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { GIT_PROCESSES } from '@/lib/system/git';
import { fileNameOf } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import { rankOf } from './artifacts';
import { excludeFileOf } from './git';
import { type MountFolder, ROOT } from './manifest';

/** A folder to mount into, with the packs that land there. */
export interface Destination extends Omit<MountFolder, 'found'> {
  /** The repositories whose folder it is. */
  repos: string[];
  packs: Pack[];
  /** An agent that stays in its checkout finds no other destination above, so the shared packs land here too. */
  isTop: boolean;
  /** It lies below the root, and is not the root. */
  isBelowRoot: boolean;
  worktree: string | null;
}

/** The repositories asked for, all that they impact, and those coupled with any of them. */
export function reposToMount({ workspace, graph }: Knowledge, named: readonly string[], expand: boolean): string[] {
  for (const name of named) requireRepo(workspace, name);
  const asked = named.length > 0 ? unique(named) : defaultRepos(workspace);
  if (!expand) return asked;
  const reached = graph.reach(asked);
  return unique([...reached, ...graph.coupledTo(reached)]);
}

/** The root first. Of the working copies of one checkout, the first that holds one of `preferred` is used. */
export async function destinationsOf(
  knowledge: Knowledge,
  task: string,
  repos: readonly string[],
  preferred: readonly string[],
): Promise<Destination[]> {
  const { workspace, env } = knowledge;
  const { packs, missing } = knowledge.part(readPacks);
  if (missing[0]) throw new DeckError('not_found', missing[0].message, missing[0].next, missing[0].source);
  const locator = new UnitLocator(workspace, unique(preferred.flatMap((dir) => findCheckout(dir)?.top ?? [])));
  const absent = repos.filter((name) => !locator.of(name).present);
  if (absent.length > 0) {
    const next = 'Clone what is missing, or name the others with --repos and --no-expand.';
    throw new DeckError('not_found', `There is no checkout of ${listOf(absent)}.`, next);
  }

  const own = new Map(packs.map((pack) => [pack.repo, pack]));
  const shared = packs.filter(({ repo }) => repo === null);
  const rootTop = findCheckout(locator.root)?.top;
  const byDir = new Map<string, Pick<Destination, 'repo' | 'repos' | 'isTop'>>([
    [locator.root, { repo: ROOT, repos: [], isTop: true }],
  ]);
  const at = (dir: string, repo: string): Pick<Destination, 'repos' | 'isTop'> => {
    const there = byDir.get(dir) ?? { repo, repos: [], isTop: false };
    byDir.set(dir, there);
    return there;
  };
  for (const repo of repos) {
    const { dir: given, checkout } = locator.of(repo);
    const dir = given ?? locator.root;
    at(dir, repo).repos.push(repo);
    const seesRoot = checkout && checkout.top === rootTop && isInside(locator.root, dir);
    // A checkout that holds the root too, such as a home folder, is not mounted into as a whole.
    if (!seesRoot) at(checkout && !isInside(checkout.top, locator.root) ? checkout.top : dir, repo).isTop = true;
  }
  const tops = new Map([...byDir.keys()].map((dir) => [dir, findCheckout(dir)?.top]));
  const excludes = new Map(
    await pMap(
      unique([...tops.values()].filter((top) => top !== undefined)),
      async (top) => [top, await excludeFileOf(top, env.vars)] as const,
      { concurrency: GIT_PROCESSES },
    ),
  );
  return [...byDir].map(([dir, { repo, repos, isTop }]) => {
    const packs = [
      ...(repos.length === 0 || repo === ROOT ? shared : []),
      ...repos.flatMap((name) => own.get(name) ?? []),
    ];
    const top = tops.get(dir);
    const [file, prefix] = [excludes.get(top ?? ''), path.relative(top ?? dir, dir)];
    // Of the packs that are the team's to write, the most particular one.
    const [home] = packs.filter(({ kind }) => kind !== 'named').sort((a, b) => rankOf(b) - rankOf(a));
    return {
      repo,
      dir,
      repos,
      packs,
      pack: home ? { name: home.name, dir: home.dir } : null,
      exclude: file ? { file, marker: path.join(fileNameOf(task), prefix), prefix } : null,
      isTop,
      isBelowRoot: repo !== ROOT && isInside(locator.root, dir),
      worktree: repo === ROOT ? null : worktreeOf(locator.of(repo)),
    };
  });
}
