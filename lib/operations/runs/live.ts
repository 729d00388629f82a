import type { Context } from '@/lib/operations/context';
import { APPEND_LOG, sendLog } from '@/lib/operations/team/logs';
import { deliver, post } from '@/lib/operations/team/outbox';
import { send } from '@/lib/operations/team/send';
import type { Team } from '@/lib/services/team/connection';
import { runSubject } from './record';

const TICK_MS = 1000;

/** Call before the results are stored, so that no result reaches the server ahead of its log. */
export async function postLogs(context: Context, team: Team, id: string, checks: readonly string[]): Promise<void> {
  for (const check of checks)
    await post(context, team, { subject: runSubject(id), operation: APPEND_LOG, input: { id, check } });
}

/** Keeps the server's page of a run alive: its heartbeat, and the logs of the checks under way. Returns the way to stop. */
export function showLive(context: Context, team: Team, id: string, running: ReadonlySet<string>): () => void {
  const manner = { repeatable: true, awaited: false, finished: false };
  let isBusy = false;
  const tick = async (): Promise<void> => {
    if (await deliver(context, team, false)) return;
    await send(team, 'runs.record', { input: { id, running: [...running] } }, manner);
    for (const check of [...running]) await sendLog(context, team, { id, check }, manner);
  };
  const timer = setInterval(async () => {
    if (isBusy) return;
    isBusy = true;
    // None of this is evidence. The whole log goes with its result.
    await tick().catch(() => {});
    isBusy = false;
  }, TICK_MS);
  return () => clearInterval(timer);
}
