import pMap from 'p-map';
import * as z from 'zod';
import { knowledgeForTask, namedRepos } from '@/lib/engine/bundles/facts';
import { readChange } from '@/lib/engine/bundles/read-change';
import { type Patch, patchOf } from '@/lib/engine/change/patches';
import { type Comparison, compareCheckout, type FileDifference } from '@/lib/engine/change/task-files';
import { checkoutsOf } from '@/lib/engine/workspace/unit-locator';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { byCursor } from '@/lib/operations/api';
import { taskState } from '@/lib/operations/bundles/task-state';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { DeckError } from '@/lib/system/errors';
import { checkoutFailure, GIT_PROCESSES } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials } from '@/lib/system/mask';
import { digest } from '@/lib/system/names';
import { secretsIn } from '@/lib/system/secrets';
import { listOf, unique } from '@/lib/system/words';
import { fittingLength } from './paging';

/** What a file's heading takes of a page, besides its path. */
const HEADING_LENGTH = 200;

const fileSchema = z.object({
  /** The working copy, and which two versions of it are compared. */
  checkout: z.string(),
  comparing: z.string(),
  /** Those that own it. None for a file that all of a monorepo share. */
  repos: z.array(z.string()),
  /** From the top of the checkout. */
  path: z.string(),
  status: z.enum(['added', 'modified', 'removed', 'renamed']),
  renamed_from: z.string().nullable(),
  /** Set when it changes. */
  mode: z.object({ before: z.string(), after: z.string() }).nullable(),
  uncommitted: z.boolean(),
  /** Its hunks began on an earlier page. */
  continued: z.boolean(),
  hunks: z.string(),
  /** Why its content is not shown. */
  omitted: z.string().nullable(),
});
type DiffFile = z.infer<typeof fileSchema>;

export const showDiff = defineOperation({
  name: 'brief.diff',
  summary: "One page of a task's diff: from each merge base to the head, with uncommitted work",
  // Nothing else shows a viewer the source.
  roles: MAY.work,
  action: "read a task's diff",
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({
    id: taskInput.optional(),
    repo: z.string().optional(),
    path: z.string().optional(),
    from: z
      .string()
      .regex(/^\d{1,9}:\d{1,9}:\w{1,12}$/, 'give the place that the page before named')
      .optional(),
  }),
  output: z.object({
    id: z.string(),
    /** On all pages, and on those before this one. */
    file_count: z.number(),
    files_before: z.number(),
    files: z.array(fileSchema),
    /** The `from` of the following page. */
    next: z.string().nullable(),
    /** What is left out, or could not be read. */
    notes: z.array(z.string()),
  }),
  api: {
    route: 'GET /tasks/{id}/diff',
    about: 'As `deck brief --diff`. A team server has no checkouts, and refuses.',
    query: ['repo', 'path', 'from'],
    nextPage: byCursor('from'),
  },
  async run(context, { id = context.knowledge.session, repo, path, from }) {
    const { knowledge, env } = context;
    requireDescriptor(knowledge.workspace);
    if (knowledge.location.hosted)
      throw new DeckError(
        'refused',
        'A team server has no checkouts, so it has no diff.',
        'Run "deck brief --diff" or "deck mcp" where the checkouts are.',
      );
    if (repo !== undefined) requireRepo(knowledge.workspace, repo);
    const notes: string[] = [];
    const all = (await comparisonsOf(context, id, repo, notes)).flatMap((comparison) =>
      comparison.files.filter((file) => isWanted(file, repo, path)).map((file) => ({ comparison, file })),
    );
    const version = digest(JSON.stringify(all.map(({ file }) => [file.path, file.before, file.after]))).slice(0, 6);
    const [first = 0, skipped = 0] = from?.split(':').map(Number) ?? [];
    if (from && !from.endsWith(`:${version}`))
      throw new DeckError(
        'conflict',
        'The diff is not the one that the page before showed: a file has changed, or the filters have.',
        'Read it again from its start.',
      );
    const { files, next } = await pageOf(all.slice(first), skipped, secretsIn(env.vars));
    return {
      ...{ id, file_count: all.length, files_before: first, files, notes },
      next: next && `${first + next.file}:${next.offset}:${version}`,
    };
  },
});

export type Diff = OutputOf<typeof showDiff>;

async function comparisonsOf(
  context: Context,
  task: string,
  repo: string | undefined,
  notes: string[],
): Promise<Comparison[]> {
  const { records, otherTasks } = await taskState(context, task, 'recent');
  if (!records.board?.task && records.runs.length === 0) await requireKnownTask(context, task, { freshness: 'recent' });
  const { change, policyReach } = await readChange(
    knowledgeForTask(context.knowledge, records.runs),
    records,
    otherTasks,
  );
  const locations = unique([...policyReach.reach.reached, ...change.found])
    .filter((name) => change.knowledge.graph.has(name) && (repo === undefined || name === repo))
    .map((name) => change.locator.of(name));
  for (const { name, present, checkout } of locations) {
    if (!checkout || change.reports.get(name)?.in_git === false)
      notes.push(`${name} is ${present ? 'not in git' : 'not checked out here'}, so its difference is unknown.`);
  }
  const checkouts = checkoutsOf(locations);
  const edited = change.collection.policy_files.filter(({ work, fork }) => work?.id !== fork?.id);
  if (edited.length > 0 && repo === undefined)
    notes.push(
      `The team's policy is edited too, in ${listOf(edited.map(({ path }) => path))}. The bundle tells of that.`,
    );
  const comparisons: Comparison[] = [];
  for (const checkout of checkouts) {
    try {
      comparisons.push(...(await compareCheckout(change, checkout, namedRepos(records), notes)));
    } catch (error) {
      notes.push(`The difference in ${checkout.top} is unknown: ${checkoutFailure(error)}`);
    }
  }
  return comparisons;
}

function isWanted(file: FileDifference, repo: string | undefined, given = ''): boolean {
  const folder = given.replace(/^\.(\/|$)|\/+$/g, '');
  const isBelow = (name = ''): boolean => folder === '' || name === folder || name.startsWith(`${folder}/`);
  const isOwn = repo === undefined || file.repos.length === 0 || file.repos.includes(repo);
  return isOwn && (isBelow(file.path) || isBelow(file.renamedFrom));
}

interface Entry {
  comparison: Comparison;
  file: FileDifference;
}

/** Reads only the files that the page may show, so a page costs the same in a diff of any size. */
async function pageOf(
  entries: readonly Entry[],
  skipped: number,
  secrets: readonly string[],
): Promise<{ files: DiffFile[]; next: { file: number; offset: number } | null }> {
  const read = ({ comparison, file }: Entry): Promise<Patch> =>
    patchOf(comparison.history, file, secrets).catch((error: unknown) => ({
      hunks: '',
      omitted: checkoutFailure(error),
    }));
  const files: DiffFile[] = [];
  const patches: Patch[] = [];
  let room: number = LIMITS.agentPageLength;
  for (const [index, entry] of entries.entries()) {
    if (index === patches.length) patches.push(...(await pMap(entries.slice(index, index + GIT_PROCESSES), read)));
    const offset = index === 0 ? skipped : 0;
    const { hunks = '', omitted = null } = patches[index] ?? {};
    const rest = hunks.slice(offset);
    room -= HEADING_LENGTH + entry.file.path.length;
    const length = fittingLength(rest, room);
    if (index > 0 && (room < 0 || (rest && length === 0))) return { files, next: { file: index, offset } };
    files.push({ ...describe(entry, secrets), continued: offset > 0, hunks: rest.slice(0, length), omitted });
    if (length < rest.length) return { files, next: { file: index, offset: offset + length } };
    room -= length;
  }
  return { files, next: null };
}

function describe(
  { comparison: { history, title }, file }: Entry,
  secrets: readonly string[],
): Omit<DiffFile, 'continued' | keyof Patch> {
  const [before, after] = [file.before, file.after].map((side) => side?.split(' ')[0]);
  return {
    checkout: history.checkout.top,
    comparing: maskCredentials(title, secrets),
    repos: unique(file.repos),
    path: file.path,
    status: file.renamedFrom ? 'renamed' : !before ? 'added' : after ? 'modified' : 'removed',
    renamed_from: file.renamedFrom ?? null,
    mode: before && after && before !== after ? { before, after } : null,
    uncommitted: file.uncommitted,
  };
}
