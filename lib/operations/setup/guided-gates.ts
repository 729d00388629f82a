import * as z from 'zod';
import { commandOf, readGates } from '@/lib/engine/packs/gates';
import { ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import {
  gateIdFor,
  gateTitleFor,
  namesAfterEdit,
  type OwnGate,
  ownGates,
  ownGatesFile,
} from '@/lib/engine/setup/own-gates';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, planEdits } from '@/lib/system/file-plan';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { requireOwnCheckouts } from './own-checkouts';

const fields = z.object({
  command: z
    .string()
    .trim()
    .min(1, 'type the command that checks a change')
    .max(LIMITS.consultationLength)
    .transform((text) => text.replaceAll('\r\n', '\n')),
  repos: z.array(z.string()).min(1, 'tick one at least').transform(unique),
  outputs: z.array(z.string().trim().min(1)).transform(unique),
});
const output = z.object({ id: z.string(), file: z.string() });
const ADMIN_IN_CHECKOUT = { roles: MAY.administer, runs: 'checkout' } as const;

export const addGate = defineOperation({
  ...ADMIN_IN_CHECKOUT,
  name: 'gates.add',
  summary: "Write a command into the workspace's pack, as a gate on the lowest rung",
  action: 'add a gate',
  input: fields.partial({ outputs: true }),
  output,
  audit: { intent: () => ({ subject: 'gate' }), outcome: ({ id }) => ({ id }) },
  wording: { verb: ['add', 'added'], object: ({ get }) => (get('id') ? `the gate ${get('id')}` : 'a gate') },
  async run(context, { command, repos, outputs = [] }) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    const file = ownGatesFile(knowledge);
    if (!file)
      throw new DeckError(
        'not_found',
        'This workspace has no pack of its own.',
        'Name a collection in the first step, or run "deck pack new all/default".',
      );
    const gates = knowledge.part(readGates);
    const twin = ownGates(knowledge).find((gate) => commandOf(gate) === command);
    if (twin)
      throw new DeckError(
        'conflict',
        `The gate ${twin.id} runs this command already.`,
        'Change that gate to run it in other repositories.',
      );
    const id = gateIdFor(
      command,
      gates.map((gate) => gate.id),
    );
    // On a higher rung it would stand over an empty one, and no rung would count as reached.
    const [from_level] = ladderOf(knowledge.part(readCatalog));
    const lists = Object.entries({ only_repos: onlyReposOf(context, repos), outputs }).filter(
      ([, list]) => list.length > 0,
    );
    const value = { id, title: gateTitleFor(command), from_level, per_repo: command, ...Object.fromEntries(lists) };
    await applyFiles([planEdits(file, [{ append: ['gates'], value }])]);
    return { id, file };
  },
});

export const changeGate = defineOperation({
  ...ADMIN_IN_CHECKOUT,
  name: 'gates.change',
  summary: "Correct the command, the repositories or the outputs of a gate in the workspace's pack",
  action: 'change a gate',
  input: fields.partial().extend({ id: z.string() }),
  output,
  audit: { intent: ({ id }) => ({ subject: id }) },
  wording: { verb: ['change', 'changed'], object: ({ subject }) => `the gate ${subject}` },
  async run(context, { id, command, repos, outputs }) {
    const gate = requireOwnGate(context, id);
    const { file, keys, entry } = gate;
    const taken = context.knowledge.part(readGates).map((each) => each.id);
    const isNew = command !== undefined && command !== commandOf(gate);
    const wanted = {
      ...(isNew && { ...namesAfterEdit(gate, command, taken), per_repo: command }),
      ...(repos && { only_repos: onlyReposOf(context, repos) }),
      ...(outputs && { outputs }),
    };
    const edits = Object.entries(wanted).flatMap(([key, value]): YamlEdit[] => {
      if (JSON.stringify(value) === JSON.stringify(entry[key as keyof typeof wanted] ?? [])) return [];
      return [value.length > 0 ? { set: [...keys, key], value } : { remove: [...keys, key] }];
    });
    await applyFiles([planEdits(file, edits)]);
    return { id: wanted.id ?? id, file };
  },
});

export const removeGate = defineOperation({
  ...ADMIN_IN_CHECKOUT,
  name: 'gates.remove',
  summary: "Take a gate out of the workspace's pack",
  action: 'remove a gate',
  input: z.object({ id: z.string() }),
  output,
  form: true,
  audit: { intent: ({ id }) => ({ subject: id }) },
  wording: { verb: ['remove', 'removed'], object: ({ subject }) => `the gate ${subject}` },
  async run(context, { id }) {
    const { file, keys } = requireOwnGate(context, id);
    await applyFiles([planEdits(file, [{ remove: keys }])]);
    return { id, file };
  },
});

function requireOwnGate(context: Context, id: string): OwnGate {
  requireOwnCheckouts(context);
  const gate = ownGates(context.knowledge).find((each) => each.id === id);
  if (gate) return gate;
  const message = `The workspace's own pack has no gate ${id} that can be changed here.`;
  throw new DeckError('not_found', message, 'Load the page again. Any other gate is changed in its file.');
}

/** Empty for all, so that the gate covers those that come later too. */
function onlyReposOf({ knowledge: { workspace } }: Context, repos: string[]): string[] {
  for (const name of repos) requireRepo(workspace, name);
  return repos.length < workspace.repos.size ? repos : [];
}
