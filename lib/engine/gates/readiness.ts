import { quote } from 'shlex';
import { missingScript } from '@/lib/engine/packs/scripts';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import type { UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { misplacedInput } from './misplaced';
import type { Check, Obstacle } from './plan-schema';

/** Tells a gate's command which run and check it is, so that `deck bundle` can be a gate. */
export const RUNNING_CHECK = 'DECK_RUNNING_CHECK';

export const workingDir = (locator: UnitLocator, { repo }: Check): string =>
  (repo === null ? null : locator.of(repo).dir) ?? locator.root;

/** What on this machine keeps a planned check from running. Asked last, because an earlier gate may build the script. */
export function obstacleTo(check: Check, locator: UnitLocator, inputs: readonly string[] = []): Obstacle | null {
  const location = check.repo === null ? null : locator.of(check.repo);
  if (location && location.dir === null)
    return { reason: `${location.name} has no path`, next: 'Give it a "path" in the descriptor.' };
  if (location?.checkout && !location.present) {
    const next = `Run "git sparse-checkout add ${quote(location.prefix)}" in ${location.checkout.top}.`;
    return { reason: `${location.name} is outside the sparse checkout`, next };
  }
  if (location && !location.present)
    return { reason: `${location.name} is not cloned here`, next: `Clone it to ${location.dir}.` };
  const cwd = workingDir(locator, check);
  const script = missingScript(check.command ?? '', cwd);
  return script
    ? { reason: `the script ${script} does not exist`, next: `Add it in ${cwd}, or correct the gate's command.` }
    : misplacedInput(check, locator, inputs);
}

export function partlyCheckedOut({ name, prefix, checkout }: UnitLocation, absent: readonly string[]): Obstacle {
  const next = `Run "git sparse-checkout ${prefix ? `add ${quote(prefix)}` : 'disable'}" in ${checkout?.top}.`;
  return { reason: `the sparse checkout of ${name} leaves out ${listOf(absent, 3)}`, next };
}

/** The allowlist: no command is built while a chosen target is not a declared one, at any level. */
export function requireDeclaredTargets(toggles: Toggles, repos: readonly string[]): void {
  if (!toggles.catalog.toggles.has('target')) return;
  for (const repo of [null, ...repos]) {
    const setting = toggles.find('target', repo);
    const problem = setting && setting.value !== ASK ? toggles.problemWith('target', setting) : null;
    if (problem) throw new DeckError('refused', problem.message, problem.next, problem.source);
  }
}
