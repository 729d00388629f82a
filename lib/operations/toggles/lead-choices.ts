import { leadChoicesOf, putLeadChoice, removeLeadChoice, tasksWithLeadChoices } from '@/db/queries/choices';
import { ASK } from '@/lib/engine/packs/toggles';
import { choiceAt, choicesFile, parseChoices, taskPlace } from '@/lib/engine/toggles/choices';
import { editsFor } from '@/lib/engine/toggles/edits';
import type { Held } from '@/lib/engine/toggles/entries';
import type { LeadChoice } from '@/lib/engine/toggles/lead-choice';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { editYamlFile } from '@/lib/system/yaml-edit';

export async function findLeadChoice(context: Context, task: string, id: string): Promise<LeadChoice | undefined> {
  return leadChoicesOf(await context.records(), task).find((choice) => choice.id === id);
}

/** For a lead's write. `ask` leaves the decision to whoever holds the task. */
export async function keepLeadChoice(context: Context, task: string, id: string, held: Held | null): Promise<void> {
  const db = await context.records();
  if (!held?.value || held.value === ASK) removeLeadChoice(db, task, id);
  else putLeadChoice(db, task, { id, value: held.value, reason: held.reason, actor: context.actor.name });
}

export async function requireNoLeadChoice(context: Context, task: string, id: string): Promise<void> {
  const choice = await findLeadChoice(context, task, id);
  if (!choice) return;
  throw new DeckError(
    'forbidden',
    `${choice.actor} set ${id} to ${choice.value} for ${task}, and only a lead undoes what a lead decided.`,
    'Ask a lead, and say why.',
  );
}

export function writeTaskEntry({ knowledge }: Context, task: string, id: string, held: Held): Promise<void> {
  const place = taskPlace(task);
  return editYamlFile(choicesFile(knowledge.workspace, place), (yaml) =>
    editsFor(choiceAt(parseChoices(yaml, []), place, id), held.value, held.reason ?? undefined),
  );
}

/** Writes again the file of a task, or of every task, that is gone, as after `git clean`. Reading commands see only files. */
export async function restoreLeadChoices(context: Context, only?: string): Promise<void> {
  const db = await context.records();
  for (const task of only === undefined ? tasksWithLeadChoices(db) : [only]) {
    if (isFile(choicesFile(context.knowledge.workspace, taskPlace(task)))) continue;
    for (const choice of leadChoicesOf(db, task)) await writeTaskEntry(context, task, choice.id, choice);
  }
}
