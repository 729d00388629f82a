import type { Context } from '@/lib/operations/context';
import { runningAddress } from '@/lib/system/server-address';

/** The address of a page: on the team server, else on the server that runs on this machine. Null when there is none. */
export function pageUrl(context: Context, path: string): string | null {
  const address = context.team()?.address ?? runningAddress(context.knowledge.location.stateDir);
  return address && new URL(path, address).href;
}
