import pMap from 'p-map';
import * as z from 'zod';
import { diffSince } from '@/lib/engine/change/diff';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { checkoutsOf, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { GIT_PROCESSES } from '@/lib/system/git';
import { impactOf, reachSchema } from './impact';

const names = z.array(z.string());

export const impactOfDiff = defineOperation({
  name: 'graph.changed',
  summary: 'The units that differ from a git revision, and what they reach',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ base: z.string().trim().min(1, 'name a commit or a branch'), why: z.string().optional() }),
  output: reachSchema.extend({
    base: z.string(),
    changed: names,
    unowned: names,
    /** Units that were not compared: of another checkout than the one at hand, uncloned, or outside git. */
    not_compared: names,
  }),
  async run({ knowledge, env }, { base, why }) {
    requireDescriptor(knowledge.workspace);
    const locator = new UnitLocator(knowledge.workspace);
    const all = checkoutsOf(locator.all());
    // A commit id means something in one repository only.
    const here = all.filter(({ top }) => top === findCheckout(env.cwd)?.top);
    const checkouts = here.length > 0 ? here : all;
    if (checkouts.length === 0) {
      const message = 'No repository has a git checkout here, so what changed is unknown.';
      throw new DeckError('not_found', message, 'Clone them; "deck repos" shows where.');
    }
    const diffs = await pMap(checkouts, (checkout) => diffSince(knowledge, locator, checkout, base), {
      concurrency: GIT_PROCESSES,
    });
    const changed = diffs.flatMap(({ units }) => units);
    const tops = new Set(checkouts.map(({ top }) => top));
    return {
      base,
      changed,
      unowned: diffs.flatMap(({ unowned }) => unowned),
      not_compared: locator.all().flatMap(({ name, checkout }) => (checkout && tops.has(checkout.top) ? [] : [name])),
      ...impactOf(knowledge, changed, why),
    };
  },
});
