import * as z from 'zod';
import type { Environment } from '@/lib/system/environment';
import { isOnPath } from '@/lib/system/programs';
import type { Executor } from './executors';
import { type Call, type Cause, causeSchema } from './run';

export const healthSchema = z.object({
  /** `untested`: it has not been called. `failing`: its last call failed, for a reason that may pass. */
  state: z.enum(['usable', 'untested', 'failing', 'unusable']),
  cause: causeSchema.nullable(),
  why: z.string(),
  next: z.string().nullable(),
});
export type Health = z.infer<typeof healthSchema>;

const NEXT: Record<Cause, string> = {
  missing: 'Install it, or give its path as "program".',
  no_key: 'Set that variable where deck runs.',
  sign_in: 'Sign in to the tool, or renew its key. Then ask it once by name.',
  region: 'Use another executor, or a provider that serves this region.',
  budget: 'Narrow the question, or raise --budget.',
};

export const unusable = (cause: Cause | null, why: string): Health => ({
  ...{ state: 'unusable', cause, why },
  next: cause ? NEXT[cause] : 'Check its "url", and that the server runs.',
});

/** What this machine lacks for it. Nothing is run. */
export function lackOf({ adapter, program, key_env }: Executor, env: Environment): Health | null {
  if (adapter !== 'command' && adapter !== 'openai' && !isOnPath(program, env))
    return unusable('missing', `the program ${program} is missing`);
  return key_env && !env.vars[key_env] ? unusable('no_key', `no key: ${key_env} is not set`) : null;
}

/** `last` is its latest call from this machine that says something about it. */
export function healthOf(executor: Executor, env: Environment, last: Call | undefined): Health {
  const lack = lackOf(executor, env);
  if (lack) return lack;
  if (last?.status === 'answered')
    return { state: 'usable', cause: null, why: 'it answered its last call', next: null };
  if (last?.cause === 'region') return unusable('region', `refused in this region: ${last.error}`);
  if (last?.cause === 'sign_in') return unusable('sign_in', `its credentials were refused: ${last.error}`);
  if (!last) return { state: 'untested', cause: null, why: 'it has not been called from here yet', next: null };
  const next = last.cause ? NEXT[last.cause] : 'Mend the cause, then ask it once by name.';
  return {
    state: 'failing',
    cause: last.cause,
    why: `its last call did not succeed: ${last.error?.replace(/\.$/, '')}`,
    next,
  };
}

/** From a provider's own words, which no contract fixes. */
export function causeIn(said: string): Cause | null {
  if (
    /unsupported.?(country|region|location)|(country|region|territory|location)\b.{0,40}\bnot supported|not (available|supported) in your/i.test(
      said,
    )
  )
    return 'region';
  if (/max.budget/i.test(said)) return 'budget';
  return /\b401\b|unauthori[sz]ed|invalid.{0,12}key|not logged in|\/login|authenticat/i.test(said) ? 'sign_in' : null;
}
