import type { Criterion } from '@/lib/engine/board/criteria';
import type { Blocker, Link, Verdict } from '@/lib/engine/verdict/schema';
import { formatSource } from '@/lib/system/errors';
import type { Bundle, Freeze, Rung } from './schema';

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
  pending: 'Do not merge yet: a base or a head has moved on, or a check is still running.',
  not_ready: 'This change cannot merge yet.',
};

export const BLOCKER_WORDS: Record<Blocker['kind'], string> = {
  setup: 'Set-up fault',
  unreadable: 'Unreadable',
  board: 'Task unclear',
  apart: 'Not confirmed',
  mounted: 'Still mounted',
  origin: 'Not from CI',
  pending: 'Newer commit',
  base: 'No base',
  later: 'Later commit',
  weakened: 'Check weakened',
  undecided: 'Not decided',
  unchecked: 'Unchecked',
  diverged: 'Diverged',
  conflict: 'Conflict',
  behind: 'Base moved',
  question: 'Open question',
  veto: 'Vetoed',
  approval: 'Not approved',
  merged: 'Merged unverified',
  blocked: 'Could not run',
  failed: 'Failed',
  other_check: 'Failed on GitHub',
  awaited: 'Running on GitHub',
  dirty: 'Uncommitted',
  no_commit: 'No commit found',
  unlinked: 'Not linked',
  level: 'Level too low',
  no_evidence: 'No run',
  stale: 'Stale',
  missing: 'No result',
  nothing_passed: 'Nothing passed',
  criterion: 'Not accepted',
};

export const ORIGIN_WORDS = { ci: 'in CI', local: 'on a laptop' } as const;

/** Where the required checks passed, such as "5 in CI". Empty for a task that no pipeline has run. */
export function describeOrigins({ gates, runs }: Bundle['verification']): string[] {
  const passed = gates
    .flatMap(({ checks }) => checks)
    .filter(({ required, status }) => required && status === 'passed');
  if (![...runs, ...passed].some(({ origin }) => origin === 'ci')) return [];
  return Object.entries(ORIGIN_WORDS).flatMap(([origin, words]) => {
    const count = passed.filter((check) => check.origin === origin).length;
    return count > 0 ? [`${count} ${words}`] : [];
  });
}

export const RUNG_WORDS: Record<Rung['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  incomplete: 'incomplete',
  empty: 'no gates',
  inapplicable: 'no gate applies',
  above: 'above the level',
};

/** A claim's source in words; empty when it has none. */
export function describeLink({ run, source, toggle, repo, task, question }: Link): string {
  if (question) return `consultation ${question}`;
  if (run) return `run ${run}`;
  if (source) return formatSource(source);
  if (task) return `task ${task}`;
  return toggle ? `toggle ${toggle}` : repo ? `checkout of ${repo}` : '';
}

export function describeFreeze({ cause, at }: Freeze): string {
  return `Frozen at ${at}, when ${cause === 'done' ? 'the task was done' : 'it had merged'}. Later work does not change it.`;
}

export const describeCriterion = ({ text, by }: Criterion): string => (by ? `${text} (accepted by ${by})` : text);

export function describeCitation({
  kind,
  id,
  consultation,
  question,
  answer,
  answered_by,
}: Bundle['citations'][number]): string {
  const asked = question === null ? '' : `: ${question} ${answered_by ?? 'Somebody'} answered: ${answer}`;
  return `The ${kind} ${id} comes from the consultation ${consultation}${asked}`;
}
