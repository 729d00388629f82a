import path from 'node:path';
import * as z from 'zod';
import { valuesNamedIn } from '@/lib/engine/consultations/fold';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import {
  type ADAPTERS,
  type ExecutorEntry,
  executorsFileSchema,
  type Mode,
} from '@/lib/engine/packs/schemas/executors';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import type { Environment } from '@/lib/system/environment';
import { isOnPath } from '@/lib/system/environment';
import { DeckError, formatSource, type Source } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { type ExecutorCall, type FailureCause, failureCauseSchema } from './run';

export interface Executor extends Pick<ExecutorEntry, 'name' | 'fallback' | 'command' | 'url' | 'key_env'> {
  adapter: (typeof ADAPTERS)[number];
  /** Null when it is unknown. */
  provider: string | null;
  model: string | null;
  role: string | null;
  modes: readonly Mode[];
  timeout: number;
  keywords: string[];
  program: string;
  source: Source | null;
}

const DEFAULT_PROVIDERS: Partial<Record<Executor['adapter'], string>> = {
  claude: 'anthropic',
  codex: 'openai',
  gemini: 'google',
};
const REQUIRED_KEYS: Partial<Record<Executor['adapter'], (keyof ExecutorEntry)[]>> = {
  command: ['command'],
  openai: ['url', 'model'],
};

/** Those of the packs in merge order, then this machine's. Use as `knowledge.part(readExecutors)`. */
export function readExecutors(knowledge: Knowledge): Map<string, Executor> {
  const files = [
    ...knowledge.part(readPacks).packs.map(({ dir }) => configFile(dir, 'executors')),
    path.join(knowledge.location.stateDir, 'executors.yaml'),
  ];
  const merged = new Map<string, { entry: ExecutorEntry; source: Source; fallbackAt: Source | undefined }>();
  for (const yaml of files.map((file) => readYaml(file))) {
    for (const [index, entry] of parseFile(yaml, executorsFileSchema, knowledge.warnings).executors.entries()) {
      const [earlier, source] = [merged.get(entry.name), yaml.sourceOf(['executors', index])];
      if (earlier && !entry.overrides) {
        const message = `The executor "${entry.name}" is declared already, at ${formatSource(earlier.source)}.`;
        throw new DeckError('conflict', message, 'Rename one, or add "overrides: true" here.', source);
      }
      const fallbackAt = entry.fallback ? yaml.sourceOf(['executors', index, 'fallback']) : earlier?.fallbackAt;
      merged.set(entry.name, { entry: { ...earlier?.entry, ...entry }, source, fallbackAt });
    }
  }
  for (const { entry, fallbackAt } of merged.values()) {
    if (entry.fallback === undefined || (merged.has(entry.fallback) && entry.fallback !== entry.name)) continue;
    throw new DeckError('invalid_file', `The fallback of ${entry.name} is no other executor.`, 'Name one.', fallbackAt);
  }
  return new Map([...merged].map(([name, { entry, source }]) => [name, executorOf(entry, source)]));
}

export function executorOf(entry: ExecutorEntry, source: Source | null): Executor {
  const { name, adapter, fallback, command, url, key_env } = entry;
  const lacking = adapter ? REQUIRED_KEYS[adapter]?.find((key) => !entry[key]) : 'adapter';
  if (!adapter || lacking)
    throw new DeckError('invalid_file', `The executor ${name} has no "${lacking}".`, 'Add it.', source ?? undefined);
  const provider = (entry.provider ?? DEFAULT_PROVIDERS[adapter])?.trim().toLowerCase();
  return {
    name,
    adapter,
    fallback,
    command,
    url,
    key_env,
    source,
    provider: provider && provider !== 'unknown' ? provider : null,
    model: entry.model ?? null,
    role: entry.role ?? null,
    modes: entry.modes ?? ['ask', 'council', 'propose'],
    timeout: entry.timeout ?? LIMITS.advisorSeconds,
    keywords: entry.keywords ?? [],
    program: entry.program ?? adapter,
  };
}

export const NONE_DECLARED = {
  message: 'No executor is declared.',
  next: 'Add one to config/executors.yaml in a pack, or to executors.yaml in the state folder.',
};

export function requireExecutor(knowledge: Knowledge, name: string, mode: Mode): Executor {
  const all = knowledge.part(readExecutors);
  if (all.size === 0) throw new DeckError('not_found', NONE_DECLARED.message, NONE_DECLARED.next);
  const executor = all.get(name);
  if (!executor) throw unknownName('executor', name, all.keys());
  if (executor.modes.includes(mode)) return executor;
  const next = `Choose another, or add ${mode} to its "modes".`;
  throw new DeckError('refused', `${name} does not allow the mode ${mode}.`, next, executor.source ?? undefined);
}

export function fallbackOf(knowledge: Knowledge, { fallback }: Executor, mode: Mode): Executor | null {
  const other = knowledge.part(readExecutors).get(fallback ?? '');
  return other?.modes.includes(mode) ? other : null;
}

const enforcementSchema = z.enum(['enforced', 'declared']);
export const guaranteesSchema = z.object({ read_only: enforcementSchema, budget: enforcementSchema, sees: z.string() });

/** `enforced`: the tool itself holds to it. `declared`: deck only asks. */
export const GUARANTEES: Record<Executor['adapter'], z.infer<typeof guaranteesSchema>> = {
  claude: { read_only: 'enforced', budget: 'enforced', sees: 'the folder that it runs in' },
  codex: { read_only: 'enforced', budget: 'declared', sees: 'any file that you can read' },
  gemini: { read_only: 'enforced', budget: 'declared', sees: 'the folder that it runs in' },
  command: { read_only: 'declared', budget: 'declared', sees: 'any file that you can read' },
  openai: { read_only: 'enforced', budget: 'declared', sees: 'no file' },
};

export const healthSchema = z.object({
  /** `untested`: it has not been called. `failing`: its last call failed, for a reason that may pass. */
  state: z.enum(['usable', 'untested', 'failing', 'unusable']),
  cause: failureCauseSchema.nullable(),
  why: z.string(),
  next: z.string().nullable(),
});
export type ExecutorHealth = z.infer<typeof healthSchema>;

const NEXT_STEPS: Record<FailureCause, string> = {
  missing: 'Install it, or give its path as "program".',
  no_key: 'Set that variable where deck runs.',
  sign_in: 'Sign in to the tool, or renew its key. Then ask it once by name.',
  region: 'Use another executor, or a provider that serves this region.',
  budget: 'Narrow the question, or raise --budget.',
};

export const unusable = (cause: FailureCause | null, why: string): ExecutorHealth => ({
  state: 'unusable',
  cause,
  why,
  next: cause ? NEXT_STEPS[cause] : 'Check its "url", and that the server runs.',
});

/** What this machine lacks for it. Nothing is run. */
export function missingRequirement({ adapter, program, key_env }: Executor, env: Environment): ExecutorHealth | null {
  if (adapter !== 'command' && adapter !== 'openai' && !isOnPath(program, env))
    return unusable('missing', `the program ${program} is missing`);
  return key_env && !env.vars[key_env] ? unusable('no_key', `no key: ${key_env} is not set`) : null;
}

/** `last` is its latest call from this machine that says something about it. */
export function healthOf(executor: Executor, env: Environment, last: ExecutorCall | undefined): ExecutorHealth {
  const missing = missingRequirement(executor, env);
  if (missing) return missing;
  if (last?.status === 'answered')
    return { state: 'usable', cause: null, why: 'it answered its last call', next: null };
  if (last?.cause === 'region') return unusable('region', `refused in this region: ${last.error}`);
  if (last?.cause === 'sign_in') return unusable('sign_in', `its credentials were refused: ${last.error}`);
  if (!last) return { state: 'untested', cause: null, why: 'it has not been called from here yet', next: null };
  const next = last.cause ? NEXT_STEPS[last.cause] : 'Mend the cause, then ask it once by name.';
  return {
    state: 'failing',
    cause: last.cause,
    why: `its last call did not succeed: ${last.error?.replace(/\.$/, '')}`,
    next,
  };
}

const REGION_REFUSAL =
  /unsupported.?(country|region|location)|(country|region|territory|location)\b.{0,40}\bnot supported|not (available|supported) in your/i;

/** From a provider's own words, which no contract fixes. */
export function failureCauseIn(said: string): FailureCause | null {
  if (REGION_REFUSAL.test(said)) return 'region';
  if (/max.budget/i.test(said)) return 'budget';
  return /\b401\b|unauthori[sz]ed|invalid.{0,12}key|not logged in|\/login|authenticat/i.test(said) ? 'sign_in' : null;
}

interface Candidate {
  name: string;
  matched: string[];
  /** Why it cannot be chosen. */
  passed_over: string | null;
}

/** The usable executor with the most keywords in the text; among equals, the one declared first. */
export function chooseExecutor(
  text: string,
  executors: readonly Executor[],
  faultOf: (executor: Executor) => string | null,
): { chosen: string | null; why: string; weighed: Candidate[] } {
  const weighed = executors.map((executor) => ({
    name: executor.name,
    matched: valuesNamedIn(text, executor.keywords),
    passed_over: executor.modes.includes('ask') ? faultOf(executor) : 'it does not allow the mode ask',
  }));
  const [best, next] = weighed.filter((each) => !each.passed_over).sort((a, b) => b.matched.length - a.matched.length);
  if (!best) return { chosen: null, why: 'No executor is usable.', weighed };
  const tie = next?.matched.length === best.matched.length ? `, as many as ${next.name}, and is declared first` : '';
  const why =
    best.matched.length > 0
      ? `It matches ${listOf(best.matched)}${tie}.`
      : 'No keyword of a usable executor matches, and it is the first that is usable.';
  return { chosen: best.name, why, weighed };
}
