import * as z from 'zod';
import { plural, unique } from '@/lib/system/words';
import {
  type AdvisorRun,
  advisorRunSchema,
  confidenceSchema,
  type ExecutorCall,
  type Ruling,
  rulingSchema,
  type Usage,
  usageSchema,
} from './run';

const names = z.array(z.string());

/** `decisions.json`. */
const runOutcomeSchema = z.object({
  /** Null while nobody has answered. */
  mode: z.enum(['multi-model', 'single-model', 'single-model-multi-role']).nullable(),
  decision: z.string().nullable(),
  confidence: confidenceSchema.nullable(),
  participants: z.array(
    z.object({
      executor: z.string(),
      provider: z.string().nullable(),
      role: z.string().nullable(),
      run_id: z.string(),
      status: z.string(),
    }),
  ),
  agreements: names,
  disagreements: rulingSchema.shape.disagreements,
  fallbacks: advisorRunSchema.shape.fallbacks,
  open_questions: names,
  verification: names,
  status: advisorRunSchema.shape.status,
  risks: names,
  /** The recorded times of the first answers all overlap. */
  parallel: z.boolean(),
  usage: usageSchema.nullable(),
});
type RunOutcome = z.infer<typeof runOutcomeSchema>;

export const runWithOutcomeSchema = advisorRunSchema.extend({ outcome: runOutcomeSchema });
export type RunWithOutcome = z.infer<typeof runWithOutcomeSchema>;

/** Each seat's last answer, or its last try when it gave none. */
export function lastCallPerSeat({ seats, calls }: AdvisorRun): ExecutorCall[] {
  return seats.flatMap(({ seat }) => {
    const own = calls.filter((call) => call.seat === seat);
    return own.findLast(({ status }) => status === 'answered') ?? own.at(-1) ?? [];
  });
}

export const answersOf = (run: AdvisorRun): ExecutorCall[] =>
  lastCallPerSeat(run).filter(({ status }) => status === 'answered');

/** By who answered, not by who was asked. An unknown provider may be the same as any other. */
function modeOf(answers: readonly ExecutorCall[]): RunOutcome['mode'] {
  if (answers.length === 0) return null;
  if (unique(answers.flatMap(({ provider }) => provider ?? [])).length > 1) return 'multi-model';
  return unique(answers.flatMap(({ role }) => role ?? [])).length > 1 ? 'single-model-multi-role' : 'single-model';
}

export function ranInParallel(calls: readonly ExecutorCall[]): boolean {
  const overlap = (a: ExecutorCall, b: ExecutorCall): boolean => a === b || (b.ended !== null && a.started < b.ended);
  return calls.length > 1 && calls.every((a) => calls.every((b) => overlap(a, b)));
}

function totalUsage(calls: readonly ExecutorCall[]): Usage | null {
  const used = calls.flatMap(({ usage }) => usage ?? []);
  if (used.length === 0) return null;
  const sum = (key: 'input' | 'output' | 'cache_read' | 'usd'): number =>
    used.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return {
    input: sum('input'),
    output: sum('output'),
    cache_read: sum('cache_read'),
    // A part of the price is not the price.
    usd: calls.every(({ usage }) => usage?.usd != null) ? sum('usd') : null,
    estimated: used.some(({ estimated }) => estimated),
  };
}

function participantOf({ executor, provider, role, id, status }: ExecutorCall): RunOutcome['participants'][number] {
  return { executor, provider, role, run_id: id, status };
}

export function withOutcome(run: AdvisorRun): RunWithOutcome {
  const answers = answersOf(run);
  const mode = modeOf(answers);
  const last = run.rulings.at(-1);
  // A moderator may use the word, which one model cannot earn by agreeing with itself.
  const ruling: Ruling | undefined =
    last && mode !== 'multi-model' ? JSON.parse(JSON.stringify(last).replace(/consensus/gi, 'agreement')) : last;
  const sole = answers.length === 1 ? answers[0]?.position : undefined;
  const nameOf = (advisor: string): string =>
    answers.find(({ seat }) => seat === advisor.replace(/^advisor /i, ''))?.executor ?? advisor;
  const outcome: RunOutcome = {
    mode,
    decision: ruling?.conclusion ?? sole?.conclusion ?? null,
    confidence: ruling?.confidence ?? sole?.confidence ?? null,
    participants: run.seats.flatMap(({ seat }) => {
      const byExecutor = new Map(run.calls.filter((call) => call.seat === seat).map((call) => [call.executor, call]));
      return [...byExecutor.values()].map(participantOf);
    }),
    agreements: ruling?.agreements ?? [],
    disagreements: (ruling?.disagreements ?? []).map((each) => ({
      ...each,
      positions: each.positions.map(({ advisor, stance }) => ({ advisor: nameOf(advisor), stance })),
    })),
    fallbacks: run.fallbacks,
    open_questions: ruling?.open_questions ?? [],
    verification: ruling?.verification ?? [],
    status: run.status,
    risks: ruling?.risks ?? unique(answers.flatMap(({ position }) => position?.risks ?? [])),
    parallel: ranInParallel(
      run.calls.filter(({ round, seat, status }) => round === 1 && seat && status === 'answered'),
    ),
    usage: totalUsage(run.calls),
  };
  return { ...run, outcome };
}

export const KIND_WORDS: Record<AdvisorRun['kind'], string> = {
  ask: 'Second opinion',
  compare: 'Comparison',
  council: 'Council',
  delegate: 'Delegated edit',
  propose: 'Draft',
};

export const RUN_WORDS: Record<AdvisorRun['status'], string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for its moderator',
  done: 'Complete',
  partial: 'Partial',
  failed: 'Failed',
  cancelled: 'Cancelled',
  interrupted: 'Interrupted',
};

export const CALL_WORDS: Record<ExecutorCall['status'], string> = {
  running: 'Running',
  answered: 'Answered',
  failed: 'Failed',
  timeout: 'Timed out',
  bad_output: 'Unusable answer',
  cancelled: 'Cancelled',
};

const MODE_WORDS: Record<NonNullable<RunOutcome['mode']>, string> = {
  'multi-model': 'models of different providers answered',
  'single-model': 'no two known providers answered, so this is one view',
  'single-model-multi-role': 'no two known providers answered, so this is one view from several roles',
};

/** How much the run can be taken for. */
export function participationInWords(run: RunWithOutcome): string {
  const { mode, parallel } = run.outcome;
  const tally = `${answersOf(run).length} of ${plural(run.seats.length, 'advisor')} answered${parallel ? ', in parallel' : ''}.`;
  return mode && run.seats.length > 1 ? `${tally} The mode is ${mode}: ${MODE_WORDS[mode]}.` : tally;
}

export function usageInWords(usage: Usage | null): string {
  if (!usage) return 'usage unknown';
  const tokens = `${usage.estimated ? 'an estimated ' : ''}${usage.input} tokens in, ${usage.output} out`;
  return `${tokens}; ${usage.usd === null ? 'price unknown' : `$${usage.usd.toFixed(2)} by the tool's own estimate`}`;
}

export const fallbackInWords = ({ requested, ran, why }: AdvisorRun['fallbacks'][number]): string =>
  `${ran} ran in place of ${requested}: ${why}`;

export const secondsOf = ({ started, ended }: Pick<ExecutorCall, 'started' | 'ended'>): number | null =>
  ended ? Math.round((Date.parse(ended) - Date.parse(started)) / 100) / 10 : null;
