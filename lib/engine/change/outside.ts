import path from 'node:path';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Variables } from '@/lib/system/environment';
import { exists, foldersIn } from '@/lib/system/files';
import { checkoutFailure, GIT_PROCESSES, git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { History } from './history';
import { type Naming, NO_SESSION } from './naming';
import { Ownership, withinUnit } from './ownership';
import { readRefs } from './refs';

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
  naming: Naming,
): Promise<string[]> {
  if (hosted || naming.task === NO_SESSION) return [];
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
    const [commits, { branches }] = await Promise.all([history.mentioning(naming.task, '--all'), readRefs(history)]);
    return (
      commits.some(({ message }) => naming.ownsCommit(message)) ||
      branches.some(({ remote, name }) => remote === null && naming.ownsBranch(name))
    );
  };
  const answers = await pMap(folders, (dir) => hasWork(dir).catch((error: unknown) => !checkoutFailure(error)), {
    concurrency: GIT_PROCESSES,
  });
  return folders.filter((_, index) => answers[index]).map((dir) => path.relative(root, dir) || '.');
}
