import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { sourceSchema } from '@/lib/system/problems';
import { oneLine, unique } from '@/lib/system/words';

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

/** `by` and `at` are null for a criterion that only the file of a done task lists as accepted. */
export const criterionSchema = z.object({
  text: z.string(),
  accepted: z.boolean(),
  by: z.string().nullable(),
  at: z.string().nullable(),
});
export type Criterion = z.infer<typeof criterionSchema>;

export interface Acceptance {
  criterion: string;
  actor: string;
  at: string;
}

export function criteriaOf({ acceptance, accepted }: Task, records: readonly Acceptance[]): Criterion[] {
  return acceptance.map((text) => {
    const record = records.find(({ criterion }) => criterion === text);
    return {
      text,
      accepted: accepted.includes(text) || record !== undefined,
      by: record?.actor ?? null,
      at: record?.at ?? null,
    };
  });
}

/** A criterion by its exact text, or by its number from 1. */
export function requireCriterion({ id, acceptance }: Task, given: string): string {
  const text = given.trim();
  const found =
    acceptance.find((criterion) => criterion === text) ??
    (/^\d+$/.test(text) ? acceptance[Number(text) - 1] : undefined);
  if (found !== undefined) return found;
  if (acceptance.length === 0) {
    throw new DeckError(
      'not_found',
      `${id} has no acceptance criteria.`,
      'List them under "acceptance", or under an "Acceptance" heading in its ticket.',
    );
  }
  const listed = acceptance.map((criterion, index) => `\n    ${index + 1}. ${oneLine(criterion)}`).join('');
  throw new DeckError(
    'not_found',
    `${id} has no criterion "${text}".`,
    `Give the exact text, or the number, of one of these:${listed}`,
  );
}

/** In the record of a claim, it marks a name that the ticket still gives and that no longer counts. */
const DROPPED = '!';

export const declaredRepos = ({ repos, repos_guessed }: Task): string[] => (repos_guessed ? [] : repos);

/** The record of a claim that leaves a task with `repos`, where it had `before`. */
export function recordOfClaim(
  repos: readonly string[],
  before: readonly string[],
  earlier: readonly string[],
): string[] {
  const dropped = [...before, ...earlier.flatMap((name) => (name.startsWith(DROPPED) ? name.slice(1) : []))];
  return [...repos, ...unique(dropped.filter((name) => !repos.includes(name))).map((name) => DROPPED + name)];
}

/** A claim replaces a guess, and adds to what the ticket declares, also to a label that came later. */
export function withClaimedRepos(task: Task, record: readonly string[]): Task {
  const { repos_guessed: _, ...rest } = task;
  const kept = declaredRepos(task).filter((name) => !record.includes(DROPPED + name));
  return { ...rest, repos: unique([...kept, ...record.filter((name) => !name.startsWith(DROPPED))]) };
}

/** Something that a board demands of a task: a criterion, or the gates of a repository. */
export interface Term {
  kind: 'criterion' | 'repo';
  text: string;
}

export const termsOfTask = (task: Task): Term[] => [
  ...task.acceptance.map((text) => ({ kind: 'criterion' as const, text })),
  ...declaredRepos(task).map((text) => ({ kind: 'repo' as const, text })),
];
