import { NO_SESSION } from '@/lib/engine/change/naming';
import { ASK, type Toggle } from '@/lib/engine/toggles/catalog';
import { choiceAt, choicesFile, idsAt, type Place, parseChoices } from '@/lib/engine/toggles/choices';
import { editsFor } from '@/lib/engine/toggles/edits';
import { entryAt, revisionOf } from '@/lib/engine/toggles/entries';
import { standpointOf, Toggles } from '@/lib/engine/toggles/resolve';
import { checkTask, requireKnownTask } from '@/lib/operations/board/known';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { MAY } from '@/lib/operations/roles';
import { currentTask, spellingOf } from '@/lib/operations/task-id';
import { DeckError } from '@/lib/system/errors';
import { editYamlFile } from '@/lib/system/yaml-edit';
import { hasRole } from './place';

interface Asked {
  at?: string | undefined;
  team: boolean;
  task?: string | undefined;
  session?: string | undefined;
}

const placeOf = (name: string): Place => ({ layer: 'task', name, team: false });

/** Whether a value for it would answer a question, which each task has to be asked. */
function isAsked({ knowledge, standpoint }: Toggles, toggle: Toggle | undefined): boolean {
  if (!toggle || toggle.askable === false) return false;
  const below = new Toggles(knowledge, { ...standpoint, tasks: [] });
  return [null, ...knowledge.workspace.repos.keys()].some((repo) => below.find(toggle.id, repo)?.value === ASK);
}

/**
 * Says whose task layer a write is for, and refuses one that is not the caller's. With no task named, an answer is for
 * the current task, and any other value for the session.
 */
export async function withTaskLayer<Input extends Asked>(
  context: Context,
  input: Input,
  changes: readonly { id: string; value: string | null }[],
): Promise<Input> {
  if (input.team || (input.at ?? 'task') !== 'task') return input;
  const named = input.task ?? (input.session === undefined ? await impliedTask(context, changes) : undefined);
  const task = named === undefined ? undefined : await spellingOf(context, named);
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
    await requireNoLeadsChoice(context, owner, changes);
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
  const toggles = new Toggles(knowledge, standpointOf(knowledge, task));
  const own = idsAt(toggles.choices(placeOf(task)), placeOf(task));
  const isForTask = ({ id, value }: (typeof changes)[number]): boolean =>
    own.includes(id) || (value !== null && isAsked(toggles, toggles.catalog.toggles.get(id)));
  return changes.some(isForTask) ? task : undefined;
}

async function requireNoLeadsChoice(context: Context, task: string, changes: readonly { id: string }[]): Promise<void> {
  const [{ lastChoiceChanges }, { pastChangeOf }] = await Promise.all([
    import('@/db/queries/choices'),
    import('./history'),
  ]);
  const choices = new Toggles(context.knowledge, standpointOf(context.knowledge, task)).choices(placeOf(task));
  const standing = lastChoiceChanges(await context.records())
    .filter(({ role, subject }) => MAY.decide.some((lead) => lead === role) && changes.some(({ id }) => id === subject))
    .map(pastChangeOf)
    .find(
      ({ id, task: its, after }) =>
        its === task && after.value !== null && revisionOf(after) === revisionOf(entryAt(choices, placeOf(task), id)),
    );
  if (!standing) return;
  throw new DeckError(
    'forbidden',
    `${standing.who} set ${standing.id} to ${standing.after.value} for ${task}, and only a lead undoes what a lead decided.`,
    'Ask a lead, and say why.',
  );
}

/**
 * A session that nobody named outlives its tasks. So the answers that were given in it, before their task had a branch,
 * go to the first task whose gates run. Returns their ids.
 */
export async function handAnswersTo({ knowledge, env }: Context, task: string): Promise<string[]> {
  if (env.vars.DECK_SESSION || task === knowledge.session) return [];
  const [from, to] = [placeOf(knowledge.session), placeOf(task)];
  const toggles = new Toggles(knowledge, standpointOf(knowledge, task));
  const taken = idsAt(toggles.choices(to), to);
  const answers = idsAt(toggles.choices(from), from)
    .filter((id) => id !== 'profile' && !taken.includes(id) && isAsked(toggles, toggles.catalog.toggles.get(id)))
    .map((id) => entryAt(toggles.choices(from), from, id));
  for (const { id, value, reason } of answers) {
    const write = (place: Place, ...held: [string | null, string | undefined]): Promise<void> =>
      editYamlFile(choicesFile(knowledge.workspace, place), (yaml) =>
        editsFor(choiceAt(parseChoices(yaml, []), place, id), ...held),
      );
    await write(to, value, reason ?? undefined);
    await write(from, null, undefined);
  }
  return answers.map(({ id }) => id);
}
