import * as z from 'zod';
import { confidenceSchema as confidence } from '@/lib/engine/advisors/run';

const text = z.string();
const texts = z.array(text).default([]);
const listOf = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);
const said = text.default('');

export const impactsSchema = z.object({
  edges: z.array(z.object({ from: text, to: text, why: text, confidence })),
  couplings: listOf(z.object({ a: text, b: text, why_a_to_b: text, why_b_to_a: text, confidence })),
  unsure: texts,
});
export type Impacts = z.infer<typeof impactsSchema>;

export const toggleDraftSchema = z.object({
  id: text.regex(/^[a-z][a-z0-9_]*$/),
  group: said,
  title: said,
  summary: said,
  rationale: said,
  values: z.array(text).min(2),
  default: said,
  impact: z.record(text, text).default({}),
  unsure: texts,
});

export const packDraftSchema = z.object({
  repo: text,
  gates: listOf(z.object({ id: text, title: text, from_level: text, command: text, evidence: text, confidence })),
  rules: listOf(z.object({ name: text, paths: texts, consequence: text, evidence: text, confidence })),
  toggles: listOf(
    z.object({
      ...{ id: text, title: text, summary: text, values: texts, rationale: said, confidence },
      defends: z.record(text, text).optional(),
    }),
  ),
  skills: listOf(
    z.object({
      ...{ name: text, title: text, when_to_use: text, pitfall: text.nullish(), confidence },
      steps: z.array(z.object({ do: text, evidence: text })),
    }),
  ),
  agents: listOf(z.object({ name: text, title: text, description: text, why: text, confidence })),
  questions: listOf(z.object({ question: text, context: said, evidence: said, options: texts })),
  skills_note: said,
  agents_note: said,
  unsure: texts,
});
export type PackDraft = z.infer<typeof packDraftSchema>;

export const lessonsSchema = z.object({
  session: said,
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
  ...{ usd: count, seconds: count, input: count, output: count, cache_read: count },
  session: text.nullable().default(null),
  denials: z.unknown().default(0),
  ...{ reads: counts, greps: counts, globs: counts },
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
export const KINDS = ['impacts', 'toggle', 'pack', 'lessons'] as const;

/** Stands in `by` for a proposal that no model made. */
export const HISTORY = 'history';
