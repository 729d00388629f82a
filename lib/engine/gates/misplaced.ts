import path from 'node:path';
import { type Sites, worktreeOf } from '@/lib/engine/checkout/sites';
import { exists, isInside, realPath } from '@/lib/system/files';
import { gitNow, splitRecords } from '@/lib/system/git';
import type { Check } from './plan-schema';
import type { Obstacle } from './readiness';

/**
 * A path such as `../schema` leads to the registered checkout, also when the task's work is in a worktree of it. A pass
 * would then be about other code than its result says.
 */
export function misplacedInput({ repo, command }: Check, sites: Sites, inputs: readonly string[]): Obstacle | null {
  const own = repo === null ? null : sites.of(repo);
  const cwd = own?.dir ?? sites.root;
  const moved = inputs
    .map((name) => sites.of(name))
    .filter((site) => worktreeOf(site) && site.checkout?.top !== own?.checkout?.top);
  for (const { name, dir, checkout, prefix } of moved) {
    const registered = path.join(checkout?.registeredTop ?? '', prefix);
    const from = own?.checkout ? path.join(own.checkout.registeredTop, own.prefix) : cwd;
    const relative = path.relative(from, registered);
    const leadsTo = path.resolve(cwd, relative);
    const text = (command ?? '').replaceAll(dir ?? '', '\0');
    if (!exists(leadsTo) || realPath(leadsTo) === dir || /\0|\bdeck path\b/.test(text)) continue;
    const pattern = `${relative.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}([^[:alnum:]_.-]|$)`;
    const search = ['grep', '--untracked', '-IqE', '-e', pattern, '--', '.', ':!*.md'];
    const isNamed = [relative, registered].some((each) => text.includes(each));
    const inRepo = { cwd, vars: sites.vars };
    const hasLink = (): boolean =>
      splitRecords(gitNow(['ls-files', '--stage', '-z'], inRepo) ?? '')
        .filter((entry) => entry.startsWith('120000'))
        .some((entry) => isInside(registered, realPath(path.join(cwd, entry.slice(entry.indexOf('\t') + 1)))));
    if (isNamed || (own && (gitNow(search, inRepo) !== null || hasLink())))
      return {
        reason: `it would read ${name} in ${leadsTo}, while the task's work is in the worktree ${dir}`,
        next: `Have the gate find it through \${repos.${name}.path}, or check the task's branch out in ${leadsTo}.`,
      };
  }
  return null;
}
