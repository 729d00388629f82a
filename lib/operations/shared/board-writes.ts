import path from 'node:path';
import { quote } from 'shlex';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { allPeople } from '@/db/queries/accounts';
import { cacheOf } from '@/lib/engine/board/read-source';
import { allSources, type FileSource, type TrackerSource } from '@/lib/engine/board/sources';
import type { Task } from '@/lib/engine/board/task';
import { isSamePerson } from '@/lib/engine/board/task';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { findPerson } from '@/lib/operations/accounts/person';
import type { Context } from '@/lib/operations/context';
import type { Actor } from '@/lib/operations/roles';
import { MAY } from '@/lib/operations/roles';
import type { Tracker } from '@/lib/services/trackers/tracker';
import { openTracker } from '@/lib/services/trackers/tracker';
import { DeckError } from '@/lib/system/errors';
import { withLock } from '@/lib/system/files';
import { oneLine } from '@/lib/system/words';
import { currentBoard, requireTask } from './board';

export const writeFlags = { yes: z.boolean().default(false), force: z.boolean().default(false) };
export const personInput = z
  .string()
  .trim()
  .min(1, 'a name cannot be empty')
  .max(200)
  .regex(/^\P{Cc}*$/u, 'a name is one line');

/** One write at a time for all that share this state, since no tracker assigns atomically. */
export function withBoardLock<T>({ knowledge }: Context, work: () => Promise<T>): Promise<T> {
  return withLock(path.join(knowledge.location.stateDir, 'board'), work);
}

/** Follows `tracker_writes`. Anything but a clear "allow" or "ask" refuses. */
export function requireTrackerWrites({ knowledge }: Context, yes: boolean, changed: string, task?: string): void {
  const { value, source, at } = new Toggles(knowledge, toggleContextOf(knowledge, task)).get('tracker_writes', null);
  if (value === 'allow' || (value === 'ask' && yes)) return;
  const next =
    value === 'ask'
      ? 'Add --yes, or run "deck toggle set tracker_writes allow".'
      : 'Run "deck toggle explain tracker_writes".';
  const what =
    value === 'ask' ? `This changes ${changed}, which needs a confirmation` : `deck may not change ${changed}`;
  throw new DeckError(
    'refused',
    `${what}: tracker_writes is ${value}, from ${source}.`,
    next,
    value === 'ask' ? undefined : (at ?? undefined),
  );
}

export const requireBoardWrites = (context: Context, yes: boolean, task?: string): void =>
  requireTrackerWrites(context, yes, 'the board', task);

export const isLead = ({ actor }: Context): boolean => MAY.decide.some((role) => role === actor.role);

export function requireMayForce(context: Context, force: boolean): void {
  if (force && !isLead(context))
    throw new DeckError('forbidden', 'Only a lead may force this.', 'Ask a lead or an admin.');
}

/** The task as its source has it this moment. A cached copy is no ground for a write. */
export async function requireLiveTask(context: Context, id: string): Promise<Task> {
  const task = await requireTask(context, id, 'live');
  if (task.tracker && !task.linked) await refuseLinkedTicket(context, task);
  if (!task.stale) return task;
  throw new DeckError(
    'unavailable',
    `${id} is known only from the cache, as of ${task.cached_at}: its source cannot be read.`,
    '"deck board list" says why. Try again when it is back.',
  );
}

/** Under its own id, a linked ticket would escape the criteria and the repositories of its task. */
async function refuseLinkedTicket(context: Context, { id, tracker }: Task): Promise<void> {
  const linkedTask = (await currentBoard(context)).all.find(
    (task) => task.linked && task.tracker === tracker && task.ext_id === id,
  );
  if (linkedTask)
    throw new DeckError(
      'refused',
      `${id} is on the board as ${linkedTask.id}.`,
      `Use that id: ${quote(linkedTask.id)}.`,
      linkedTask.at ?? undefined,
    );
}

export function boardFileOf({ knowledge }: Context, task: Task): FileSource | null {
  const source = knowledge.part(allSources).find(({ key }) => key === task.source);
  return source && 'file' in source && source.writable ? source : null;
}

export function requireBoardFile(context: Context, task: Task): FileSource {
  const source = boardFileOf(context, task);
  if (source) return source;
  const next = 'Change it at its source. deck writes only to trackers, and to files declared with "type: tasks".';
  throw new DeckError('refused', `${task.id} is on a board that deck only reads.`, next, task.at ?? undefined);
}

/** A task's ticket on its tracker, as the last fetch left it. */
export interface TrackedTicket {
  tracker: Tracker;
  source: TrackerSource;
  ticket: Ticket;
  /** The account of a named person; without a name, of whoever is calling. */
  accountOf(who: string | undefined): Promise<Account>;
}

export async function openTicket(context: Context, task: Task): Promise<TrackedTicket | null> {
  const source = context.knowledge.part(allSources).find(({ key }) => key === task.tracker);
  if (source?.reader !== 'tracker' || task.ext_id === null) return null;
  const [ticket] = cacheOf(context.knowledge, source).read(task.ext_id)?.tickets ?? [];
  if (!ticket)
    throw new DeckError('conflict', `${task.ext_id} has just left ${source.label}.`, 'Run "deck board list".');
  const tracker = await openTracker(source.config, context.env);
  const accountOf = async (who: string | undefined): Promise<Account> => {
    const name = nameOnTracker(context, await context.records(), source.config.type, who);
    const own = name ? null : (await tracker.whoami()).account;
    return own ?? tracker.findAccount(ticket.id, name || context.env.vars.USER || context.actor.name);
  };
  return { tracker, source, ticket, accountOf };
}

/** Keeps a ticket as it was read back, so that the board shows the write at once. */
export function cacheTicket({ knowledge }: Context, source: TrackerSource, ticket: Ticket): Promise<void> {
  return cacheOf(knowledge, source).store({ tickets: [ticket] }, Date.now(), ticket.id);
}

export function heldByError(task: Pick<Task, 'id'>, holder: string, next: string): DeckError {
  return new DeckError('conflict', `${oneLine(holder)} holds ${task.id}.`, next);
}

/** A tracker's token belongs to whoever runs deck on this machine, not to every admin of a team. */
export const ownsTrackerToken = ({ role, email }: Actor): boolean => role === 'admin' && !email;

/** The local CLI has no credential that would carry its logins. */
export function loginOf(db: Db, actor: Actor, type: string): string | undefined {
  return (actor.logins ?? (actor.token ? undefined : findPerson(db, actor.name)?.logins))?.[type];
}

/** What to look a person up by on a tracker; without `who`, the caller. Null for the owner of its token. */
export function nameOnTracker({ actor, env }: Context, db: Db, type: string, who?: string): string | null {
  if (who) return findPerson(db, who)?.logins[type] ?? who;
  const login = loginOf(db, actor, type);
  if (login) return login;
  if (ownsTrackerToken(actor)) return env.vars.DECK_USER || null;
  const other = allPeople(db).find(({ logins }) => isSamePerson(logins[type] ?? '', actor.name));
  if (!other) return actor.name;
  const next = `Set your own login under Settings, or run "deck people logins --${type} LOGIN".`;
  throw new DeckError('conflict', `On ${type}, "${actor.name}" is ${other.name}.`, next);
}
