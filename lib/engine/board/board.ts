import type { Knowledge } from '@/lib/engine/knowledge';
import { mayHold } from '@/lib/engine/workspace/tracker-config';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { withClaimedRepos } from './claimed-repos';
import { combine } from './combine';
import { type Reading, readSource, readTicket } from './reading';
import { activeSources, type TrackerSource } from './sources';
import { isDone, type Task } from './task';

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
  readings: Reading[];
  problems: Problem[];
}

export function readBoard(knowledge: Knowledge, notes: TaskNotes, sources = knowledge.part(activeSources)): Board {
  return boardOf(
    knowledge,
    notes,
    sources.map((source) => readSource(knowledge, source)),
  );
}

export function boardOf(knowledge: Knowledge, notes: TaskNotes, listed: Reading[]): Board {
  // A linked ticket that was closed has left its tracker's list, and the file alone would show it as open.
  const locals = listed.flatMap(({ tasks }) => tasks).filter(({ tracker }) => !tracker);
  const readings = listed.map((reading) => {
    const { source, tasks } = reading;
    if (source.reader !== 'tracker') return reading;
    const unlisted = linkedIds(source, locals).filter((id) => !tasks.some((task) => task.id === id));
    return {
      ...reading,
      tasks: [...tasks, ...unlisted.flatMap((id) => readTicket(knowledge, source, id, null).tasks)],
    };
  });
  const { tasks, problems } = combine(readings);
  // To wait for a ticket is to wait for the task that stands for it.
  const ids = new Set(tasks.map(({ id }) => id));
  const standIns = new Map(
    tasks.flatMap(({ id, linked, ext_id }) => (linked && ext_id && !ids.has(ext_id) ? [[ext_id, id] as const] : [])),
  );
  const all = tasks
    .map((task) => withNotes(task, notes))
    .map((task) => ({ ...task, depends_on: unique(task.depends_on.map((id) => standIns.get(id) ?? id)) }));
  const scope = knowledge.workspace.activeScope;
  const inScope =
    scope && !scope.entry.backlog ? all.filter(({ repos }) => repos.some((repo) => scope.repos.includes(repo))) : all;
  return {
    tasks: inScope,
    all,
    readings: listed,
    problems: [...listed.flatMap(({ problem, doubt }) => problem ?? doubt ?? []), ...problems],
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
