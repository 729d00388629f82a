import * as z from 'zod';
import { choicesFile, layerLabel, taskLayer, tasksWithChoices } from '@/lib/engine/toggles/choices';
import { entriesOf, revisionOf } from '@/lib/engine/toggles/entries';
import { settingSchema } from '@/lib/engine/toggles/resolve';
import { canonical } from '@/lib/engine/toggles/values';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { isFile } from '@/lib/system/files';
import { type Problem, problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { addressOf, hasRole, type LayerAddress, layerAddressSchema } from './change';
import { type ResolvedContext, resolveContext, toggleContextInput } from './context';
import { pastChangeOf } from './history';

const names = z.array(z.string());

const recordedChoiceSchema = settingSchema.extend({
  id: z.string(),
  /** Null where only a reason stands. */
  value: z.string().nullable(),
  /** The repository, scope or task. */
  name: z.string().nullable(),
  address: layerAddressSchema,
  /** For `seen`. An entry that is not listed has the revision `none`. */
  revision: z.string(),
  /** In this context. `elsewhere` is for another repository, scope or task, or where it is not read. */
  standing: z.enum(['wins', 'shadowed', 'elsewhere']),
  /** Null when it was last edited outside this deck's records. */
  by: z.object({ who: z.string(), when: z.string() }).nullable(),
});
export type RecordedChoice = z.output<typeof recordedChoiceSchema>;

const keyOf = (id: string, { at, team, task }: LayerAddress): string => JSON.stringify([id, at, team, task]);

/** Every choice in a file, with who made it and how it stands. */
async function recordedChoices(
  context: Context,
  { knowledge, toggles, repo }: ResolvedContext,
  unreadable: Problem[],
): Promise<RecordedChoice[]> {
  const { lastChoiceChanges } = await import('@/db/queries/toggles');
  const changes = lastChoiceChanges(await context.records()).map(pastChangeOf);
  const last = new Map(changes.map((change) => [keyOf(change.id, change), change]));
  // An id such as fix/a cannot be read back from its file's name, so the records supply it.
  const known = [...toggles.toggleContext.tasks, ...changes.flatMap(({ task }) => task ?? [])];
  const fileOf = (name: string): string => choicesFile(knowledge.workspace, taskLayer(name));
  const byFile = new Map([...tasksWithChoices(knowledge.workspace), ...known].map((name) => [fileOf(name), name]));
  const tasks = [...byFile].flatMap(([file, name]) => (isFile(file) ? name : []));
  return entriesOf(toggles, tasks, unreadable).flatMap((entry) => {
    const { id, fileLayer, reason, source: at } = entry;
    const toggle = toggles.catalog.toggles.get(id);
    if (!toggle) return [];
    const [address, revision, source] = [addressOf(fileLayer), revisionOf(entry), layerLabel(fileLayer)];
    const change = last.get(keyOf(id, address));
    const rank = toggles
      .stack(id, repo)
      .findIndex((setting) => setting.source === source && setting.at?.file === at.file);
    return {
      ...{
        id,
        value: entry.value && canonical(toggle, entry.value),
        reason,
        ...fileLayer,
        source,
        at,
        address,
        revision,
      },
      standing: rank === 0 ? 'wins' : rank > 0 ? 'shadowed' : 'elsewhere',
      by: change && revisionOf(change.after) === revision ? change : null,
    };
  });
}

export const listChoices = defineOperation({
  name: 'toggles.choices',
  summary: 'Every recorded choice with its author and revision, and the layers that the caller may write',
  roles: MAY.read,
  runs: 'checkout',
  input: toggleContextInput.extend({ id: z.string().optional() }),
  output: z.object({
    choices: z.array(recordedChoiceSchema),
    /** The scope in use, and the one that applies when none is given. */
    scope: z.string().nullable(),
    default_scope: z.string().nullable(),
    repos: names,
    scopes: names,
    profiles: names,
    /** Those with a choice of their own. */
    tasks: names,
    may_write: z.enum(['nothing', 'task', 'all']),
    /** False on a team server, whose own file takes no new choice. */
    machine: z.boolean(),
    /** Tasks' files that could not be read. */
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /choices',
    about: 'Every recorded choice, with its author and `revision`.',
    list: 'choices',
    query: ['id', 'repo', 'task', 'profile'],
  },
  async run(context, { id, ...input }) {
    const resolved = resolveContext(context.knowledge, input);
    const { workspace } = resolved.knowledge;
    const problems: Problem[] = [];
    const choices = await recordedChoices(context, resolved, problems);
    return {
      choices: choices.filter((choice) => id === undefined || choice.id === id),
      scope: workspace.activeScope?.name ?? null,
      default_scope: context.knowledge.workspace.activeScope?.name ?? null,
      repos: [...workspace.repos.keys()],
      scopes: [...workspace.scopes.keys()],
      profiles: [...resolved.toggles.catalog.profiles.keys()],
      tasks: unique(choices.flatMap(({ address }) => address.task ?? [])),
      may_write: hasRole(context, MAY.decide)
        ? ('all' as const)
        : hasRole(context, MAY.work)
          ? ('task' as const)
          : ('nothing' as const),
      machine: !workspace.hosted,
      problems,
    };
  },
});
