import { setTimeout as sleep } from 'node:timers/promises';
import { fetchSeconds } from '@/lib/engine/hosting/collection-settings';
import { isTeamServer } from '@/lib/engine/workspace/location';
import type { Context } from '@/lib/operations/context';
import { syncClone } from './sync';

/** A team server's timer. It starts with a fetch, which also finishes what a killed server left. */
export async function followCollection(contextOf: () => Context, stopping: AbortSignal): Promise<void> {
  while (!stopping.aborted && isTeamServer(contextOf().env)) {
    await syncClone(contextOf()).catch(console.error);
    await sleep(fetchSeconds(contextOf().knowledge) * 1000, null, { signal: stopping }).catch(() => {});
  }
}
