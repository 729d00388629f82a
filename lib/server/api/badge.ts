import { makeBadge } from 'badge-maker';
import { VERDICT_WORDS } from '@/lib/engine/bundles/words';
import type { Badge } from '@/lib/operations/bundles/badge';

export const SVG = 'image/svg+xml';

/** Only a plain READY is green. */
const COLORS: Record<Badge['state'], string> = {
  ready: 'brightgreen',
  ready_with_waivers: 'orange',
  pending: 'grey',
  not_ready: 'red',
  unknown: 'lightgrey',
};

export function badgeImage({ task, state }: Badge): Response {
  const message = state === 'unknown' ? 'unknown' : VERDICT_WORDS[state];
  return new Response(makeBadge({ label: task, message, color: COLORS[state] }), {
    // An image proxy, such as GitHub's, would go on showing an earlier green.
    headers: { 'content-type': `${SVG}; charset=utf-8`, 'cache-control': 'no-cache, no-store, max-age=0' },
  });
}
