import path from 'node:path';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Checkout, findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { UnitCheckout } from '@/lib/engine/workspace/unit-locator';
import { checkoutsOf, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { exists, foldersIn } from '@/lib/system/files';
import { checkoutFailure, GIT_PROCESSES, git, gitSync, splitRecords, withJobCredentials } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { maskText, secretsIn } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import { History } from './history';
import { Ownership, withinUnit } from './ownership';
import { policyFolders } from './policy-files';
import { MAIN_BRANCHES, readRefs } from './refs';
import { NO_SESSION, type TaskMatcher } from './task-names';

/** Those of the repositories and of the collection. None on a team server. */
export function allCheckouts({ workspace }: Knowledge): Checkout[] {
  if (workspace.hosted) return [];
  const holding = policyFolders(workspace).flatMap(({ dir }) => findCheckout(dir) ?? []);
  const checkouts = [...holding, ...checkoutsOf(new UnitLocator(workspace).all())];
  return [...new Map(checkouts.map((checkout) => [checkout.commonDir, checkout])).values()];
}

/** Brings every remote branch up to date, the bases among them, and forgets those that are gone. It moves no local branch. */
export async function fetchBases(knowledge: Knowledge): Promise<void> {
  const { vars } = knowledge.env;
  const timeoutMs = LIMITS.fetchSeconds * 1000;
  const declared = Object.values(knowledge.workspace.declared.repos).map(({ base }) => base);
  const isBase = (name: string): boolean => [...MAIN_BRANCHES, 'develop', ...declared].includes(name);
  const fetch = async (checkout: Checkout): Promise<void> => {
    const history = new History(checkout, withJobCredentials(vars));
    const { remotes, defaults, branches } = await readRefs(history);
    const known = remotes.filter((remote) => remote === 'origin' || remote === 'upstream');
    const wanted = known.length > 0 ? known : remotes;
    if (wanted.length === 0) return;
    const flags = ['--quiet', '--prune', '--multiple', '--no-recurse-submodules'];
    await history.git(['fetch', ...flags, '--', ...wanted], { timeoutMs }).catch((error: unknown) => {
      const message = `${checkout.top} could not be fetched. ${maskText(checkoutFailure(error), secretsIn(vars))}`;
      throw new DeckError(
        'unavailable',
        message,
        'Mend that, or leave out --fetch to judge by the bases as last fetched.',
      );
    });
    // A clone of a single branch fetches no other by itself.
    for (const remote of wanted) {
      if ((await history.git(['config', '--get-all', `remote.${remote}.fetch`], { answers: [1] })).includes('*'))
        continue;
      for (const name of unique(branches.map((each) => each.name)).filter(isBase))
        await history.git(['fetch', '--quiet', '--', remote, `+refs/heads/${name}:refs/remotes/${remote}/${name}`], {
          answers: [128],
          timeoutMs,
        });
    }
    // A remote that has renamed its default branch leaves the clone pointing at nothing.
    const { defaults: left } = await readRefs(history);
    for (const remote of wanted.filter((each) => defaults.has(each) && !left.has(each)))
      await history.git(['remote', 'set-head', '--auto', '--', remote], { answers: [1] });
  };
  await pMap(allCheckouts(knowledge), fetch, { concurrency: GIT_PROCESSES });
}

/** The files of a working copy that differ from its head. None when git cannot tell. */
export async function statusOfCopy(top: string, vars: Variables): Promise<{ file: string; isNew: boolean }[]> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  const listed = await git(['status', ...flags], { cwd: top, vars }).catch(
    (error: unknown) => checkoutFailure(error) && '',
  );
  return splitRecords(listed).map((line) => ({ file: line.slice(3).replace(/\/$/, ''), isNew: line.startsWith('?') }));
}

/** Each unit's uncommitted files, in a checkout whose content the verdict does not need. */
export async function uncommittedIn(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
): Promise<[string, string[]][]> {
  const status = await statusOfCopy(checkout.top, knowledge.env.vars);
  if (status.length === 0) return [];
  const ownership = new Ownership(knowledge, locator, checkout);
  const files = status
    .filter(
      ({ file, isNew }) =>
        ownership.isContent(file) && !ownership.isOtherUnit(file) && !(isNew && ownership.isOutput(file)),
    )
    .map(({ file }) => file);
  return ownership.units.map((location) => [
    location.name,
    files.filter((file) => ownership.ownersOf(file).includes(location)).map((file) => withinUnit(location, file)),
  ]);
}

/** Checkouts up to two folders below the root that have a commit or a branch of the task. `known` are git folders. */
export async function unregisteredCheckouts(
  { workspace: { root, hosted }, env }: Knowledge,
  known: ReadonlySet<string>,
  matcher: TaskMatcher,
): Promise<string[]> {
  if (hosted || matcher.task === NO_SESSION) return [];
  const isCheckout = (dir: string): boolean => exists(path.join(dir, '.git'));
  const below = (dir: string): string[] =>
    foldersIn(dir)
      .filter((name) => name !== 'node_modules')
      .slice(0, LIMITS.searchedFolders)
      .map((name) => path.join(dir, name));
  const folders = [root, ...below(root).flatMap((dir) => (isCheckout(dir) ? [dir] : below(dir)))].filter(isCheckout);
  const hasWork = async (dir: string): Promise<boolean> => {
    const checkout = findCheckout(dir);
    if (!checkout || known.has(checkout.commonDir)) return false;
    const history = new History(checkout, env.vars);
    const [commits, { branches }] = await Promise.all([history.mentioning(matcher.task, '--all'), readRefs(history)]);
    return (
      commits.some(({ message }) => matcher.ownsCommit(message)) ||
      branches.some(({ remote, name }) => remote === null && matcher.ownsBranch(name))
    );
  };
  const answers = await pMap(folders, (dir) => hasWork(dir).catch((error: unknown) => !checkoutFailure(error)), {
    concurrency: GIT_PROCESSES,
  });
  return folders.filter((_, index) => answers[index]).map((dir) => path.relative(root, dir) || '.');
}

/** The head of the checkout that holds the descriptor. */
export const collectionCommit = ({ workspace, env }: Knowledge): string | null =>
  gitSync(['rev-parse', 'HEAD'], { cwd: path.dirname(workspace.descriptor.file), vars: env.vars })?.trim() ?? null;
