import { formatSource } from '@/lib/system/errors';
import type { Link, Rung, Verdict } from './schema';

/** The wording that the terminal, Markdown and the page share. */
export const VERDICT_WORDS: Record<Verdict['state'], string> = {
  ready: 'READY',
  ready_with_waivers: 'READY with waivers',
  pending: 'PENDING',
  not_ready: 'NOT READY',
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
