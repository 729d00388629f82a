import * as z from 'zod';
import type { Db } from '@/db/open';
import { markIssued, putTaskRepos, wasIssued } from '@/db/queries/board';
import { findFrozen, freezeStates } from '@/db/queries/bundles';
import { clause } from '@/lib/engine/activity/wording';
import { ticketIdentityOf } from '@/lib/engine/board/board';
import { appendTask } from '@/lib/engine/board/edit-tasks-file';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isWritable } from '@/lib/engine/board/read-source';
import { activeSources, type BoardSource, type FileSource, type TrackerSource } from '@/lib/engine/board/sources';
import { ID_LENGTH, idFromTitle, OPEN, taskSchema } from '@/lib/engine/board/task';
import { ticketFromDraft } from '@/lib/engine/board/ticket';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { currentBoard, HOW_TO_DECLARE, requireTask } from '@/lib/operations/shared/board';
import { cacheTicket, requireBoardWrites, withBoardLock, writeFlags } from '@/lib/operations/shared/board-writes';
import { openTracker } from '@/lib/services/trackers/tracker';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';

const line = (what: string, most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, `${what} cannot be empty`)
    .max(most, `${what} has at most ${most} characters`)
    .regex(/^\P{Cc}*$/u, `${what} is one line`);

/** What git allows nowhere in the name of a branch. */
const UNFIT_FOR_BRANCH = /[\s~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock\//;

const input = z.object({
  title: line('a title', 255),
  id: taskInput
    .max(ID_LENGTH, `an id on a board has at most ${ID_LENGTH} characters`)
    .refine(
      (id) => !UNFIT_FOR_BRANCH.test(id),
      'a branch cannot be named after it, so write it like SHOP-12 or add-login',
    )
    .optional(),
  repos: z.array(z.string()).default([]),
  body: z.string().max(60_000).optional(),
  acceptance: z.array(line('a criterion', 1000)).max(100).default([]),
  depends_on: z.array(taskInput).max(100).default([]),
  ext: z
    .string()
    .regex(/^[^\s:]+:\S+$/, 'write PROVIDER:ID, such as github:#31')
    .optional(),
  /** A source's type or key. */
  to: z.string().optional(),
  exclusive: z.boolean().default(false),
  yes: writeFlags.yes,
});
type Request = z.output<typeof input>;

export const newBoardTask = defineOperation({
  name: 'board.new',
  summary: 'Add a task to the first board that can be written to',
  roles: MAY.work,
  action: 'add a task',
  runs: 'records',
  input,
  output: z.object({ task: taskSchema, board: z.string() }),
  api: {
    route: 'POST /tasks',
    about: 'As `deck board new`.',
    body: ['title', 'id', 'repos', 'body', 'acceptance', 'depends_on', 'ext', 'to', 'exclusive', 'yes'],
  },
  audit: { intent: ({ title }) => ({ subject: title }), outcome: ({ task, board }) => ({ task: task.id, board }) },
  wording: {
    verb: ['add', 'added'],
    object: (act) => `the task${clause(' ', act.task)} “${act.subject}”${clause(' to ', act.get('board'))}`,
    about: 'task',
  },
  async run(context, request) {
    const { workspace } = context.knowledge;
    requireDescriptor(workspace);
    const draft = { ...request, repos: unique(request.repos.map((name) => requireRepo(workspace, name).name)) };
    const source = targetSource(context.knowledge.part(activeSources), request.to);
    for (const id of draft.depends_on) await requireTask(context, id, 'live');
    requireBoardWrites(context, request.yes);
    const id = await withBoardLock(context, () =>
      source.reader === 'tracker' ? createTicket(context, source, draft) : addToFile(context, source, draft),
    );
    return { task: await requireTask(context, id), board: source.label };
  },
});

/** A broken declaration that comes first stops the write: the task must not land on another board unseen. */
function targetSource(sources: readonly BoardSource[], to: string | undefined): FileSource | TrackerSource {
  const candidates = sources.filter((source) => isWritable(source) || source.reader === 'broken');
  const source = candidates.find(({ type, key }) => to === undefined || to === type || to === key);
  if (source?.reader === 'broken')
    throw new DeckError('invalid_file', source.problem.message, source.problem.next, source.problem.source);
  if (source && source.reader !== 'command') return source;
  if (to !== undefined && candidates.length > 0)
    throw unknownName('writable board', to, unique(candidates.map(({ type }) => type)));
  throw new DeckError('refused', 'There is no board that deck can write to.', HOW_TO_DECLARE);
}

async function addToFile(context: Context, source: FileSource, draft: Request): Promise<string> {
  const db = await context.records();
  const id = unusedId(db, new Set(new TaskFinder(context.knowledge).knownIds()), draft);
  const [, ext_provider = null, ext_id = null] = draft.ext?.match(/^([^:]+):(.+)$/) ?? [];
  const identity = ticketIdentityOf({ ext_provider, ext_id });
  const twin =
    identity && (await currentBoard(context)).all.find((task) => task.at && ticketIdentityOf(task) === identity);
  if (twin)
    throw new DeckError(
      'conflict',
      `${twin.id} stands for ${draft.ext} already.`,
      'Use that task, or drop --ext.',
      twin.at ?? undefined,
    );
  const { title, repos, exclusive, acceptance, depends_on } = draft;
  await appendTask(source, {
    id,
    title,
    repos,
    status: OPEN,
    exclusive,
    notes: draft.body?.trim() || null,
    acceptance,
    depends_on,
    ext_provider,
    ext_id,
  });
  markIssued(db, id);
  return id;
}

/** An id is never handed out twice: old evidence and old commits would attach to the new work. */
function unusedId(db: Db, onBoards: ReadonlySet<string>, { id, title }: Request): string {
  const isUsed = (candidate: string): boolean =>
    onBoards.has(candidate) || wasIssued(db, candidate) || findFrozen(db, candidate) !== undefined;
  if (id !== undefined) {
    // Runs alone do not take an id that is asked for: work may start before its task is written down.
    if (isUsed(id))
      throw new DeckError(
        'conflict',
        `The id ${id} ${onBoards.has(id) ? 'is taken' : 'belonged to an earlier task'}.`,
        'Choose another with --id.',
      );
    return id;
  }
  const [stem, run] = [idFromTitle(title) || 'task', freezeStates(db)];
  for (let count = 1; ; count++) {
    const suffix = count === 1 && stem !== 'task' ? '' : `-${count}`;
    const candidate = stem.slice(0, ID_LENGTH - suffix.length).replace(/-$/, '') + suffix;
    if (!isUsed(candidate) && !run.has(candidate)) return candidate;
  }
}

async function createTicket(context: Context, source: TrackerSource, draft: Request): Promise<string> {
  if (draft.id ?? draft.ext)
    throw new DeckError(
      'refused',
      `${source.label} gives a ticket its own id.`,
      'Leave out the id (--id, --ext), or choose a file board with --to.',
    );
  const tracker = await openTracker(source.config, context.env);
  if (!tracker.create)
    throw new DeckError(
      'refused',
      `${source.label} has no tasks to create: a change starts with a push.`,
      'Choose another board with --to.',
    );
  const ticket = await tracker.create(ticketFromDraft({ ...draft, notes: draft.body?.trim() || null }));
  await cacheTicket(context, source, ticket);
  // Labels can vanish without a word when the token may not set them.
  if (draft.repos.length > 0) putTaskRepos(await context.records(), ticket.id, draft.repos, context.actor.name);
  return ticket.id;
}
