import * as z from 'zod';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Knowledge } from '@/lib/engine/knowledge';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { readText } from '@/lib/system/files';
import { type Problem, problemOf, problemSchema } from '@/lib/system/problems';
import { cachedYaml } from '@/lib/system/yaml-read';
import { parseChecklist } from './markdown';
import { type CachedResponse, SourceCache } from './source-cache';
import type { BoardSource, CommandSource, FileSource, TrackerSource } from './sources';
import type { Task } from './task';
import { parseTasks, refuseCommentedIds } from './tasks-file';
import { taskFromTicket } from './ticket';

export const sourceStatusSchema = z.object({
  key: z.string(),
  type: z.string(),
  label: z.string(),
  writable: z.boolean(),
  /** `cached`: the last try failed, and an earlier answer is shown. `unread`: it has not answered yet. */
  state: z.enum(['read', 'partial', 'cached', 'unread', 'unreadable']),
  /** When a tracker or a command gave the answer. */
  read_at: z.string().nullable(),
  /** Null when unknown. */
  count: z.number().nullable(),
  problem: problemSchema.nullable(),
});
type SourceStatus = z.infer<typeof sourceStatusSchema>;

/** What one source says. */
export interface SourceResult extends Pick<SourceStatus, 'state' | 'read_at' | 'problem'> {
  source: BoardSource;
  tasks: Task[];
  /** Why a file that was read whole may not say what was meant. It is shown on the board, and on no task. */
  warning?: Problem | null;
}

export const isWritable = (source: BoardSource): boolean =>
  source.reader === 'tracker' || ('writable' in source && source.writable);
export const isUnknown = ({ state }: Pick<SourceResult, 'state'>): boolean =>
  state === 'unread' || state === 'unreadable';

export function sourceStatusOf(result: SourceResult): SourceStatus {
  const { source, state, read_at, problem, tasks } = result;
  const { key, type, label } = source;
  return {
    key,
    type,
    label,
    writable: isWritable(source),
    state,
    read_at,
    count: isUnknown(result) ? null : tasks.length,
    problem,
  };
}

/** From files alone: a tracker's or a command's part is its last answer. */
export function readSource(knowledge: Knowledge, source: BoardSource): SourceResult {
  if (source.reader === 'broken') return unreadable(source, source.problem);
  if ('file' in source) return readFileSource(knowledge, source);
  if (source.reader === 'command') return fromResponse(knowledge, source, cacheOf(knowledge, source).read());
  const cache = cacheOf(knowledge, source);
  const list = cache.read();
  if (!list?.read_at) return fromResponse(knowledge, source, list);
  // What deck has written or looked up since is newer than the list.
  const since = list.read_at;
  const newer = cache
    .singleTickets()
    .flatMap(({ read_at, tickets }) => (read_at !== null && read_at > since ? tickets : []));
  const listed = new Set(list.tickets.map(({ id }) => id));
  const tickets = [...list.tickets, ...newer.filter(({ id, done }) => listed.has(id) || !done)];
  return fromResponse(knowledge, source, {
    ...list,
    tickets: [...new Map(tickets.map((ticket) => [ticket.id, ticket])).values()],
  });
}

/** What a tracker last said about one ticket, in its list or when asked for it. */
export function readTicket(
  knowledge: Knowledge,
  source: TrackerSource,
  id: string,
  list: CachedResponse | null,
): SourceResult {
  const single = cacheOf(knowledge, source).read(id);
  const ticket = list?.tickets.find((each) => each.id === id);
  const listed = list && ticket ? { ...list, tickets: [ticket], partial: false } : null;
  const responses = [single, listed].filter((response) => response !== null);
  const [newest] = responses.toSorted((a, b) => (b.read_at ?? 0) - (a.read_at ?? 0));
  const [lastTry] = responses.toSorted((a, b) => b.tried_at - a.tried_at);
  return fromResponse(knowledge, source, newest ? { ...newest, failure: lastTry?.failure ?? null } : null);
}

export const cacheOf = ({ location }: Knowledge, { key }: BoardSource): SourceCache =>
  new SourceCache(location.stateDir, key);

const repoNames = ({ graph }: Knowledge): Set<string> => new Set(graph.names);
const unreadable = (source: BoardSource, problem: Problem): SourceResult => ({
  source,
  tasks: [],
  state: 'unreadable',
  read_at: null,
  problem,
});

function readFileSource(knowledge: Knowledge, source: FileSource): SourceResult {
  const { graph } = knowledge;
  try {
    const text = requireText(source);
    const { result, warnings } = cached(`board ${source.key}`, [JSON.stringify(source), text, graph], () => {
      const warnings: Problem[] = [];
      return { result: parseBoard(source, text, graph, warnings), warnings };
    });
    knowledge.warnings.push(...warnings);
    return result;
  } catch (error) {
    return unreadable(source, problemOf(error));
  }
}

function requireText({ file, writable }: FileSource): string {
  const text = readText(file);
  if (text !== null) return text;
  const next = writable ? 'Correct "file", or start the board with "deck board new".' : 'Create it, or correct "file".';
  throw new DeckError('not_found', 'This board file does not exist.', next, { file });
}

function parseBoard(source: FileSource, text: string, graph: Graph, warnings: Problem[]): SourceResult {
  const { file, key } = source;
  const read = { source, state: 'read' as const, read_at: null, problem: null };
  try {
    if (source.reader === 'checklist') return { ...read, ...parseChecklist(text, file, key, new Set(graph.names)) };
    refuseCommentedIds(file, text);
    const tasks = parseTasks(cachedYaml(file, text), key, warnings);
    // A board that deck writes to starts empty.
    const empty = { message: 'This board file holds no task.', next: 'List them under "tasks:".', source: { file } };
    return { ...read, tasks, warning: tasks.length === 0 && !source.writable ? empty : null };
  } catch (error) {
    return unreadable(source, problemOf(error));
  }
}

function fromResponse(
  knowledge: Knowledge,
  source: TrackerSource | CommandSource,
  response: CachedResponse | null,
): SourceResult {
  if (!response?.read_at) {
    if (response?.failure)
      return unreadable(source, {
        ...response.failure,
        message: `${source.label} cannot be read. ${response.failure.message}`,
      });
    return {
      ...unreadable(source, { message: `${source.label} has not answered yet.`, next: 'Run "deck board list".' }),
      state: 'unread',
    };
  }
  const read_at = new Date(response.read_at * 1000).toISOString();
  const tasks =
    source.reader === 'command'
      ? response.tasks
      : response.tickets.map((ticket) => taskFromTicket(ticket, source, knowledge.part(repoNames)));
  const cut = response.partial ? ` Only its first ${tasks.length} items are listed.` : '';
  if (response.failure) {
    const message = `${source.label} cannot be read, so its tasks are as of ${read_at} (${ageOf(response.read_at)} ago).${cut} ${response.failure.message}`;
    return {
      source,
      tasks: tasks.map((task) => ({ ...task, stale: true, cached_at: read_at })),
      state: 'cached',
      read_at,
      problem: { ...response.failure, message },
    };
  }
  if (!response.partial) return { source, tasks, state: 'read', read_at, problem: null };
  const problem = {
    message: `The board is partial: ${source.label} has more.${cut}`,
    next: 'Narrow its filter, or raise its "limit".',
    source: source.at,
  };
  return { source, tasks, state: 'partial', read_at, problem };
}

function ageOf(seconds: number): string {
  const minutes = Math.max(0, Math.round((Date.now() / 1000 - seconds) / 60));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}
