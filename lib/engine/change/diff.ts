import type { Knowledge } from '@/lib/engine/knowledge';
import type { UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { DeckError } from '@/lib/system/errors';
import { git, splitRecords } from '@/lib/system/git';
import { History } from './history';
import { Ownership } from './ownership';

export interface Diff {
  units: string[];
  /** Changed files that no unit owns. Each reaches every unit of its checkout. */
  unowned: string[];
}

/** The units of one checkout that differ from where it left `base`. Uncommitted and new files count. */
export async function diffSince(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
  base: string,
): Promise<Diff> {
  const { vars } = knowledge.env;
  const ask = (...args: string[]): Promise<string> => git(args, { cwd: checkout.top, vars, answers: [1] });
  const history = new History(checkout, vars);
  const fetchMore = history.shallow ? 'Fetch its history with "git fetch --unshallow".' : null;
  const tip = base.startsWith('-') ? null : await history.resolve(`${base}^{commit}`);
  if (!tip) {
    const next = fetchMore ?? 'Fetch it, or name another base, such as origin/main.';
    throw new DeckError('not_found', `${checkout.top} has no commit "${base}".`, next);
  }
  const fork = (await ask('merge-base', tip, 'HEAD')).trim();
  if (!fork) {
    const next = fetchMore ?? 'Name a base that this branch started from.';
    throw new DeckError('not_found', `${checkout.top} has no history in common with "${base}".`, next);
  }
  const ownership = new Ownership(knowledge, locator, checkout);
  const [tracked = [], untracked = []] = (
    await Promise.all([
      ask('diff', '--name-only', '--no-renames', '--no-relative', '--ignore-submodules=none', '-z', fork, '--'),
      ask('ls-files', '--others', '--exclude-standard', '-z'),
    ])
  ).map(splitRecords);
  const files = [...tracked, ...untracked.filter((file) => !ownership.isOutput(file))]
    .map((file) => file.replace(/\/$/, ''))
    .filter((file) => ownership.isContent(file) && !ownership.isOtherUnit(file));
  const unowned = files.filter((file) => ownership.ownersOf(file).length === 0);
  const owners = new Set(unowned.length > 0 ? ownership.units : files.flatMap((file) => ownership.ownersOf(file)));
  return { units: ownership.units.filter((location) => owners.has(location)).map(({ name }) => name), unowned };
}
