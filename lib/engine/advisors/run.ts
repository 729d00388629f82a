import { hostname } from 'node:os';
import * as z from 'zod';
import { isAlive } from '@/lib/system/processes';

const names = z.array(z.string());
const text = z.string().nullable();
export const confidenceSchema = z.enum(['high', 'medium', 'low']);

/** What an advisor's answer in a council is reduced to. */
export const positionSchema = z.object({
  conclusion: z.string().min(1),
  confidence: confidenceSchema,
  claims: z.array(z.object({ claim: z.string(), evidence: z.string() })),
  assumptions: names,
  risks: names,
  /** With the question's premises, or with another advisor. */
  disagreements: names,
});

/** What a moderator makes of one round. */
export const rulingSchema = z.object({
  conclusion: z.string().min(1),
  confidence: confidenceSchema,
  criteria_met: z.boolean(),
  agreements: names,
  disagreements: z.array(
    z.object({
      topic: z.string(),
      /** It could change the conclusion. */
      material: z.boolean(),
      /** Each side is on record, and another round would not move it. */
      documented: z.boolean(),
      positions: z.array(z.object({ advisor: z.string(), stance: z.string() })),
    }),
  ),
  risks: names,
  open_questions: names,
  verification: names,
});
export type Ruling = z.infer<typeof rulingSchema>;

export const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  usd: z.number().nullable(),
  /** The tool gave no counts, so they are a quarter of the characters. */
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof usageSchema>;

export const failureCauseSchema = z.enum(['missing', 'no_key', 'sign_in', 'region', 'budget']);
export type FailureCause = z.infer<typeof failureCauseSchema>;

/** One prompt sent to one executor. */
const executorCallSchema = z.object({
  id: z.string(),
  executor: z.string(),
  provider: text,
  model: text,
  role: text,
  /** The letter that hides its name from the others; null for a moderator. */
  seat: text,
  round: z.number(),
  status: z.enum(['running', 'answered', 'failed', 'timeout', 'bad_output', 'cancelled']),
  started: z.string(),
  ended: text,
  text: z.string(),
  position: positionSchema.nullable(),
  error: text,
  cause: failureCauseSchema.nullable(),
  usage: usageSchema.nullable(),
});
export type ExecutorCall = z.infer<typeof executorCallSchema>;

export const runIdInput = z.string().regex(/^\w[\w-]{0,63}$/, 'give an id as "deck advisor runs" lists it');

export const advisorRunSchema = z.object({
  id: runIdInput,
  kind: z.enum(['ask', 'compare', 'council', 'delegate', 'propose']),
  /** `waiting`: for the calling agent's ruling. `partial`: something that was asked for is missing. */
  status: z.enum(['queued', 'running', 'waiting', 'done', 'partial', 'failed', 'cancelled', 'interrupted']),
  question: z.string(),
  criteria: names,
  files: names,
  task: text,
  consultation: text,
  by: z.string(),
  machine: z.string(),
  pid: z.number(),
  started: z.string(),
  ended: text,
  /** After this, a run that still says "running" has died. */
  due: z.string(),
  /** In dollars, for each call. */
  budget: z.number(),
  seats: z.array(z.object({ seat: z.string(), executor: z.string(), role: text })),
  /** Null in a council means the calling agent. */
  moderator: text,
  round_limit: z.number(),
  calls: z.array(executorCallSchema),
  rulings: z.array(rulingSchema),
  stopped: text,
  fallbacks: z.array(z.object({ requested: z.string(), ran: z.string(), why: z.string() })),
  /** What a delegate left changed. */
  diff: text,
});
export type AdvisorRun = z.infer<typeof advisorRunSchema>;

export const isOpen = ({ status }: Pick<AdvisorRun, 'status'>): boolean =>
  ['queued', 'running', 'waiting'].includes(status);

/** A run whose process is gone never says so itself. */
export function withCurrentStatus(run: AdvisorRun): AdvisorRun {
  const isDead = run.machine === hostname() && !isAlive(run.pid);
  const isOver = run.status === 'running' && (isDead || run.due < new Date().toISOString());
  return isOver ? markAborted(run, 'interrupted') : run;
}

export function markAborted(run: AdvisorRun, status: 'interrupted' | 'cancelled'): AdvisorRun {
  const calls = run.calls.map(
    (call): ExecutorCall => (call.status === 'running' ? { ...call, status: 'cancelled' } : call),
  );
  return { ...run, status, calls };
}
