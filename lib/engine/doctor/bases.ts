import pMap from 'p-map';
import { History } from '@/lib/engine/change/history';
import { declaredBase } from '@/lib/engine/change/hosts';
import { branchNamed, declaredBaseOf, findTeamBase, readRefs } from '@/lib/engine/change/refs';
import type { Knowledge } from '@/lib/engine/knowledge';
import { checkoutsOf, type UnitCheckout, type UnitLocation } from '@/lib/engine/workspace/unit-locator';
import { GIT_PROCESSES } from '@/lib/system/git';
import { listOf } from '@/lib/system/words';
import type { Fault } from './area';

/** The checkouts in which deck cannot tell what a change merges into, so that every task there would be blocked. */
export async function baseFaults(knowledge: Knowledge, locations: readonly UnitLocation[]): Promise<Fault[]> {
  const ofCheckout = (checkout: UnitCheckout): Promise<Fault[]> =>
    faultsOf(
      knowledge,
      checkout,
      locations.filter((location) => location.checkout?.top === checkout.top).map(({ name }) => name),
    );
  return (await pMap(checkoutsOf(locations), ofCheckout, { concurrency: GIT_PROCESSES })).flat();
}

async function faultsOf(knowledge: Knowledge, checkout: UnitCheckout, units: string[]): Promise<Fault[]> {
  const { workspace, env } = knowledge;
  const history = new History(checkout, env.vars);
  const refs = await readRefs(history);
  // Before the first commit there is no branch to name.
  if (refs.branches.length === 0) return [];
  const [remote] = refs.remotes;
  const fetch = remote && `"git remote set-branches ${remote} '*' && git fetch ${remote}" in ${checkout.top}`;
  const declared = declaredBaseOf(workspace, units);
  if (declared.base) {
    return units.flatMap((unit) => {
      const base = workspace.declared.repos[unit]?.base;
      if (!base || branchNamed(refs, base)) return [];
      return {
        message: `The base of ${unit} is ${base}, and its checkout has no such branch.`,
        next: `Correct its "base"${fetch ? `, or run ${fetch}` : ''}.`,
        source: workspace.descriptor.sourceOf(['repos', unit, 'base']),
      };
    });
  }
  const repository = units.map((unit) => workspace.repos.get(unit)?.remoteId).find(Boolean) ?? '';
  if (findTeamBase(refs, declared, declaredBase(knowledge, repository))) return [];
  const { revision } = declared;
  if (revision && !revision.startsWith('-') && (await history.resolve(`${revision}^{commit}`))) return [];
  const ask = fetch ? `, or run ${fetch}, and then "git remote set-head ${remote} --auto"` : '';
  return [
    {
      message: `No branch is known to be the base of ${listOf(units)}, so what a task changes there cannot be told.`,
      next: `Give it a "base" in the descriptor${ask}.`,
      source: workspace.descriptor.sourceOf(['repos', units[0] ?? '']),
    },
  ];
}
