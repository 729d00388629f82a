import * as z from 'zod';
import { unique } from '@/lib/system/words';
import {
  type Call,
  confidenceSchema,
  type Ruling,
  type Run,
  rulingSchema,
  runSchema,
  type Usage,
  usageSchema,
} from './run';

const names = z.array(z.string());

/** `decisions.json`. */
export const decisionsSchema = z.object({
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
  fallbacks: runSchema.shape.fallbacks,
  open_questions: names,
  verification: names,
  status: runSchema.shape.status,
  risks: names,
  /** The recorded times of the first answers all overlap. */
  parallel: z.boolean(),
  usage: usageSchema.nullable(),
});
export type Decisions = z.infer<typeof decisionsSchema>;

export const shownRunSchema = runSchema.extend({ outcome: decisionsSchema });
export type ShownRun = z.infer<typeof shownRunSchema>;

/** Each seat's last answer, or its last try when it gave none. */
export function lastWords({ seats, calls }: Run): Call[] {
  return seats.flatMap(({ seat }) => {
    const own = calls.filter((call) => call.seat === seat);
    return own.findLast(({ status }) => status === 'answered') ?? own.at(-1) ?? [];
  });
}

export const answersOf = (run: Run): Call[] => lastWords(run).filter(({ status }) => status === 'answered');

/** By who answered, not by who was asked. An unknown provider may be the same as any other. */
export function modeOf(answers: readonly Call[]): Decisions['mode'] {
  if (answers.length === 0) return null;
  if (unique(answers.flatMap(({ provider }) => provider ?? [])).length > 1) return 'multi-model';
  return unique(answers.flatMap(({ role }) => role ?? [])).length > 1 ? 'single-model-multi-role' : 'single-model';
}

export function ranInParallel(calls: readonly Call[]): boolean {
  const overlap = (a: Call, b: Call): boolean => a === b || (b.ended !== null && a.started < b.ended);
  return calls.length > 1 && calls.every((a) => calls.every((b) => overlap(a, b)));
}

function totalOf(calls: readonly Call[]): Usage | null {
  const used = calls.flatMap(({ usage }) => usage ?? []);
  if (used.length === 0) return null;
  const sum = (key: 'input' | 'output' | 'cache_read' | 'usd'): number =>
    used.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return {
    ...{ input: sum('input'), output: sum('output'), cache_read: sum('cache_read') },
    // A part of the price is not the price.
    usd: calls.every(({ usage }) => usage?.usd != null) ? sum('usd') : null,
    estimated: used.some(({ estimated }) => estimated),
  };
}

export function withOutcome(run: Run): ShownRun {
  const answers = answersOf(run);
  const mode = modeOf(answers);
  const last = run.rulings.at(-1);
  // A moderator may use the word, which one model cannot earn by agreeing with itself.
  const ruling: Ruling | undefined =
    last && mode !== 'multi-model' ? JSON.parse(JSON.stringify(last).replace(/consensus/gi, 'agreement')) : last;
  const sole = answers.length === 1 ? answers[0]?.position : undefined;
  const nameOf = (advisor: string): string =>
    answers.find(({ seat }) => seat === advisor.replace(/^advisor /i, ''))?.executor ?? advisor;
  const outcome: Decisions = {
    mode,
    decision: ruling?.conclusion ?? sole?.conclusion ?? null,
    confidence: ruling?.confidence ?? sole?.confidence ?? null,
    participants: run.seats.flatMap(({ seat }) => {
      const byExecutor = new Map(run.calls.filter((call) => call.seat === seat).map((call) => [call.executor, call]));
      return [...byExecutor.values()].map(({ executor, provider, role, id, status }) => ({
        ...{ executor, provider, role, run_id: id, status },
      }));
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
    usage: totalOf(run.calls),
  };
  return { ...run, outcome };
}
