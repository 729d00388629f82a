import pMap from 'p-map';
import { emitEvent } from '@/db/queries/activity';
import { tasksFrozenAs } from '@/db/queries/bundles';
import { linkedIds } from '@/lib/engine/board/board';
import { TaskFinder } from '@/lib/engine/board/finder';
import { cacheOf, readSource } from '@/lib/engine/board/read-source';
import type { Fetched } from '@/lib/engine/board/source-cache';
import { activeSources, allSources, type CommandSource, type TrackerSource } from '@/lib/engine/board/sources';
import { isDone } from '@/lib/engine/board/task';
import { parsePrintedTasks } from '@/lib/engine/board/tasks-file';
import type { Knowledge } from '@/lib/engine/knowledge';
import { mayHold } from '@/lib/engine/workspace/tracker-config';
import type { Context } from '@/lib/operations/context';
import { runBoardCommand } from '@/lib/services/board-command';
import { openTracker } from '@/lib/services/trackers/tracker';
import type { Problem } from '@/lib/system/problems';
import { problemOf } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { type Freshness, isRecent, waitBriefly } from './freshness';

type RemoteSource = TrackerSource | CommandSource;

const UNLISTED_PER_READ = 50;

/** Brings the cache of each tracker and command up to date. Returns the keys of those that are still being read. */
export async function fetchBoard(context: Context, freshness: Freshness): Promise<string[]> {
  const remote = context.knowledge
    .part(activeSources)
    .filter((source) => source.reader === 'tracker' || source.reader === 'command');
  const finished = await Promise.all(
    remote.map((source) => fetchIfStale(context, freshness, source, undefined, () => fetchList(context, source))),
  );
  return remote.filter((_, index) => !finished[index]).map(({ key }) => key);
}

/** Brings up to date all that has a say about one task. It asks a tracker by id, so its filter hides nothing. */
export async function fetchTask(context: Context, id: string, freshness: Freshness = 'live'): Promise<void> {
  const commands = context.knowledge.part(allSources).filter((source) => source.reader === 'command');
  await Promise.all(
    commands.map((source) => fetchIfStale(context, freshness, source, undefined, () => fetchList(context, source))),
  );
  const tickets = new TaskFinder(context.knowledge).ticketsOf(id);
  await Promise.all(
    tickets.map((ticket) =>
      fetchIfStale(context, freshness, ticket.source, ticket.id, () => fetchTicket(context, ticket.source, ticket.id)),
    ),
  );
}

/** Whether the answer is in. A read that outlasts a page's patience goes on, and open pages hear when it ends. */
async function fetchIfStale(
  context: Context,
  freshness: Freshness,
  source: RemoteSource,
  id: string | undefined,
  fetch: () => Promise<void>,
): Promise<boolean> {
  if (freshness === 'live') return fetch().then(() => true);
  if (isRecent(1000 * (cacheOf(context.knowledge, source).read(id)?.tried_at ?? 0))) return true;
  const announce = async (): Promise<void> =>
    emitEvent(await context.records(), { kind: 'board.read', subject: source.label, task: null });
  return waitBriefly([context.knowledge.location.stateDir, source.key, id].join(' '), fetch, announce);
}

/** Keeps the answer, or why there is none. Returns whether there is one. */
async function cacheResponse(
  { knowledge }: Context,
  source: RemoteSource,
  id: string | undefined,
  read: () => Promise<Fetched>,
): Promise<boolean> {
  const [cache, started] = [cacheOf(knowledge, source), Date.now()];
  let fetched: Fetched;
  try {
    fetched = await read();
  } catch (error) {
    await cache.storeFailure(problemOf(error), id);
    return false;
  }
  await cache.store(fetched, started, id);
  return true;
}

async function readList({ env, location }: Knowledge, source: RemoteSource): Promise<Fetched> {
  if (source.reader === 'tracker') return (await openTracker(source.config, env)).list();
  return { tasks: parsePrintedTasks(await runBoardCommand(source.command, location.root, env.vars), source.key) };
}

/** Why a source cannot be read whole, or null. It keeps nothing. */
export function checkSource(knowledge: Knowledge, source: RemoteSource): Promise<Problem | null> {
  const cut = {
    message: `${source.label} has more items than deck reads.`,
    next: 'Narrow its filter, or raise its "limit".',
  };
  return readList(knowledge, source).then(({ partial }) => (partial ? cut : null), problemOf);
}

async function fetchList(context: Context, source: RemoteSource): Promise<void> {
  const isRead = await cacheResponse(context, source, undefined, () => readList(context.knowledge, source));
  if (!isRead || source.reader !== 'tracker') return;
  await pMap(await unlistedTicketIds(context, source), (id) => fetchTicket(context, source, id), { concurrency: 4 });
}

async function fetchTicket(context: Context, source: TrackerSource, id: string): Promise<void> {
  await cacheResponse(context, source, id, async () => {
    const ticket = await (await openTracker(source.config, context.env)).get(id);
    return { tickets: ticket ? [ticket] : [] };
  });
}

/** Tickets that matter and that the list left out, most likely because they were closed: in flight here, linked, or waited for. */
async function unlistedTicketIds(context: Context, source: TrackerSource): Promise<string[]> {
  const { knowledge } = context;
  const cache = cacheOf(knowledge, source);
  const tasks = knowledge
    .part(activeSources)
    .flatMap((each) => readSource(knowledge, each).tasks)
    .filter((task) => !isDone(task));
  const inFlight = tasksFrozenAs(await context.records(), null);
  const locals = tasks.filter(({ tracker }) => !tracker);
  const wanted = [...inFlight, ...linkedIds(source, locals), ...tasks.flatMap(({ depends_on }) => depends_on)];
  const listed = new Set(cache.read()?.tickets.map(({ id }) => id));
  const unlisted = unique(wanted)
    .filter((id) => mayHold(source.config, id) && !listed.has(id))
    .map((id) => ({ id, last: cache.read(id) }));
  // A closed ticket that is reopened comes back in the list. The rest take turns, the longest unasked first.
  return unlisted
    .filter(({ last }) => !last?.tickets[0]?.done)
    .sort((a, b) => (a.last?.tried_at ?? 0) - (b.last?.tried_at ?? 0))
    .slice(0, UNLISTED_PER_READ)
    .map(({ id }) => id);
}
