import type { Db } from '@/db/open';
import { databaseHistory } from '@/db/queries/samples';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readDeclared } from '@/lib/engine/metrics/declared';
import type { History } from '@/lib/engine/metrics/history';
import { readSharedHistory } from '@/lib/engine/metrics/shared-history';
import { currentStore, type Store } from '@/lib/engine/metrics/store';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';
import { suggestName, unknownName } from '@/lib/system/nearest';
import { listOf, unique } from '@/lib/system/words';

type Series = ReturnType<History['series']>;

/** Null when the store keeps nothing. */
export function openHistory(db: Db, knowledge: Knowledge, { name, where }: Store): History | null {
  if (where === null) return null;
  return name === 'shared' ? knowledge.part(readSharedHistory) : databaseHistory(db);
}

export async function requireHistory({ knowledge, records }: Context): Promise<History> {
  requireDescriptor(knowledge.workspace);
  const store = currentStore(knowledge);
  const history = openHistory(await records(), knowledge, store);
  if (history) return history;
  const { message, next, source } = store.refusal ?? {
    message: 'No metric history is kept: metrics_store is off.',
    next: 'Run "deck toggle set metrics_store workspace" to keep it from the next run on.',
  };
  throw new DeckError('refused', message, next, source);
}

export const byName = (a: Series[number], b: Series[number]): number =>
  a.key.localeCompare(b.key) || (a.repo ?? '').localeCompare(b.repo ?? '');

/** The recorded series of a `<gate>.<metric>`, or of a measure's id alone. Without an id, all of them. */
export function requireSeries(
  knowledge: Knowledge,
  history: History,
  id: string | undefined,
  repos: readonly string[],
): Series {
  const all = history.series().sort(byName);
  const isNamed = ({ key }: { key: string }): boolean => id === undefined || key === id || key.split('.').at(-1) === id;
  const named = all.filter(isNamed);
  if (id !== undefined && named.length === 0) {
    const declared = knowledge.part(readDeclared);
    const gate = declared.find(isNamed)?.gate;
    if (gate) throw new DeckError('not_found', `${id} has no sample yet.`, `Run the gate ${gate}: "deck gate run".`);
    throw unknownName('metric', id, unique([...all, ...declared].map(({ key }) => key)));
  }
  const sampled = unique(named.flatMap(({ repo }) => repo ?? []));
  const stray = repos.find((repo) => !sampled.includes(repo));
  if (stray !== undefined) {
    const hint = knowledge.workspace.repos.has(stray)
      ? `There are samples in ${listOf(sampled)}.`
      : suggestName(stray, sampled);
    const next = sampled.length > 0 ? hint : 'Leave the repository out.';
    throw new DeckError('not_found', `There is no sample${id ? ` of ${id}` : ''} in "${stray}".`, next);
  }
  return repos.length === 0 ? named : named.filter(({ repo }) => repo !== null && repos.includes(repo));
}
