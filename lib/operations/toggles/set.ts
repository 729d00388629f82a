import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { toggleDependents } from '@/lib/engine/gates/toggle-effects';
import { requireToggle } from '@/lib/engine/packs/toggles';
import {
  type Choices,
  choiceAt,
  choicesFile,
  describeLayer,
  type FileLayer,
  layerLabel,
  parseChoices,
} from '@/lib/engine/toggles/choices';
import {
  type ChoiceEntry,
  type EntryValue,
  editsFor,
  entryAt,
  entryValueSchema,
  requireRevision,
  revisionOf,
} from '@/lib/engine/toggles/entries';
import { enforcedSchema, settingSchema, Toggles } from '@/lib/engine/toggles/resolve';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { addToOutbox } from '@/lib/operations/team/outbox';
import type { Team } from '@/lib/services/team';
import { isUnreachable } from '@/lib/services/team-client';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { editYamlFile, type YamlEdit } from '@/lib/system/yaml-edit';
import {
  addressOf,
  allowedChange,
  type ChoiceChange,
  changeInput,
  hasRole,
  layerAddressSchema,
  layerInput,
  type OpenedLayer,
  openLayer,
  valueInput,
} from './change';
import { findLeadChoice, restoreLeadChoices, saveLeadChoice, withTaskLayer } from './task-layer';

export const choiceResultSchema = layerAddressSchema.extend({
  id: z.string(),
  /** The layer in words. */
  layer: z.string(),
  file: z.string(),
  before: entryValueSchema,
  /** Read back from the file. */
  after: entryValueSchema,
  revision: z.string(),
  /** What applies now at that layer's repository and scope. */
  applies: settingSchema.nullable(),
  /** A stronger layer wins over the value that was set. */
  shadowed: z.boolean(),
  /** Gates serve other values of this toggle, and none serves this one. */
  unserved: z.boolean(),
  enforced: enforcedSchema,
});
type ChoiceResult = z.input<typeof choiceResultSchema>;

/** History is read from these notes. */
const choiceAudit = {
  intent: ({ id, task, why }: { id: string; task?: string | undefined; why?: string | undefined }) => ({
    subject: id,
    task,
    detail: { why },
  }),
  outcome: ({ layer, at, team, task, before, after }: ChoiceResult) => ({ layer, at, team, task, before, after }),
};

export const setToggle = defineOperation({
  name: 'toggles.set',
  summary: 'Record a value, with its reason, at one layer',
  roles: MAY.work,
  action: 'set a toggle',
  runs: 'checkout',
  input: layerInput.extend({ ...changeInput.shape, value: valueInput }),
  output: choiceResultSchema,
  api: {
    route: 'PUT /toggles/{id}',
    about: 'As `deck toggle set`.',
    body: ['value', 'why', 'at', 'team', 'task', 'seen'],
  },
  audit: choiceAudit,
  wording: {
    verb: ['set', 'set'],
    object: ({ subject: id, get }) =>
      `${id}${clause(' to ', get('after', 'value'))}${clause(' at ', get('layer'))}${clause('; it was ', get('before', 'value'))}`,
    about: 'toggle',
  },
  run: writeChoice,
});

export const unsetToggle = defineOperation({
  name: 'toggles.unset',
  summary: 'Withdraw a value and its reason from one layer',
  roles: MAY.work,
  action: "withdraw a toggle's value",
  runs: 'checkout',
  input: layerInput.extend(changeInput.omit({ value: true }).shape),
  output: choiceResultSchema,
  api: {
    route: 'DELETE /toggles/{id}',
    about: 'As `deck toggle unset`.',
    query: ['why', 'at', 'team', 'task', 'seen'],
  },
  audit: choiceAudit,
  wording: {
    verb: ['withdraw', 'withdrew'],
    object: ({ subject: id, get }) =>
      `the value${clause(' ', get('before', 'value'))} of ${id}${clause(' at ', get('layer'))}`,
    about: 'toggle',
  },
  run: (context, input) => writeChoice(context, { ...input, value: null }),
});

export function planChange(choices: Choices, fileLayer: FileLayer, { id, value, why, seen }: ChoiceChange): YamlEdit[] {
  requireRevision(entryAt(choices, fileLayer, id), seen);
  const edits = editsFor(choiceAt(choices, fileLayer, id), value, why);
  if (value !== null || edits.length > 0) return edits;
  const next = `"deck toggle explain ${id}" shows the layers that hold a value.`;
  throw new DeckError('not_found', `Nothing is recorded for ${id} at ${describeLayer(fileLayer)}.`, next);
}

/** How an entry stands in `now`, which has the file after the change. */
export function describeChange(
  { knowledge, fileLayer, repo }: OpenedLayer,
  now: Toggles,
  id: string,
  before: EntryValue,
): ChoiceResult {
  const after = entryAt(now.choices(fileLayer), fileLayer, id);
  const file = choicesFile(knowledge.workspace, fileLayer);
  const [winner] = now.stack(id, repo);
  const { unserved, enforced } = toggleDependents(
    now,
    requireToggle(now.catalog, id),
    fileLayer.layer === 'repo' ? repo : null,
  );
  return {
    id,
    layer: describeLayer(fileLayer),
    ...addressOf(fileLayer),
    file,
    before,
    after,
    revision: revisionOf(after),
    enforced,
    applies: now.masked(id, now.find(id, repo)),
    shadowed: after.value !== null && (winner?.at?.file !== file || winner.source !== layerLabel(fileLayer)),
    unserved: after.value !== null && unserved.includes(after.value),
  };
}

/** Sets a value or withdraws it. What the caller saw is compared under the file's lock. */
async function writeChoice(context: Context, given: z.output<typeof layerInput> & ChoiceChange): Promise<ChoiceResult> {
  const input = await withTaskLayer(context, given, [given]);
  const at = openLayer(context, input);
  const { knowledge, toggles, fileLayer } = at;
  const change = allowedChange(context, at, input);
  const task = fileLayer.layer === 'task' ? fileLayer.name : null;
  // A session that nobody named is this machine's alone.
  const isTask = task !== NO_SESSION && Boolean(input.task ?? input.session ?? context.env.vars.DECK_SESSION);
  const team = task !== null && isTask ? context.team() : null;
  const entry = entryAt(toggles.choices(fileLayer), fileLayer, change.id);
  let [before, recorded]: [EntryValue, EntryValue | null | undefined] = [entry, null];
  if (task !== null && team) recorded = await sendToTeamServer(context, team, task, entry, change);
  else if (task !== null) {
    await restoreLeadChoices(context, task);
    recorded = await findLeadChoice(context, task, change.id);
  }
  await editYamlFile(choicesFile(knowledge.workspace, fileLayer), (yaml) => {
    const choices = parseChoices(yaml, []);
    before = entryAt(choices, fileLayer, change.id);
    if (before.value !== null || change.value !== null || !recorded?.value)
      return planChange(choices, fileLayer, change);
    // Only the records have it.
    before = { value: recorded.value, reason: recorded.reason };
    return [];
  });
  const result = describeChange(at, new Toggles(knowledge, toggles.toggleContext), change.id, before);
  // With a team server the token says who is a lead, so the record is the server's alone.
  if (task !== null && hasRole(context, MAY.decide))
    await saveLeadChoice(context, task, change.id, team ? null : result.after);
  return result;
}

export const sendChoice = defineOperation({
  name: 'toggles.send',
  summary: "Judge a choice that a machine makes for a task, and keep it if it is a lead's or replaces one that is here",
  roles: MAY.sendEvidence,
  action: 'set a toggle',
  runs: 'records',
  input: changeInput.extend({ task: taskInput }),
  /** `replaced` is what the server held. */
  output: z.object({ replaced: entryValueSchema }),
  async run(given, { task, seen, ...change }) {
    // The machine has found the task, perhaps by a branch that no server sees.
    const context = { ...given, taskAtHand: task };
    const input = { task, repo: null, team: false };
    const at = openLayer(context, input);
    const { value, reason } = entryAt(at.toggles.choices(at.fileLayer), at.fileLayer, change.id);
    const answer = { replaced: { value, reason } };
    // A pipeline holds no task, and its choices last for one job.
    if (context.actor.role === 'ci') return answer;
    await withTaskLayer(context, input, [change]);
    if (value === null && (change.value === null || !hasRole(context, MAY.decide))) return answer;
    // The machine's collection may declare a toggle or a value that the server's lacks.
    const problems: Problem[] = [];
    if (!collectProblem(problems, () => allowedChange(context, at, change))) {
      const next = 'Set it again once the collection on the server allows it.';
      const message = `The choice holds on this machine only. On the team server: ${problems[0]?.message}`;
      context.knowledge.warnings.push({ message, next });
      return answer;
    }

    const entry = { ...input, id: change.id, why: change.why, seen: value === null ? undefined : seen };
    await (change.value === null
      ? call(unsetToggle, context, entry)
      : call(setToggle, context, { ...entry, value: change.value }));
    return answer;
  },
});

/** Has the team server judge a change of `entry`, and returns what it held. While it cannot be asked, the change waits. */
async function sendToTeamServer(
  context: Context,
  team: Team,
  task: string,
  entry: ChoiceEntry,
  change: ChoiceChange,
): Promise<EntryValue | null> {
  requireRevision(entry, change.seen);
  const input = { task, id: change.id, value: change.value, why: change.why, seen: change.seen };
  try {
    return (await call(sendChoice, context, input)).replaced;
  } catch (error) {
    if (!isUnreachable(error) && !(isDeckError(error) && error.code === 'unauthenticated')) throw error;
    // Only the server can tell whether there is anything to withdraw.
    if (change.value === null && entry.value === null) throw error;
    // What waits is sent as the token's own, and the token may be a lead's.
    if (context.actor.role === 'agent') return null;
    const subject = `the choice ${change.id}: ${change.value ?? '(nothing)'} for ${task}`;
    await addToOutbox(context, team, { subject, operation: sendChoice.name, input });
    return null;
  }
}
