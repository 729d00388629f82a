import path from 'node:path';
import * as z from 'zod';
import { pendingQuestions } from '@/lib/engine/toggles/questions';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolveContext, withTask } from '@/lib/operations/toggles/context';

const ALWAYS_SHOWN = ['gate_level', 'deploy_mode', 'target'];
const valuesSchema = z.array(z.object({ id: z.string(), value: z.string() }));

export const showStatus = defineOperation({
  name: 'status.show',
  summary: 'Where the caller stands and what is decided there, in brief. It needs no records',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    workspace: z.string(),
    scope: z.string().nullable(),
    repo: z.string().nullable(),
    profile: z.string(),
    values: valuesSchema,
    pending: z.number(),
    task_values: valuesSchema,
  }),
  async run(context) {
    const { knowledge } = context;
    const { workspace, location } = knowledge;
    requireDescriptor(workspace);
    const { toggles, repo } = resolveContext(knowledge, await withTask(context, {}));
    const settings = [...toggles.catalog.toggles.keys()].flatMap((id) => {
      const setting = toggles.masked(id, toggles.find(id, repo));
      return setting ? [{ id, ...setting }] : [];
    });
    return {
      workspace: location.selection?.workspace ?? path.basename(location.root),
      scope: workspace.activeScope?.name ?? null,
      repo,
      profile: toggles.profile.name,
      values: ALWAYS_SHOWN.flatMap((shown) => settings.filter(({ id }) => id === shown)),
      pending: pendingQuestions(toggles, repo).length,
      task_values: settings.filter(({ layer }) => layer === 'task'),
    };
  },
});
