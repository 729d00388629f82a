import pMap from 'p-map';
import * as z from 'zod';
import { diffSince } from '@/lib/engine/change/diff';
import { readUnits } from '@/lib/engine/change/fingerprints';
import { inputFilters } from '@/lib/engine/change/gate-inputs';
import { Ownership } from '@/lib/engine/change/ownership';
import { readersOf, readingRules } from '@/lib/engine/change/readers';
import { startOfReach, type UnitChange } from '@/lib/engine/graph/change-start';
import { orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { checkoutsOf, type UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { GIT_PROCESSES } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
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
    /** Changed files that no unit owns. */
    unowned: names,
    /** Units in `order` that pass nothing on: no gate reads their change, or a gate of theirs reads another's. */
    alone: names,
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
    const diffs = await pMap(checkouts, (checkout) => changesSince(knowledge, locator, checkout, base), {
      concurrency: GIT_PROCESSES,
    });
    const { graph, workspace } = knowledge;
    const changes = diffs.flatMap(({ units }) => units);
    const { changed, spreading, ...start } = startOfReach(graph, changes, knowledge.part(readingRules));
    const impact = impactOf(knowledge, spreading, why);
    const alone = start.alone.filter((unit) => !impact.order.includes(unit));
    const order = alone.length > 0 ? orderUnits(graph, [...impact.order, ...alone]).order : impact.order;
    const impacted = unique([...impact.impacted, ...alone]).filter((unit) => !changed.includes(unit));
    const scope = workspace.activeScope;
    const tops = new Set(checkouts.map(({ top }) => top));
    return {
      base,
      changed,
      unowned: diffs.flatMap(({ unowned }) => unowned),
      not_compared: locator.all().flatMap(({ name, checkout }) => (checkout && tops.has(checkout.top) ? [] : [name])),
      ...{ ...impact, alone, order, impacted },
      outside_scope: scope ? order.filter((name) => !scope.repos.includes(name)) : [],
      build_targets: order.flatMap((name) => workspace.repos.get(name)?.buildTarget ?? []),
      downstream: impacted.filter((name) => graph.isDownstream(name)),
    };
  },
});

async function changesSince(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
  base: string,
): Promise<{ units: UnitChange[]; unowned: string[] }> {
  const { units, files, unowned } = await diffSince(knowledge, locator, checkout, base);
  const ownership = new Ownership(knowledge, locator, checkout);
  const needed = knowledge.part(inputFilters).length > 0 ? ownership.units.map(({ name }) => name) : [];
  const contents = await readUnits(knowledge, locator, needed);
  const changeIn = (repo: string): UnitChange => {
    const own = files.filter((file) => ownership.changedBy(file).some(({ name }) => name === repo));
    const readers = readersOf(knowledge, ownership, locator.of(repo), own, (unit) => contents.get(unit));
    return { repo, clone: checkout.top, changed: null, readers };
  };
  return { units: units.map(changeIn), unowned };
}
