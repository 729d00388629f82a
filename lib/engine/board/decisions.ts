import path from 'node:path';
import pMap from 'p-map';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readCatalog } from '@/lib/engine/packs/toggles';
import { choicesFile, type FileLayer } from '@/lib/engine/toggles/choices';
import { pendingQuestions, questionSchema } from '@/lib/engine/toggles/questions';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { checkoutsOf, type UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { namesIn } from '@/lib/system/files';
import { checkoutFailure, GIT_PROCESSES, git, splitRecords } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
import type { Conflicts } from './conflicts';
import { isDone, type Task } from './task';

export const boardQuestionSchema = questionSchema.extend({
  stage: z.string(),
  /** The tasks that wait for the answer. */
  blocks: z.array(z.string()),
});
export type BoardQuestion = z.infer<typeof boardQuestionSchema>;
type Pending = ReturnType<typeof pendingQuestions>;

/** What unfinished tasks wait to have decided, the most awaited first. A toggle that some task is to decide is not asked. */
export async function pendingDecisions(
  knowledge: Knowledge,
  tasks: readonly Task[],
  conflicts: Conflicts,
  stage?: string,
): Promise<BoardQuestion[]> {
  const unfinished = tasks.filter((task) => !isDone(task));
  const affected = (task: Task): Set<string> => conflicts.reachOf(task).affects;
  const reaches = new Set(unfinished.map((task) => conflicts.reachOf(task)));
  // A team server has no checkout to list.
  const files = await trackedFilesByRepo(
    knowledge,
    knowledge.location.hosted ? [] : unique([...reaches].flatMap(({ affects }) => [...affects])),
  );
  return decisionsOf(knowledge, unfinished, { affected, files, stage });
}

/** What one task waits for. Those among `all` that are to decide something count too, since that is then not asked. */
export async function pendingDecisionsOfTask(
  knowledge: Knowledge,
  task: Task,
  all: readonly Task[],
  conflicts: Conflicts,
  stage?: string,
): Promise<BoardQuestion[]> {
  const deciding = all.filter(({ id, decides }) => id !== task.id && decides.length > 0);
  const questions = await pendingDecisions(knowledge, [task, ...deciding], conflicts, stage);
  return questions.filter(({ blocks }) => blocks.includes(task.id)).map((each) => ({ ...each, blocks: [task.id] }));
}

function decisionsOf(
  knowledge: Knowledge,
  unfinished: readonly Task[],
  {
    affected,
    files,
    stage,
  }: { affected(task: Task): Set<string>; files: Map<string, string[]>; stage: string | undefined },
): BoardQuestion[] {
  const owned = new Set(unfinished.flatMap(({ decides }) => decides));
  const catalog = knowledge.part(readCatalog);
  const shared = new Toggles(knowledge, toggleContextOf(knowledge));
  const sharedAnswers = new Map<string | null, Pending>();
  const byRepos = new Map<Set<string>, Pending>();
  const questions = new Map<string, BoardQuestion>();
  const placeOf = (name: string): FileLayer => ({ layer: 'task', name, team: false });
  // The folder is listed once, in place of a check for each task.
  const mayHaveChoices = namesIn(path.dirname(choicesFile(knowledge.workspace, placeOf('any')))).length > 0;
  for (const task of unfinished) {
    const hasOwnChoices = mayHaveChoices && shared.choices(placeOf(task.id)).yaml.exists;
    const toggles = hasOwnChoices ? new Toggles(knowledge, toggleContextOf(knowledge, task.id)) : shared;
    const answers = hasOwnChoices ? new Map<string | null, Pending>() : sharedAnswers;
    const repos = affected(task);
    const pendingOf = (): Pending => {
      const all = (repos.size > 0 ? [...repos] : [null]).flatMap((repo) => {
        const found = answers.get(repo) ?? pendingQuestions(toggles, repo, stage, repo === null ? [] : files.get(repo));
        answers.set(repo, found);
        return found;
      });
      return [...new Map(all.map((each) => [each.id, each])).values()];
    };
    const pending = hasOwnChoices ? pendingOf() : (byRepos.get(repos) ?? pendingOf());
    if (!hasOwnChoices) byRepos.set(repos, pending);
    for (const question of pending) {
      if (owned.has(question.id)) continue;
      const entry = questions.get(question.id) ?? {
        ...question,
        stage: stage ?? catalog.toggles.get(question.id)?.stage?.[0] ?? '',
        blocks: [],
      };
      entry.blocks.push(task.id);
      questions.set(question.id, entry);
    }
  }
  return [...questions.values()].sort((a, b) => b.blocks.length - a.blocks.length || a.id.localeCompare(b.id));
}

/** The paths that `applies_to` is held against. Where they cannot be listed there are none, and so every toggle applies. */
async function trackedFilesByRepo(knowledge: Knowledge, repos: readonly string[]): Promise<Map<string, string[]>> {
  const files = new Map<string, string[]>();
  if (![...knowledge.part(readCatalog).toggles.values()].some(({ applies_to }) => applies_to?.length)) return files;
  const locator = new UnitLocator(knowledge.workspace);
  const wanted = repos.map((repo) => locator.of(repo));
  const list = async ({ top }: UnitCheckout): Promise<[string, Map<string, string[]>]> => {
    const tracked = await git(['ls-files', '-z'], { cwd: top, vars: knowledge.env.vars }).then(
      splitRecords,
      (error: unknown) => {
        checkoutFailure(error);
        return [];
      },
    );
    const prefixes = wanted.flatMap(({ checkout, prefix }) => (checkout?.top === top ? [prefix] : []));
    return [top, filesBelow(prefixes, tracked)];
  };
  const listed = new Map(await pMap(checkoutsOf(wanted), list, { concurrency: GIT_PROCESSES }));
  for (const { name, checkout, prefix } of wanted) {
    const own = listed.get(checkout?.top ?? '')?.get(prefix);
    const folder = knowledge.workspace.repos.get(name)?.path;
    if (own)
      files.set(
        name,
        own.flatMap((file) => [file, `${folder}/${file}`]),
      );
  }
  return files;
}

/** For each of the folders, the files in it, as seen from there. */
function filesBelow(folders: readonly string[], files: readonly string[]): Map<string, string[]> {
  const below = new Map(folders.map((folder): [string, string[]] => [folder, []]));
  for (const file of files) {
    below.get('')?.push(file);
    for (let end = file.indexOf('/'); end > 0; end = file.indexOf('/', end + 1))
      below.get(file.slice(0, end))?.push(file.slice(end + 1));
  }
  return below;
}
