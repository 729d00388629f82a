import { formatSource } from '@/lib/system/errors';
import type { Blocker, Link, Rung, Verdict } from './schema';

/** The wording that the terminal, Markdown and the page share. */
export const VERDICT_WORDS: Record<Verdict['state'], string> = {
  ready: 'READY',
  ready_with_waivers: 'READY with waivers',
  pending: 'PENDING',
  not_ready: 'NOT READY',
};

/** The verdict for a reader who is new to deck. */
export const VERDICT_MEANINGS: Record<Verdict['state'], string> = {
  ready: 'This change can merge.',
  ready_with_waivers: 'This change can merge, because a lead accepted what stood in its way.',
  pending: 'Do not merge yet: there is a newer commit that has not been verified.',
  not_ready: 'This change cannot merge yet.',
};

export const BLOCKER_WORDS: Record<Blocker['kind'], string> = {
  setup: 'Set-up fault',
  unreadable: 'Unreadable',
  pending: 'Newer commit',
  blocked: 'Could not run',
  failed: 'Failed',
  dirty: 'Uncommitted',
  no_commit: 'No commit found',
  unlinked: 'Not linked',
  level: 'Level too low',
  no_evidence: 'No run',
  stale: 'Stale',
  missing: 'No result',
  nothing_passed: 'Nothing passed',
};

export const RUNG_WORDS: Record<Rung['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  incomplete: 'incomplete',
  empty: 'no gates',
  inapplicable: 'no gate applies',
  above: 'above the level',
};

/** A claim's source in words; empty when it has none. */
export function describeLink({ run, source, toggle, repo }: Link): string {
  if (run) return `run ${run}`;
  if (source) return formatSource(source);
  return toggle ? `toggle ${toggle}` : repo ? `checkout of ${repo}` : '';
}
