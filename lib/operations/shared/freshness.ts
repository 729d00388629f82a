import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';

/** `live` waits for every source. `recent`, for a page, reuses a young answer and does not wait long for a new one. */
export type Freshness = 'live' | 'recent';

const RECENT_MS = 30_000;
const PAGE_WAIT_MS = 1200;

// On globalThis because Next loads this module once for each of its bundles.
const shared = globalThis as { deckFetches?: Map<string, Promise<void>> };

export function isRecent(epochMs: number): boolean {
  const age = Date.now() - epochMs;
  return age >= 0 && age < RECENT_MS;
}

/** Whether a read ended within a page's patience. If not it goes on, and then calls `late`. One runs for each key. */
export async function waitBriefly(
  key: string,
  read: () => Promise<void>,
  late?: () => Promise<void>,
): Promise<boolean> {
  shared.deckFetches ??= new Map();
  const fetches = shared.deckFetches;
  const running = fetches.get(key) ?? read().finally(() => fetches.delete(key));
  fetches.set(key, running);
  if (await Promise.race([running.then(() => true), sleep(PAGE_WAIT_MS, false, { ref: false })])) return true;
  running.then(late).catch(console.error);
  return false;
}

export const freshnessInput = z.enum(['live', 'recent']).default('live');
