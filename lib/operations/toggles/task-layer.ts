import { leadChoicesOf, putLeadChoice, removeLeadChoice, tasksWithLeadChoices } from '@/db/queries/toggles';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { ASK, type Toggle } from '@/lib/engine/packs/toggles';
import { choiceAt, choicesFile, idsAt, parseChoices, taskLayer } from '@/lib/engine/toggles/choices';
import type { EntryValue } from '@/lib/engine/toggles/entries';
import { editsFor, entryAt } from '@/lib/engine/toggles/entries';
import type { LeadChoice } from '@/lib/engine/toggles/resolve';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { MAY } from '@/lib/operations/roles';
import { checkTask, requireKnownTask } from '@/lib/operations/shared/known-task';
import { canonicalTaskId, currentTask } from '@/lib/operations/shared/task-id';
import { DeckError } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { editYamlFile } from '@/lib/system/yaml-edit';
import { hasRole } from './change';

interface TaskLayerInput {
  at?: string | undefined;
  team: boolean;
  task?: string | undefined;
  session?: string | undefined;
}

/** Whether a value for it would answer a question, which each task has to be asked. */
function isAsked({ knowledge, toggleContext }: Toggles, toggle: Toggle | undefined): boolean {
  if (!toggle || toggle.askable === false) return false;
  const below = new Toggles(knowledge, { ...toggleContext, tasks: [] });
  return [null, ...knowledge.workspace.repos.keys()].some((repo) => below.find(toggle.id, repo)?.value === ASK);
}

/**
 * Says whose task layer a write is for, and refuses one that is not the caller's. With no task named, an answer is for
 * the current task, and any other value for the session.
 */
export async function withTaskLayer<Input extends TaskLayerInput>(
  context: Context,
  input: Input,
  changes: readonly { id: string; value: string | null }[],
): Promise<Input> {
  if (input.team || (input.at ?? 'task') !== 'task') return input;
  const named = input.task ?? (input.session === undefined ? await impliedTask(context, changes) : undefined);
  const task = named === undefined ? undefined : await canonicalTaskId(context, named);
  const owner = task ?? input.session ?? context.knowledge.session;
  if (hasRole(context, MAY.decide)) {
    // What was once written under a mistyped id can be taken away.
    if (task !== undefined && changes.some(({ value }) => value !== null)) await requireKnownTask(context, task);
  } else {
    // On a server every task reads the session's file.
    if ((context.remote || context.actor.sessionId) && [NO_SESSION, context.knowledge.session].includes(owner))
      throw new DeckError('refused', 'With no task named, this would decide for every task.', 'Name the task.');
    if (task !== undefined || input.session !== undefined || owner !== NO_SESSION)
      await call(
        checkTask,
        { ...context, ...(task === undefined && { taskAtHand: owner }) },
        { task: owner, held: true },
      );
    for (const { id } of changes) await requireNoLeadChoice(context, owner, id);
  }
  return { ...input, task };
}

async function impliedTask(
  context: Context,
  changes: readonly { id: string; value: string | null }[],
): Promise<string | undefined> {
  const { knowledge } = context;
  const task = await currentTask(context);
  if (task === knowledge.session) return undefined;
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge, task));
  const own = idsAt(toggles.choices(taskLayer(task)), taskLayer(task));
  const isForTask = ({ id, value }: (typeof changes)[number]): boolean =>
    own.includes(id) || (value !== null && isAsked(toggles, toggles.catalog.toggles.get(id)));
  return changes.some(isForTask) ? task : undefined;
}

/**
 * A session that nobody named outlives its tasks. So the answers that were given in it, before their task had a branch,
 * go to the first task whose gates run. Returns their ids.
 */
export async function moveAnswersTo(context: Context, task: string): Promise<string[]> {
  const { knowledge, env } = context;
  if (env.vars.DECK_SESSION || task === knowledge.session) return [];
  const [from, to] = [taskLayer(knowledge.session), taskLayer(task)];
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge, task));
  const taken = idsAt(toggles.choices(to), to);
  const answers = idsAt(toggles.choices(from), from)
    .filter((id) => id !== 'profile' && !taken.includes(id) && isAsked(toggles, toggles.catalog.toggles.get(id)))
    .map((id) => entryAt(toggles.choices(from), from, id));
  for (const answer of answers) {
    await writeTaskEntry(context, task, answer.id, answer);
    await writeTaskEntry(context, knowledge.session, answer.id, { value: null, reason: null });
    const db = await context.records();
    const byLead = removeLeadChoice(db, knowledge.session, answer.id);
    if (byLead && !context.team() && !(await findLeadChoice(context, task, answer.id))) putLeadChoice(db, task, byLead);
  }
  return answers.map(({ id }) => id);
}

export async function findLeadChoice(context: Context, task: string, id: string): Promise<LeadChoice | undefined> {
  return leadChoicesOf(await context.records(), task).find((choice) => choice.id === id);
}

/** For a lead's write. `ask` leaves the decision to whoever holds the task. */
export async function saveLeadChoice(
  context: Context,
  task: string,
  id: string,
  entry: EntryValue | null,
): Promise<void> {
  const db = await context.records();
  if (!entry?.value || entry.value === ASK) removeLeadChoice(db, task, id);
  else putLeadChoice(db, task, { id, value: entry.value, reason: entry.reason, actor: context.actor.name });
}

async function requireNoLeadChoice(context: Context, task: string, id: string): Promise<void> {
  const choice = await findLeadChoice(context, task, id);
  if (!choice) return;
  throw new DeckError(
    'forbidden',
    `${choice.actor} set ${id} to ${choice.value} for ${task}, and only a lead undoes what a lead decided.`,
    'Ask a lead, and say why.',
  );
}

function writeTaskEntry({ knowledge }: Context, task: string, id: string, entry: EntryValue): Promise<void> {
  const fileLayer = taskLayer(task);
  return editYamlFile(choicesFile(knowledge.workspace, fileLayer), (yaml) =>
    editsFor(choiceAt(parseChoices(yaml, []), fileLayer, id), entry.value, entry.reason ?? undefined),
  );
}

/** Writes again the file of a task, or of every task, that is gone, as after `git clean`. Reading commands see only files. */
export async function restoreLeadChoices(context: Context, only?: string): Promise<void> {
  const db = await context.records();
  for (const task of only === undefined ? tasksWithLeadChoices(db) : [only]) {
    if (isFile(choicesFile(context.knowledge.workspace, taskLayer(task)))) continue;
    for (const choice of leadChoicesOf(db, task)) await writeTaskEntry(context, task, choice.id, choice);
  }
}
