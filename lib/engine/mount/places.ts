import path from 'node:path';
import pMap from 'p-map';
import { GIT_PROCESSES } from '@/lib/engine/change/fingerprints';
import { findCheckout } from '@/lib/engine/checkout/find';
import { Sites, worktreeOf } from '@/lib/engine/checkout/sites';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import type { Pack } from '@/lib/engine/packs/pack';
import { defaultRepos, requireRepo } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { fileNameOf } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import { rankOf } from './artifacts';
import { excludeFileOf } from './git-view';
import { type Place, ROOT } from './manifest';

/** A folder to mount into, with the packs that land there. */
export interface Destination extends Omit<Place, 'found'> {
  packs: Pack[];
  isRoot: boolean;
  /** It is a checkout of its own, from which an agent may not see the root. */
  isApart: boolean;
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

/** The root first. `remembered` are the folders of an earlier mount, so that a refresh stays in its worktree. */
export async function destinationsOf(
  knowledge: Knowledge,
  task: string,
  repos: readonly string[],
  remembered: readonly string[],
): Promise<Destination[]> {
  const { workspace, env } = knowledge;
  const { packs, missing } = knowledge.part(readPacks);
  if (missing[0]) throw new DeckError('not_found', missing[0].message, missing[0].next, missing[0].source);
  const sites = new Sites(workspace, unique(remembered.flatMap((dir) => findCheckout(dir)?.top ?? [])));
  const absent = repos.filter((name) => !sites.of(name).present);
  if (absent.length > 0) {
    const next = 'Clone what is missing, or name the others with --repos and --no-expand.';
    throw new DeckError('not_found', `There is no checkout of ${listOf(absent)}.`, next);
  }

  const own = new Map(packs.map((pack) => [pack.repo, pack]));
  const byDir = new Map([[sites.root, { repo: ROOT, packs: packs.filter(({ repo }) => repo === null) }]]);
  for (const repo of repos) {
    const dir = sites.of(repo).dir ?? sites.root;
    const there = byDir.get(dir) ?? { repo, packs: [] };
    const pack = own.get(repo);
    byDir.set(dir, { ...there, packs: pack ? [...there.packs, pack] : there.packs });
  }
  const tops = new Map([...byDir.keys()].map((dir) => [dir, findCheckout(dir)?.top]));
  const excludes = new Map(
    await pMap(
      unique([...tops.values()].filter((top) => top !== undefined)),
      async (top) => [top, await excludeFileOf(top, env.vars)] as const,
      { concurrency: GIT_PROCESSES },
    ),
  );
  return [...byDir].map(([dir, { repo, packs }]) => {
    const top = tops.get(dir);
    const [file, prefix] = [excludes.get(top ?? ''), path.relative(top ?? dir, dir)];
    // Of the packs that are the team's to write, the most particular one.
    const [home] = packs.filter(({ kind }) => kind !== 'named').sort((a, b) => rankOf(b) - rankOf(a));
    return {
      repo,
      dir,
      packs,
      pack: home ? { name: home.name, dir: home.dir } : null,
      exclude: file ? { file, marker: path.join(fileNameOf(task), prefix), prefix } : null,
      isRoot: repo === ROOT,
      isApart: repo !== ROOT && (top === undefined || top !== tops.get(sites.root)),
      worktree: repo === ROOT ? null : worktreeOf(sites.of(repo)),
    };
  });
}
