import { formatSource } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { Reading } from './reading';
import type { Task } from './task';

/** `31` in a file means the ticket `#31`. */
export const identityOf = ({ ext_provider, ext_id }: Pick<Task, 'ext_provider' | 'ext_id'>): string | null =>
  ext_provider && ext_id ? `${ext_provider.toLowerCase()} ${ext_id.replace(/^#/, '')}` : null;

/** One list from all sources, in their order. A local task and its ticket become one; of two equal ids the first stays. */
export function combine(readings: readonly Reading[]): { tasks: Task[]; problems: Problem[] } {
  const labels = new Map(readings.map(({ source }) => [source.key, source.label]));
  const placeOf = (task: Task): string => (task.at ? formatSource(task.at) : (labels.get(task.source) ?? ''));
  const all = readings.flatMap(({ tasks }) => tasks);
  const [tickets, locals] = [
    firstByIdentity(all.filter(({ tracker }) => tracker)),
    firstByIdentity(all.filter(({ tracker }) => !tracker)),
  ];
  const tasks = new Map<string, Task>();
  const problems: Problem[] = [];
  for (const task of all) {
    const identity = identityOf(task) ?? '';
    const [ticket, local] = [tickets.get(identity), locals.get(identity)];
    if (local && ticket === task) continue;
    const twin = tasks.get(task.id) ?? (!task.tracker && local !== task ? local : undefined);
    if (twin) {
      const sameness = twin.id === task.id ? `the id ${task.id}` : `the ticket ${task.ext_id}`;
      const message = `Two tasks have ${sameness}. The one in ${placeOf(twin)} counts, and the one in ${placeOf(task)} is left out.`;
      problems.push({ message, next: 'Change or remove one of them.', source: task.at ?? undefined });
    } else {
      tasks.set(task.id, ticket && local === task ? linked(task, ticket) : task);
    }
  }
  return { tasks: [...tasks.values()], problems };
}

function firstByIdentity(tasks: readonly Task[]): Map<string, Task> {
  return new Map(
    tasks
      .toReversed()
      .flatMap((task) => [identityOf(task)].flatMap((identity) => (identity ? [[identity, task] as const] : []))),
  );
}

/** The tracker has the say on the task's state, and the file on the rest. */
function linked(local: Task, ticket: Task): Task {
  const { status, holder, kind, tracker, ext_id, stale, cached_at } = ticket;
  return {
    ...local,
    ...{ status, holder, kind, tracker, ext_id, linked: true, ...(stale ? { stale, cached_at } : {}) },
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
