import type { Knowledge } from '@/lib/engine/knowledge';
import { mayHold } from '@/lib/engine/workspace/tracker-config';
import { formatSource } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { readSource, readTicket, type SourceResult } from './read-source';
import { activeSources, type TrackerSource } from './sources';
import { isDone, type Task, withClaimedRepos } from './task';

/** What deck keeps about tasks, because a tracker cannot. */
export interface TaskNotes {
  reposOf(task: string): string[] | undefined;
  acceptedOf(task: string): string[];
  waitsOf(task: string): string[];
}

export const NO_NOTES: TaskNotes = { reposOf: () => undefined, acceptedOf: () => [], waitsOf: () => [] };

export interface Board {
  /** Under a scope with no board of its own, those that name one of its repositories. */
  tasks: Task[];
  /** Whatever the scope: a task outside it still collides. */
  all: Task[];
  sourceResults: SourceResult[];
  problems: Problem[];
}

export function readBoard(knowledge: Knowledge, notes: TaskNotes, sources = knowledge.part(activeSources)): Board {
  const results = sources.map((source) => readSource(knowledge, source));
  return boardOf(knowledge, notes, results);
}

export function boardOf(knowledge: Knowledge, notes: TaskNotes, listed: SourceResult[]): Board {
  // A linked ticket that was closed has left its tracker's list, and the file alone would show it as open.
  const locals = listed.flatMap(({ tasks }) => tasks).filter(({ tracker }) => !tracker);
  const results = listed.map((result) => {
    const { source, tasks } = result;
    if (source.reader !== 'tracker') return result;
    const unlisted = linkedIds(source, locals).filter((id) => !tasks.some((task) => task.id === id));
    return {
      ...result,
      tasks: [...tasks, ...unlisted.flatMap((id) => readTicket(knowledge, source, id, null).tasks)],
    };
  });
  const { tasks, problems } = mergeSources(results);
  // To wait for a ticket is to wait for the task that stands for it.
  const ids = new Set(tasks.map(({ id }) => id));
  const linkedTasks = new Map(
    tasks.flatMap(({ id, linked, ext_id }) => (linked && ext_id && !ids.has(ext_id) ? [[ext_id, id] as const] : [])),
  );
  const all = tasks
    .map((task) => withNotes(task, notes))
    .map((task) => ({ ...task, depends_on: unique(task.depends_on.map((id) => linkedTasks.get(id) ?? id)) }));
  const scope = knowledge.workspace.activeScope;
  const inScope =
    scope && !scope.entry.backlog ? all.filter(({ repos }) => repos.some((repo) => scope.repos.includes(repo))) : all;
  return {
    tasks: inScope,
    all,
    sourceResults: listed,
    problems: [...listed.flatMap(({ problem, warning }) => problem ?? warning ?? []), ...problems],
  };
}

export function withNotes(task: Task, notes: TaskNotes): Task {
  // A claim writes into a file, so a file's list is whole.
  const isInFile = task.at !== null && task.repos.length > 0 && !task.linked;
  const claimed = isInFile ? undefined : notes.reposOf(task.id);
  // Anybody can type into a file, so its list only tells what a task was closed with.
  const accepted = unique([...(isDone(task) ? task.accepted : []), ...notes.acceptedOf(task.id)]).filter((criterion) =>
    task.acceptance.includes(criterion),
  );
  return {
    ...(claimed ? withClaimedRepos(task, claimed) : task),
    accepted,
    depends_on: unique([...task.depends_on, ...notes.waitsOf(task.id)]),
  };
}

/** The ids of a tracker's tickets that local tasks stand for. */
export function linkedIds({ config }: TrackerSource, locals: readonly Task[]): string[] {
  const ids = locals.flatMap(({ ext_provider, ext_id }) =>
    ext_provider?.toLowerCase() === config.type && ext_id ? [ext_id, `#${ext_id}`] : [],
  );
  return unique(ids.filter((id) => mayHold(config, id)));
}

/** `31` in a file means the ticket `#31`. */
export const ticketIdentityOf = ({ ext_provider, ext_id }: Pick<Task, 'ext_provider' | 'ext_id'>): string | null =>
  ext_provider && ext_id ? `${ext_provider.toLowerCase()} ${ext_id.replace(/^#/, '')}` : null;

/** One list from all sources, in their order. A local task and its ticket become one; of two equal ids the first stays. */
export function mergeSources(results: readonly SourceResult[]): { tasks: Task[]; problems: Problem[] } {
  const labels = new Map(results.map(({ source }) => [source.key, source.label]));
  const placeOf = (task: Task): string => (task.at ? formatSource(task.at) : (labels.get(task.source) ?? ''));
  const all = results.flatMap(({ tasks }) => tasks);
  const tickets = firstByIdentity(all.filter(({ tracker }) => tracker));
  const locals = firstByIdentity(all.filter(({ tracker }) => !tracker));
  const tasks = new Map<string, Task>();
  const problems: Problem[] = [];
  for (const task of all) {
    const identity = ticketIdentityOf(task) ?? '';
    const [ticket, local] = [tickets.get(identity), locals.get(identity)];
    if (local && ticket === task) continue;
    const twin = tasks.get(task.id) ?? (!task.tracker && local !== task ? local : undefined);
    if (twin) {
      const sameness = twin.id === task.id ? `the id ${task.id}` : `the ticket ${task.ext_id}`;
      const message = `Two tasks have ${sameness}. The one in ${placeOf(twin)} counts, and the one in ${placeOf(task)} is left out.`;
      problems.push({ message, next: 'Change or remove one of them.', source: task.at ?? undefined });
    } else {
      tasks.set(task.id, ticket && local === task ? mergeLinked(task, ticket) : task);
    }
  }
  return { tasks: [...tasks.values()], problems };
}

function firstByIdentity(tasks: readonly Task[]): Map<string, Task> {
  const first = new Map<string, Task>();
  for (const task of tasks) {
    const identity = ticketIdentityOf(task);
    if (identity && !first.has(identity)) first.set(identity, task);
  }
  return first;
}

/** The tracker has the say on the task's state, and the file on the rest. */
function mergeLinked(local: Task, ticket: Task): Task {
  const { status, holder, kind, tracker, ext_id, stale, cached_at } = ticket;
  return {
    ...local,
    status,
    holder,
    kind,
    tracker,
    ext_id,
    linked: true,
    ...(stale ? { stale, cached_at } : {}),
    title: ticket.title || local.title,
    assignee: ticket.assignee ?? local.assignee,
    url: ticket.url ?? local.url,
    labels: unique([...local.labels, ...ticket.labels]),
    exclusive: local.exclusive || ticket.exclusive,
    ...(local.repos.length === 0 && { repos: ticket.repos, repos_guessed: ticket.repos_guessed }),
    acceptance: local.acceptance.length > 0 ? local.acceptance : ticket.acceptance,
    depends_on: unique([...local.depends_on, ...ticket.depends_on]),
    notes: local.notes ?? ticket.notes,
  };
}
