import * as z from 'zod';

export const STAGES = ['intent', 'spec'] as const;
export const stageSchema = z.enum(STAGES);
export type Stage = z.infer<typeof stageSchema>;

export const weightSchema = z.enum(['blocking', 'design', 'deferrable']);
export type Weight = z.infer<typeof weightSchema>;

/** A question whose answer changes one of these is blocking. */
export const concernSchema = z.enum(['scope', 'security', 'persistence', 'integration', 'architecture', 'acceptance']);
/** The only grounds on which an agent may propose a constraint. */
export const riskSchema = z.enum(['data-loss', 'security', 'breaks-result']);

const text = z.string().nullable().default(null);

/** As whom somebody spoke. An admin is a lead. Null where that was not recorded. */
export const rankSchema = z.enum(['agent', 'member', 'lead']).nullable().default(null);
export type Rank = NonNullable<z.infer<typeof rankSchema>>;

/** One thing that somebody said. Turns are only ever added, so a changed answer keeps the earlier one. */
const turnSchema = z.object({
  kind: z.enum(['answer', 'delegate', 'decide', 'veto']),
  text,
  by: text,
  /** The credential's name, where `by` is a name given in the call. */
  recorded_by: text,
  role: rankSchema,
  at: z.string(),
});
export type Turn = z.infer<typeof turnSchema>;

/** As stored, and as published in a pack. Files of the earlier tool have only the keys up to `folded`. */
export const consultationSchema = z.object({
  id: z.string().regex(/^\w[\w.-]*$/, 'an id of letters, digits and dashes'),
  status: z.enum(['open', 'resolved']),
  question: z.string(),
  task: z.coerce.string().nullable().default(null),
  context: text,
  options: z.array(z.string()).default([]),
  asked_at: z.string(),
  asked_in: text,
  asked_by: text,
  answer: text,
  answered_at: text,
  answered_by: text,
  folded: z
    .array(z.object({ kind: z.enum(['rule', 'toggle', 'gate']), pack: z.string(), file: z.string(), at: z.string() }))
    .default([]),
  /** A `fact` was verified in place of asking. A `constraint` is an agent's proposal, which stands unless vetoed. */
  kind: z.enum(['question', 'fact', 'constraint']).default('question'),
  /** Null for a question that came past the intent's limit, until the spec classifies it. */
  weight: weightSchema.nullable().default('design'),
  /** As whom it was asked, and who gave it its weight. */
  asked_as: rankSchema,
  weighed: z.object({ by: z.string(), role: rankSchema }).nullable().default(null),
  affects: z.array(concernSchema).default([]),
  /** What the answer unblocks. */
  decision: text,
  owner: text,
  /** By option. */
  descriptions: z.record(z.string(), z.string()).default({}),
  recommendation: text,
  recommendation_reason: text,
  /** Where a fact was verified. */
  source: text,
  risk: riskSchema.nullable().default(null),
  stage: stageSchema.nullable().default(null),
  round: text,
  theme: text,
  /** It came in an intent round past the limit, and so belongs to the spec. */
  carried_over: z.boolean().default(false),
  /** The board task that stands for a deferred question. */
  deferred_to: text,
  history: z.array(turnSchema).default([]),
});
export type Consultation = z.infer<typeof consultationSchema>;

/** `delegated`: the agent may decide, and has not yet. `decided`: it has, and a person can veto that. */
export const stateSchema = z.enum(['open', 'delegated', 'decided', 'vetoed', 'answered']);
export type State = z.infer<typeof stateSchema>;

export const shownSchema = consultationSchema.extend({
  state: stateSchema,
  /** `local`, or the pack that holds it. */
  _origin: z.string(),
  _path: z.string(),
});
export type Shown = z.infer<typeof shownSchema>;

/** From `status` first, which is all that a person who edits a published file will change. */
export function stateOf({ status, answer, history }: Consultation): State {
  const { kind: last, text: said } = history.at(-1) ?? {};
  if (status === 'resolved') return last === 'decide' && said === answer ? 'decided' : 'answered';
  return last === 'delegate' ? 'delegated' : last === 'veto' ? 'vetoed' : 'open';
}

export const isBlocking = ({ status, weight }: Consultation): boolean => status === 'open' && weight === 'blocking';

/** The options, the recommended one first. */
export function offeredOptions({
  options,
  descriptions,
  recommendation,
}: Consultation): { value: string; description: string | null; recommended: boolean }[] {
  const offered = options.map((value) => ({
    value,
    description: Object.hasOwn(descriptions, value) ? (descriptions[value] ?? null) : null,
    recommended: value === recommendation,
  }));
  return offered.sort((a, b) => Number(b.recommended) - Number(a.recommended));
}
