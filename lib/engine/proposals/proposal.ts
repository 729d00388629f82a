import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { confidenceSchema as confidence } from '@/lib/engine/advisors/run';
import { DeckError } from '@/lib/system/errors';
import { namesIn, readJson, withLock, writeText } from '@/lib/system/files';
import { compactTimestamp } from '@/lib/system/names';

const text = z.string();
const texts = z.array(text).default([]);
const arrayOf = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);
const textOrEmpty = text.default('');

export const impactsSchema = z.object({
  edges: z.array(z.object({ from: text, to: text, why: text, confidence })),
  couplings: arrayOf(z.object({ a: text, b: text, why_a_to_b: text, why_b_to_a: text, confidence })),
  unsure: texts,
});
export type Impacts = z.infer<typeof impactsSchema>;

export const toggleDraftSchema = z.object({
  id: text.regex(/^[a-z][a-z0-9_]*$/),
  group: textOrEmpty,
  title: textOrEmpty,
  summary: textOrEmpty,
  rationale: textOrEmpty,
  values: z.array(text).min(2),
  default: textOrEmpty,
  impact: z.record(text, text).default({}),
  unsure: texts,
});

export const packDraftSchema = z.object({
  repo: text,
  gates: arrayOf(z.object({ id: text, title: text, from_level: text, command: text, evidence: text, confidence })),
  rules: arrayOf(z.object({ name: text, paths: texts, consequence: text, evidence: text, confidence })),
  toggles: arrayOf(
    z.object({
      id: text,
      title: text,
      summary: text,
      values: texts,
      rationale: textOrEmpty,
      confidence,
      defends: z.record(text, text).optional(),
    }),
  ),
  skills: arrayOf(
    z.object({
      name: text,
      title: text,
      when_to_use: text,
      pitfall: text.nullish(),
      confidence,
      steps: z.array(z.object({ do: text, evidence: text })),
    }),
  ),
  agents: arrayOf(z.object({ name: text, title: text, description: text, why: text, confidence })),
  questions: arrayOf(z.object({ question: text, context: textOrEmpty, evidence: textOrEmpty, options: texts })),
  skills_note: textOrEmpty,
  agents_note: textOrEmpty,
  unsure: texts,
});
export type PackDraft = z.infer<typeof packDraftSchema>;

export const lessonsSchema = z.object({
  session: textOrEmpty,
  lessons: z.array(
    z.object({
      kind: z.enum(['rule', 'toggle', 'gate', 'skill']),
      name: text,
      text,
      paths: texts,
      evidence: text,
      confidence,
    }),
  ),
  nothing_because: text.nullable().default(null),
  unsure: texts,
});
export type Lessons = z.infer<typeof lessonsSchema>;

const counts = z.record(text, z.number()).default({});
const count = z.number().nullable().default(null);
const costSchema = z.object({
  usd: count,
  seconds: count,
  input: count,
  output: count,
  cache_read: count,
  session: text.nullable().default(null),
  denials: z.unknown().default(0),
  reads: counts,
  greps: counts,
  globs: counts,
  estimated: z.boolean().default(false),
});

const envelope = {
  at: text,
  /** Null when no model was called. */
  cost: costSchema.nullable().default(null),
  prompt: text.nullable().default(null),
  /** The executor, or `history`. */
  by: text.nullable().default(null),
  run: text.nullable().default(null),
};

export const proposalSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('impacts'), ...envelope, proposal: impactsSchema }),
  z.object({ kind: z.literal('toggle'), ...envelope, proposal: toggleDraftSchema.loose() }),
  z.object({ kind: z.literal('pack'), ...envelope, proposal: packDraftSchema }),
  z.object({ kind: z.literal('lessons'), ...envelope, proposal: lessonsSchema }),
]);
export type Proposal = z.infer<typeof proposalSchema>;
export const PROPOSAL_KINDS = ['impacts', 'toggle', 'pack', 'lessons'] as const;

/** Stands in `by` for a proposal that no model made. */
export const HISTORY = 'history';

export const proposalsDir = (stateDir: string): string => path.join(stateDir, 'proposals');
export const proposalNames = (stateDir: string): string[] =>
  namesIn(proposalsDir(stateDir)).filter((name) => name.endsWith('.json'));

export function readProposal(file: string): Proposal {
  const data = readJson(file);
  if (data === undefined)
    throw new DeckError('not_found', 'There is no such proposal.', '"deck propose list" names them.', { file });
  const parsed = proposalSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message = `This is no proposal: "${issue?.path.join('.')}" is wrong (${issue?.message}).`;
  throw new DeckError('invalid_file', message, 'Correct it, or draft it again.', { file });
}

/** Returns its file. Two of one second both stay. */
export function saveProposal(stateDir: string, proposal: Proposal): Promise<string> {
  const dir = proposalsDir(stateDir);
  const stem = `${proposal.kind}-${compactTimestamp(proposal.at)}`;
  return withLock(dir, async () => {
    let file = path.join(dir, `${stem}.json`);
    for (let count = 2; existsSync(file); count++) file = path.join(dir, `${stem}-${count}.json`);
    await writeText(file, `${JSON.stringify(proposal, null, 2)}\n`, { mode: 0o600 });
    return file;
  });
}

export const describeOrigin = (by: string | null): string =>
  by === HISTORY ? 'From commits, without a model' : `Drafted by ${by ?? 'a model'}`;
