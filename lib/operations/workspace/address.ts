import * as z from 'zod';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { runningAddress } from '@/lib/system/running';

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
