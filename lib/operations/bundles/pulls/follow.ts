import * as z from 'zod';
import { unpack } from '@/lib/engine/bundles/packed';
import { githubHosts } from '@/lib/engine/change/hosts';
import { readTaskRecords } from '@/lib/operations/bundles/task-records';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { Freshness } from '@/lib/operations/shared/freshness';
import { findCredential } from '@/lib/services/http/token';
import { lookUpPulls, refreshPulls, searcher } from './fetch';
import { recordPulls } from './record';

/**
 * Brings a task's pull requests up to date, wherever its records are. `anew` asks from the start, and follows the task
 * from now on. Returns false while the answer is still on its way.
 */
export async function followPulls(context: Context, task: string, how: Freshness | 'anew'): Promise<boolean> {
  const team = context.team();
  if (!team) return how === 'anew' ? lookUpPulls(context, task).then(() => true) : refreshPulls(context, task, how);
  const { records, role, neighbours } = await call(readTaskRecords, context, { task });
  if (team.failure || (how !== 'anew' && !records.pulls)) return true;
  // A checkout knows its remotes, and a pipeline's token may reach what the server's does not.
  if (recordPulls.roles.includes(role) && (await hasGitHubToken(context)))
    await searcher(context, how === 'anew')(unpack(records), neighbours.longer);
  else await call(askForPulls, context, { task, anew: how === 'anew' });
  return true;
}

export const askForPulls = defineOperation({
  name: 'pulls.refresh',
  summary: "Have the keeper of the records ask GitHub about a task's pull requests",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput, anew: z.boolean().default(false) }),
  output: z.object({}),
  run: (context, { task, anew }) => followPulls(context, task, anew ? 'anew' : 'live').then(() => ({})),
});

export async function hasGitHubToken({ knowledge, env }: Context): Promise<boolean> {
  for (const { name, tokenCommand } of knowledge.part(githubHosts)) {
    if (await findCredential({ type: 'github', hosts: [name], command: tokenCommand }, env).catch(() => null))
      return true;
  }
  return false;
}
