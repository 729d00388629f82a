import { statSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Checkout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { checkoutFailure, GIT_PROCESSES } from '@/lib/system/git';
import { digest } from '@/lib/system/names';
import { allCheckouts, statusOfCopy } from './all-checkouts';
import { digestsOfScripts, readUnits } from './fingerprints';
import { History } from './history';
import { readRefs } from './refs';

/** Digests that are much cheaper than reports. */
interface CodeState {
  /** Differs after a commit, a fetch or a switch in any checkout. */
  commits: string;
  /** Differs after an edit too, also one outside git. */
  all: string;
}

/** What the stored reports are about, and git cannot tell a change of. */
export interface OutsideGit {
  units: readonly string[];
  /** By path from the root. */
  scripts: readonly string[];
}

/** Null where no unit is at hand. */
export async function readCodeState(knowledge: Knowledge, outside: OutsideGit): Promise<CodeState | null> {
  const locator = new UnitLocator(knowledge.workspace);
  if (!locator.all().some(({ checkout, present }) => checkout || present)) return null;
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
  const units = await readUnits(
    knowledge,
    locator,
    outside.units.filter((name) => knowledge.graph.has(name)),
  );
  const others = [
    [...units.values()].map(({ fingerprint }) => fingerprint),
    digestsOfScripts(locator, outside.scripts),
  ];
  return {
    commits: digest(JSON.stringify(states.map(([refs]) => refs))),
    all: digest(JSON.stringify([states, others])),
  };
}
