import * as z from 'zod';
import { hold, holderOf } from '@/lib/engine/mounts/holders';
import { changeMounts } from '@/lib/engine/mounts/journal';
import { TERMINAL } from '@/lib/engine/mounts/manifest';
import { noteWindow } from '@/lib/engine/mounts/window';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const holdMounts = defineOperation({
  name: 'mounts.hold',
  summary: "Add an agent's session to the holders of this terminal's mounts",
  roles: MAY.work,
  action: 'hold a mount',
  runs: 'checkout',
  input: z.object({ session_id: z.string().optional() }),
  output: z.object({ holder: z.string(), held: z.array(z.string()) }),
  async run({ knowledge, env }, { session_id }) {
    const holder = holderOf(env.vars, session_id);
    if (holder === TERMINAL) return { holder, held: [] };
    const { location } = knowledge;
    const held = await changeMounts(knowledge, { dryRun: false }, async ({ change }) =>
      hold(change, knowledge.session, holder),
    );
    for (const task of held) await noteWindow(location.stateDir, task, { holder });
    return { holder, held };
  },
});
