import path from 'node:path';
import { type Site, type Sites, worktreeOf } from '@/lib/engine/checkout/sites';
import { exists, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { gitNow, splitRecords } from '@/lib/system/git';
import { collectProblem } from '@/lib/system/problems';
import type { Check } from './plan-schema';
import type { Obstacle } from './readiness';
import { withMentioned } from './script-digests';
import { wordsOf } from './scripts';

const registeredDir = ({ checkout, prefix, dir }: Site): string =>
  checkout ? path.join(checkout.registeredTop, prefix) : (dir ?? '');

const literal = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/**
 * A path such as `../schema` leads to the registered checkout, also when the task's work is in a worktree of it. A pass
 * would then be about other code than its result says.
 */
export function misplacedInput({ repo, command }: Check, sites: Sites, inputs: readonly string[]): Obstacle | null {
  const moved = inputs.map((name) => sites.of(name)).filter(worktreeOf);
  if (moved.length === 0) return null;
  const own = repo === null ? null : sites.of(repo);
  const cwd = own?.dir ?? sites.root;
  const scripts = wordsOf(command ?? '')
    .map((word) => path.resolve(cwd, word))
    .filter(isFile)
    .flatMap(withMentioned);
  const text = [command, ...scripts.map((file) => collectProblem([], () => readText(file)))].join('\n');

  for (const site of moved) {
    const { name, dir } = site;
    const registered = registeredDir(site);
    const relative = path.relative(own ? registeredDir(own) : cwd, registered);
    const rest = text.replaceAll(dir ?? '', '');
    const mentions = (given: string): boolean => new RegExp(`(?<![\\w.-])${literal(given)}(?![\\w.-])`).test(rest);
    const byRelative = path.resolve(cwd, relative);
    const isTold = rest !== text || /\bdeck path\b/.test(text);
    const canMiss = relative !== '' && !isTold && exists(byRelative) && realPath(byRelative) !== dir;
    const isRelative = canMiss && (mentions(relative) || (own !== null && pointsTo(sites, cwd, relative, registered)));
    const isAbsolute = site.checkout?.top !== sites.root && mentions(registered);
    if (!isRelative && !isAbsolute) continue;
    const place = isAbsolute ? registered : byRelative;
    return {
      reason: `it would read ${name} in ${place}, while the task's work is in the worktree ${dir}`,
      next: `Have the gate find it through \${repos.${name}.path}, or check the task's branch out in ${place}.`,
    };
  }
  return null;
}

/** Whether a unit's files hold a path, or one of its links leads into a folder. */
function pointsTo({ vars }: Sites, cwd: string, relative: string, dir: string): boolean {
  const search = ['grep', '--untracked', '-IqE', '-e', `${literal(relative)}([^[:alnum:]_.-]|$)`, '--', '.', ':!*.md'];
  if (gitNow(search, { cwd, vars }) !== null) return true;
  return splitRecords(gitNow(['ls-files', '--stage', '-z'], { cwd, vars }) ?? '')
    .filter((entry) => entry.startsWith('120000'))
    .some((entry) => isInside(dir, realPath(path.join(cwd, entry.slice(entry.indexOf('\t') + 1)))));
}
