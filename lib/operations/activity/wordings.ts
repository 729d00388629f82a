import type { Wording } from '@/lib/engine/activity/wording';
import { operationsIn } from '@/lib/operations/operation';
import { MODULES } from './modules';

/** By the name in the audit trail. Two things are recorded that nobody calls. */
export const WORDINGS: ReadonlyMap<string, Wording> = new Map<string, Wording>([
  ...operationsIn(MODULES).flatMap(({ name, wording }) => (wording ? [[name, wording] as const] : [])),
  ['account.join', { verb: ['join', 'joined'], object: () => 'the team' }],
  [
    'state.remove_logs',
    { verb: ['remove', 'removed'], object: ({ get, subject }) => `${get('logs') || 'the logs'} older than ${subject}` },
  ],
]);
