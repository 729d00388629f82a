import { plural } from '@/lib/system/words';
import { answersOf, type Decisions, type ShownRun } from './outcome';
import type { Call, Run, Usage } from './run';

export const KIND_WORDS: Record<Run['kind'], string> = {
  ask: 'Second opinion',
  compare: 'Comparison',
  council: 'Council',
  delegate: 'Delegated edit',
  propose: 'Draft',
};

export const RUN_WORDS: Record<Run['status'], string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for its moderator',
  done: 'Complete',
  partial: 'Partial',
  failed: 'Failed',
  cancelled: 'Cancelled',
  interrupted: 'Interrupted',
};

export const CALL_WORDS: Record<Call['status'], string> = {
  running: 'Running',
  answered: 'Answered',
  failed: 'Failed',
  timeout: 'Timed out',
  bad_output: 'Unusable answer',
  cancelled: 'Cancelled',
};

const MODE_WORDS: Record<NonNullable<Decisions['mode']>, string> = {
  'multi-model': 'models of different providers answered',
  'single-model': 'no two known providers answered, so this is one view',
  'single-model-multi-role': 'no two known providers answered, so this is one view from several roles',
};

/** How much the run can be taken for. */
export function standingInWords(run: ShownRun): string {
  const { mode, parallel } = run.outcome;
  const tally = `${answersOf(run).length} of ${plural(run.seats.length, 'advisor')} answered${parallel ? ', in parallel' : ''}.`;
  return mode && run.seats.length > 1 ? `${tally} The mode is ${mode}: ${MODE_WORDS[mode]}.` : tally;
}

export function usageInWords(usage: Usage | null): string {
  if (!usage) return 'usage unknown';
  const tokens = `${usage.estimated ? 'an estimated ' : ''}${usage.input} tokens in, ${usage.output} out`;
  return `${tokens}; ${usage.usd === null ? 'price unknown' : `$${usage.usd.toFixed(2)} by the tool's own estimate`}`;
}

export const fallbackInWords = ({ requested, ran, why }: Run['fallbacks'][number]): string =>
  `${ran} ran in place of ${requested}: ${why}`;

export const secondsOf = ({ started, ended }: Pick<Call, 'started' | 'ended'>): number | null =>
  ended ? Math.round((Date.parse(ended) - Date.parse(started)) / 100) / 10 : null;
