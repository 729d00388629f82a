import path from 'node:path';
import { SYMLINK } from '@/lib/engine/change/links';
import { wordsOf } from '@/lib/engine/packs/scripts';
import { type UnitLocation, type UnitLocator, worktreeOf } from '@/lib/engine/workspace/unit-locator';
import { everyNameIn, exists, isDirectory, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { gitNow, splitRecords } from '@/lib/system/git';
import { collectProblem } from '@/lib/system/problems';
import { escapeRegExp } from '@/lib/system/words';
import type { Check, Obstacle } from './plan-schema';
import { withMentioned } from './script-digests';

const registeredDir = ({ checkout, prefix, dir }: UnitLocation): string =>
  checkout ? path.join(checkout.registeredTop, prefix) : (dir ?? '');

/**
 * A path such as `../schema` leads to the registered checkout, also when the task's work is in a worktree of it. A pass
 * would then be about other code than its result says.
 */
export function misplacedInput(
  { repo, command }: Check,
  locator: UnitLocator,
  inputs: readonly string[],
): Obstacle | null {
  const own = repo === null ? null : locator.of(repo);
  // From a worktree, a relative path can also lead to another task's.
  const moved = inputs
    .map((name) => locator.of(name))
    .filter((location) => worktreeOf(location) || (own && worktreeOf(own)));
  if (moved.length === 0) return null;
  const cwd = own?.dir ?? locator.root;
  const scripts = wordsOf(command ?? '')
    .map((word) => path.resolve(cwd, word))
    .filter(isFile)
    .flatMap((file) => withMentioned(file));
  const text = [command, ...scripts.map((file) => collectProblem([], () => readText(file)))].join('\n');

  for (const location of moved) {
    const { name, dir } = location;
    const registered = registeredDir(location);
    const relative = path.relative(own ? registeredDir(own) : cwd, registered);
    const rest = text.replaceAll(dir ?? '', '');
    const mentions = (given: string): boolean => new RegExp(`(?<![\\w.-])${escapeRegExp(given)}(?![\\w.-])`).test(rest);
    const byRelative = path.resolve(cwd, relative);
    const isTold = rest !== text || /\bdeck path\b/.test(text);
    const canMiss = relative !== '' && !isTold && exists(byRelative) && realPath(byRelative) !== dir;
    const isListed = own === null && /(?:^|\s)(?:\.\/)?\*\/|\bfind \.?\s/.test(rest);
    const isRelative =
      canMiss &&
      (mentions(relative) || isListed || (own !== null && pointsTo(locator, cwd, relative, realPath(byRelative))));
    const isAbsolute = worktreeOf(location) !== null && location.checkout?.top !== locator.root && mentions(registered);
    if (!isRelative && !isAbsolute) continue;
    const place = isAbsolute ? registered : byRelative;
    return {
      reason: `it would read ${name} in ${place}, while the task has it in ${worktreeOf(location) ? 'the worktree ' : ''}${dir}`,
      next: `Have the gate find it through \${repos.${name}.path}, or check the task's branches out side by side.`,
    };
  }
  return null;
}

/** Whether a unit's files hold a path, or one of its links leads into a folder. */
function pointsTo({ vars }: UnitLocator, cwd: string, relative: string, dir: string): boolean {
  const search = [
    'grep',
    '--untracked',
    '-IqE',
    '-e',
    `${escapeRegExp(relative)}([^[:alnum:]_.-]|$)`,
    '--',
    '.',
    ':!*.md',
  ];
  if (gitNow(search, { cwd, vars }) !== null) return true;
  const list = (...flags: string[]): string[] =>
    splitRecords(gitNow(['ls-files', '-z', ...flags], { cwd, vars }) ?? '');
  const tracked = list('--stage').flatMap((entry) =>
    entry.startsWith(SYMLINK) ? entry.slice(entry.indexOf('\t') + 1) : [],
  );
  // A package manager links a neighbour from an ignored folder, one or two levels down.
  const below = (folder: string): string[] =>
    isDirectory(folder) ? everyNameIn(folder).map((name) => path.join(folder, name)) : [];
  const ignored = list('--others', '--ignored', '--exclude-standard', '--directory').map((name) =>
    path.join(cwd, name),
  );
  const installed = ignored
    .flatMap(below)
    .flatMap((each) => (path.basename(each).startsWith('@') ? below(each) : each));
  return [...tracked.map((name) => path.join(cwd, name)), ...ignored, ...installed].some((file) =>
    isInside(dir, realPath(file)),
  );
}
