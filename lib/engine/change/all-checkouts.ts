import { statSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Checkout, findCheckout } from '@/lib/engine/workspace/find-checkout';
import { checkoutsOf, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { DeckError } from '@/lib/system/errors';
import { checkoutFailure, GIT_PROCESSES, signedIn } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { maskText, secretsIn } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import { MAIN_BRANCHES } from './base';
import { History } from './history';
import { statusOfCopy } from './outside';
import { policyFolders } from './policy-files';
import { readRefs } from './refs';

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
    const history = new History(checkout, signedIn(vars));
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

/** Digests that are much cheaper than a look. */
export interface CodeState {
  /** Differs after a commit, a fetch or a switch in any checkout. */
  commits: string;
  /** Differs after an edit, too. */
  all: string;
}

/** Null without a checkout. */
export async function codeState(knowledge: Knowledge): Promise<CodeState | null> {
  if (!new UnitLocator(knowledge.workspace).all().some(({ checkout }) => checkout)) return null;
  const { vars } = knowledge.env;
  const stateOf = async (checkout: Checkout): Promise<unknown[]> => {
    const { branches, copies } = await readRefs(new History(checkout, vars));
    const edits = copies.map(async ({ top }) =>
      (await statusOfCopy(top, vars)).map(({ file }) => [
        file,
        statSync(path.join(top, file), { throwIfNoEntry: false })?.ctimeMs,
      ]),
    );
    return [[branches, copies], await Promise.all(edits)];
  };
  const states = await pMap(
    allCheckouts(knowledge),
    (each) => stateOf(each).catch((error: unknown) => [checkoutFailure(error)]),
    { concurrency: GIT_PROCESSES },
  );
  return { commits: digest(JSON.stringify(states.map(([refs]) => refs))), all: digest(JSON.stringify(states)) };
}
