import pMap from 'p-map';
import type { Db } from '@/db/open';
import { freezeStateOf, freezeStates } from '@/db/queries/frozen';
import { findPulls, followedTasks } from '@/db/queries/pulls';
import { TaskFinder } from '@/lib/engine/board/finder';
import { footprintOf } from '@/lib/engine/bundles/facts';
import type { TaskRecords } from '@/lib/engine/bundles/records';
import { githubSources } from '@/lib/engine/change/hosts';
import { NO_SESSION } from '@/lib/engine/change/naming';
import { isOpen, type PullLookup, pullsIn } from '@/lib/engine/change/pull';
import type { Report } from '@/lib/engine/change/report';
import { longerIds, namesTask } from '@/lib/engine/change/task-ids';
import type { Knowledge } from '@/lib/engine/knowledge';
import { Places } from '@/lib/engine/pulls/remotes';
import { THIS_MACHINE } from '@/lib/operations/bundles/refresh';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { type Freshness, isRecent, waitBriefly } from '@/lib/operations/shared/freshness';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';
import { connections } from '@/lib/services/github/connections';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import { recordPulls } from './record';
import { searchPlace } from './search';

const DAY_MS = 86_400_000;
const AT_ONCE = 4;

/** Asks GitHub from the start, and follows the task from now on. */
export async function lookUpPulls(context: Context, task: string): Promise<void> {
  await lookUp(context, await context.records(), [task], true);
}

/** Brings a followed task up to date. Returns false while the answer is still on its way. */
export async function refreshPulls(context: Context, task: string, freshness: Freshness): Promise<boolean> {
  const db = await context.records();
  const lookup = findPulls(db, task)?.lookup;
  if (!lookup || (freezeStateOf(db, task) === 'done' && !pullsIn(lookup).some(isOpen))) return true;
  if (
    freshness === 'recent' &&
    isRecent(Date.parse(lookup.tried_at)) &&
    !hasMoved(context.knowledge, recordsOfTask(db, context.knowledge, task))
  )
    return true;
  return ask(context, db, [task], freshness);
}

/** Whether a followed task has reached other repositories or branches than those that were asked about. */
export function hasMoved(knowledge: Knowledge, records: TaskRecords): boolean {
  return records.pulls !== undefined && records.pulls.basis !== questionOf(knowledge, records).basis;
}

/** Brings the followed tasks up to date for a list, which it never holds up for long. The longest unasked go first. */
export async function refreshFollowed(context: Context): Promise<void> {
  const db = await context.records();
  const isWatched = (task: string, lookup: PullLookup): boolean => {
    const [pulls, frozen] = [pullsIn(lookup), freezeStateOf(db, task)];
    if (frozen === null || pulls.some(isOpen)) return true;
    const since = Date.now() - LIMITS.mergedWatchDays * DAY_MS;
    return frozen === 'merged' && pulls.some(({ merged_at }) => Date.parse(merged_at ?? '') > since);
  };
  const due = followedTasks(db)
    .filter(({ task, lookup }) => !isRecent(Date.parse(lookup.tried_at)) && isWatched(task, lookup))
    .sort((a, b) => a.lookup.tried_at.localeCompare(b.lookup.tried_at))
    .slice(0, LIMITS.tasksPerPullRefresh)
    .map(({ task }) => task);
  if (due.length > 0) await ask(context, db, due, 'recent');
}

function ask(context: Context, db: Db, tasks: string[], freshness: Freshness): Promise<boolean> {
  const work = (): Promise<void> => lookUp(context, db, tasks, false);
  if (freshness === 'live') return work().then(() => true);
  return waitBriefly([context.knowledge.location.stateDir, 'pulls', ...tasks].join(' '), work);
}

function questionOf(
  knowledge: Knowledge,
  records: TaskRecords,
): { reached: string[]; worked: Report[]; basis: string } {
  const { reached, touched } = footprintOf(knowledge, records).reach;
  const worked = touched.flatMap((unit) => records.reports.get(unit) ?? []);
  return {
    reached,
    worked,
    basis: digest(JSON.stringify([reached, worked.map(({ repo, branch }) => [repo, branch])])),
  };
}

async function lookUp(context: Context, db: Db, tasks: readonly string[], anew: boolean): Promise<void> {
  const finder = new TaskFinder(context.knowledge);
  const ids = unique([...finder.knownIds(), ...freezeStates(db).keys()]);
  const search = searcher(context, anew);
  const one = (task: string): Promise<void> =>
    search(recordsOfTask(db, context.knowledge, task, finder), longerIds(task, ids));
  await pMap(tasks, one, { concurrency: AT_ONCE });
}

/** Looks tasks up and records what it finds. They share GitHub's pages, and so one time. */
export function searcher(context: Context, anew: boolean): (records: TaskRecords, longer: string[]) => Promise<void> {
  const { knowledge } = context;
  const [places, connect] = [new Places(knowledge), connections(knowledge)];
  const boards = githubSources(knowledge).map(({ repo }) => repo);
  const tried_at = new Date().toISOString();
  return async (records, longer) => {
    const { task, pulls: last } = records;
    const { reached, worked, basis } = questionOf(knowledge, records);
    const isNamed = task === NO_SESSION ? (): boolean => false : namesTask(task, longer, boards);
    const [search, known] = [{ isNamed, worked, anew: anew || last?.basis !== basis }, last?.homes ?? []];
    // A checkout that is back on its main branch can drop out of the reach, and its pull requests must not go with it.
    const held = known.flatMap(({ units, pulls }) => (pulls.length > 0 ? units : []));
    const units = unique([...reached, ...held]).filter((unit) => knowledge.graph.has(unit));
    const homes = await pMap(await places.of(units, known), (place) => searchPlace(connect, place, search, known), {
      concurrency: AT_ONCE,
    });
    await call(recordPulls, { ...context, actor: THIS_MACHINE }, { task, lookup: { tried_at, basis, homes } });
  };
}
