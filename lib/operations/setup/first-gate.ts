import path from 'node:path';
import * as z from 'zod';
import { prose } from '@/lib/engine/consultations/draft';
import { readGates } from '@/lib/engine/gates/load';
import { configFile } from '@/lib/engine/packs/detect';
import { readPacks } from '@/lib/engine/packs/load';
import { ladderOf, readCatalog } from '@/lib/engine/toggles/catalog';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, planEdits } from '@/lib/system/file-plan';
import { oneLine } from '@/lib/system/words';
import { requireOwnCheckouts } from './adopt';

export const addFirstGate = defineOperation({
  name: 'gates.add',
  summary: "Write a command into the workspace's pack, as a gate on the lowest rung",
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({ command: prose, repos: z.array(z.string()).min(1, 'tick a repository') }),
  output: z.object({ id: z.string(), file: z.string() }),
  audit: { intent: () => ({ subject: 'gate' }), outcome: ({ id }) => ({ id }) },
  async run(context, { command, repos }) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    const { workspace } = knowledge;
    for (const name of repos) requireRepo(workspace, name);
    const shared = knowledge.part(readPacks).packs.filter(({ kind, scope }) => kind === 'layer' && scope === null);
    const pack = shared.find(({ dir }) => dir === path.dirname(workspace.descriptor.file)) ?? shared.at(-1);
    if (!pack)
      throw new DeckError(
        'not_found',
        'This workspace has no pack of its own.',
        'Make one with "deck pack new all/default".',
      );

    const taken = new Set(knowledge.part(readGates).map(({ id }) => id));
    const stem =
      /\b(test|lint|typecheck|build|check)\b/.exec(command)?.[0] ?? /[a-z][\w-]*/.exec(command)?.[0] ?? 'check';
    let id = stem;
    for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`;
    // On a higher rung it would stand over an empty one, and no rung would count as reached.
    const [from_level] = ladderOf(knowledge.part(readCatalog));
    const only = repos.length < workspace.repos.size && { only_repos: repos };
    const value = { id, title: oneLine(command).slice(0, 60), from_level, per_repo: command, ...only };
    const file = configFile(pack.dir, 'gates');
    await applyFiles([planEdits(file, [{ append: ['gates'], value }])]);
    return { id, file };
  },
});
