import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import {
  type ADAPTERS,
  type ExecutorEntry,
  executorsFileSchema,
  type Mode,
} from '@/lib/engine/packs/schemas/executors';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { DeckError, formatSource, type Source } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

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

const MAKERS: Partial<Record<Executor['adapter'], string>> = { claude: 'anthropic', codex: 'openai', gemini: 'google' };
const NEEDED: Partial<Record<Executor['adapter'], (keyof ExecutorEntry)[]>> = {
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
  const lacking = adapter ? NEEDED[adapter]?.find((key) => !entry[key]) : 'adapter';
  if (!adapter || lacking)
    throw new DeckError('invalid_file', `The executor ${name} has no "${lacking}".`, 'Add it.', source ?? undefined);
  const provider = (entry.provider ?? MAKERS[adapter])?.trim().toLowerCase();
  return {
    ...{ name, adapter, fallback, command, url, key_env, source },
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

const holds = z.enum(['enforced', 'declared']);
export const guaranteesSchema = z.object({ read_only: holds, budget: holds, sees: z.string() });

/** `enforced`: the tool itself holds to it. `declared`: deck only asks. */
export const GUARANTEES: Record<Executor['adapter'], z.infer<typeof guaranteesSchema>> = {
  claude: { read_only: 'enforced', budget: 'enforced', sees: 'the folder that it runs in' },
  codex: { read_only: 'enforced', budget: 'declared', sees: 'any file that you can read' },
  gemini: { read_only: 'enforced', budget: 'declared', sees: 'the folder that it runs in' },
  command: { read_only: 'declared', budget: 'declared', sees: 'any file that you can read' },
  openai: { read_only: 'enforced', budget: 'declared', sees: 'no file' },
};
