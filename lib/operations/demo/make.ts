import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { realPath } from '@/lib/system/files';
import { fillFolder, holdsDemo } from './folder';
import { createHistory, TASKS } from './history';
import { Shop, shopFolders } from './shop';

export const makeDemo = defineOperation({
  name: 'demo.make',
  summary: 'A small shop to try deck on, with a history of real commits and runs',
  roles: MAY.administer,
  action: 'make the demo',
  runs: 'checkout',
  input: z.object({ dir: z.string().min(1, 'name a folder') }),
  output: z.object({
    root: z.string(),
    /** False when the folder held the demo already. It is then left as it is, and no task is listed. */
    created: z.boolean(),
    tasks: z.array(
      z.object({ id: z.string(), ready: z.boolean(), state: verdictSchema.shape.state, story: z.string() }),
    ),
  }),
  async run(context, input) {
    const dir = resolvePath(context.env, context.env.cwd, input.dir);
    if (holdsDemo(dir)) return { root: realPath(dir), created: false, tasks: [] };
    const scratch = mkdtempSync(path.join(tmpdir(), 'deck-demo-'));
    await fillFolder(dir, shopFolders(), async () => {
      const shop = new Shop(context, realPath(dir), scratch);
      await shop.createRepositories();
      await createHistory(shop);
      await requireVerdicts(shop);
    }).finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
    return {
      root: realPath(dir),
      created: true,
      tasks: TASKS.map((task) => ({ ...task, ready: task.state === 'ready' })),
    };
  },
});

/** The gates really ran, so they may have ended otherwise on this machine. The story is told only if it is true. */
async function requireVerdicts(shop: Shop): Promise<void> {
  for (const { id, state } of TASKS) {
    const { verdict } = await call(showBundle, shop.context(), { task: id });
    // A check that could not run leaves a task NOT READY too, and is in no story.
    if (verdict.state === state && !verdict.blockers.some(({ kind }) => ['blocked', 'manifest'].includes(kind)))
      continue;
    const message = `The demo was removed, because ${id} did not end as written: ${verdict.blockers[0]?.why ?? 'it is ready.'}`;
    throw new DeckError('unavailable', message, 'Check that bash, git, npm and Node 20 or later are on PATH.');
  }
}
