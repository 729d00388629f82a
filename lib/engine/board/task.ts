import * as z from 'zod';
import { sourceSchema } from '@/lib/system/problems';

const names = z.array(z.string());
const text = z.string().nullable();

export const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  repos: names,
  /** Its repositories were guessed from a ticket's text. */
  repos_guessed: z.boolean().optional(),
  exclusive: z.boolean(),
  target: text,
  /** `open`, `in-progress` or `done`. A file may use other words, which all mean unfinished. */
  status: z.string(),
  assignee: text,
  /** Who has claimed it. It differs from `assignee` only on Gerrit, where that falls back to the change's owner. */
  holder: text,
  labels: names,
  url: text,
  ext_provider: text,
  ext_id: text,
  decides: names,
  depends_on: names,
  as_a: text,
  so_that: text,
  acceptance: names,
  accepted: names,
  notes: text,
  kind: z.enum(['issue', 'pull', 'change']).optional(),
  /** From the cache, because its source could not be read. */
  stale: z.boolean().optional(),
  cached_at: z.string().optional(),
  /** A local task and a ticket, joined. */
  linked: z.boolean().optional(),
  /** The key of the source that lists it. */
  source: z.string(),
  /** The key of the tracker that holds its state, if one does. */
  tracker: text,
  /** Its line, in a source that is a file. */
  at: sourceSchema.nullable(),
});
export type Task = z.infer<typeof taskSchema>;

export const DONE = 'done';
export const IN_PROGRESS = 'in-progress';
export const OPEN = 'open';
/** Ids from files are cut here, so that a title can serve as one. */
export const ID_LENGTH = 32;

export const isDone = ({ status }: Pick<Task, 'status'>): boolean => status === DONE;

/** Somebody is at work on it, named or not. */
export const isHeld = (task: Task): boolean => !isDone(task) && (task.holder !== null || task.status === IN_PROGRESS);

export const isSamePerson = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** An agent acts under its person's name, and what it does must not read as theirs. */
export const agentOf = (name: string | null): string => (name === null ? 'An agent' : `${name}'s agent`);

/** For a place that shows the id too: a checklist's title starts with it. */
export const bareTitle = ({ id, title }: Pick<Task, 'id' | 'title'>): string =>
  title.startsWith(`${id} `) ? title.slice(id.length).trim() : title;

export function newTask(given: Pick<Task, 'id' | 'source'> & Partial<Task>): Task {
  const nothing = { target: null, assignee: null, holder: null, url: null, ext_provider: null, ext_id: null };
  const lists = { repos: [], labels: [], decides: [], depends_on: [], acceptance: [], accepted: [] };
  const briefing = { title: '', as_a: null, so_that: null, notes: null };
  // Spreading these takes V8 several times as long, which shows on a long board.
  return Object.assign({ exclusive: false, status: OPEN, tracker: null, at: null }, nothing, lists, briefing, given);
}

/** An id made of a title. Empty when the title has no ASCII letter or digit. */
export function idFromTitle(title: string): string {
  const dashed = title
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  return dashed.slice(0, ID_LENGTH).replace(/^-|-$/g, '');
}
