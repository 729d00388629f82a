import path from 'node:path';
import * as z from 'zod';
import { ALL, GUIDED_SETUP_SOURCE } from '@/lib/engine/workspace/selection';
import { noInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { runningAddress } from '@/lib/system/server-address';

export const showIdentity = defineOperation({
  name: 'workspace.identity',
  summary: 'What the workspace is called and where it is, even while its descriptor is broken',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({
    name: z.string(),
    root: z.string(),
    scope: z.string().nullable(),
    awaits_setup: z.boolean().default(false),
  }),
  run({ knowledge }) {
    const { root } = knowledge.location;
    const folder = path.basename(root);
    try {
      const { name, activeScope, source, descriptor } = knowledge.workspace;
      const awaits_setup = source === GUIDED_SETUP_SOURCE && !descriptor.exists;
      return { awaits_setup, name: name && name !== ALL ? name : folder, root, scope: activeScope?.name ?? null };
    } catch (error) {
      if (!isDeckError(error)) throw error;
      return { name: folder, root, scope: null };
    }
  },
});

export const dashboardAddress = defineOperation({
  name: 'workspace.address',
  summary: "Where the dashboard, or a task's page, is served: on the team server, else on this machine",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ task: taskInput.optional() }),
  output: z.object({ url: z.string(), server: z.enum(['team', 'local']) }),
  run({ team, knowledge }, { task }) {
    const teamAddress = team()?.address;
    const address = teamAddress ?? runningAddress(knowledge.location.stateDir);
    if (!address) {
      const next = 'Start one with "deck serve", or connect to your team\'s with "deck login URL".';
      throw new DeckError('unavailable', `No dashboard is serving ${knowledge.location.root}.`, next);
    }
    const page = task === undefined ? '/' : `/tasks/${encodeURIComponent(task)}`;
    return { url: new URL(page, address).href, server: teamAddress ? ('team' as const) : ('local' as const) };
  },
});
