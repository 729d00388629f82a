import { digest } from '@/lib/system/names';
import { oneLine } from '@/lib/system/words';
import type { Acknowledgement } from './schema';

const TRAILER = /^Acknowledged: ([0-9a-f]{16}) (.+?)\s*$/gm;

/** A trailer holds this in place of the change's id, which an agent could copy from the bundle. */
export const trailerDigest = (change: string, actor: string): string =>
  digest(`acknowledged ${change} ${actor}`).slice(0, 16);

export function trailerOf({ change, actor }: Omit<Acknowledgement, 'at'>): string {
  return `Acknowledged: ${trailerDigest(change, oneLine(actor))} ${oneLine(actor)}`;
}

/** The acknowledgements that commits carry, for a pipeline that has no other records. `change` is a trailer's digest. */
export function acknowledgementsIn(commits: readonly { message: string; at: string }[]): Acknowledgement[] {
  return commits.flatMap(({ message, at }) =>
    Array.from(message.matchAll(TRAILER), ([, change = '', actor = '']) => ({ change, actor, at })),
  );
}
