import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { suggestName } from '@/lib/system/nearest';
import { type Consultation, concernSchema, weightSchema } from './consultation';

export const prose = z.string().trim().min(1).max(LIMITS.consultationLength);
export const shortLine = z
  .string()
  .trim()
  .min(1)
  .max(200)
  // Not `regex`, which would put into the MCP tools' schemas a pattern that not every client can compile.
  .refine((text) => !/\p{Cc}/u.test(text), { params: { expected: 'one line' } });

const optionSchema = z.union(
  [
    shortLine.transform((value) => ({ value, description: undefined })),
    z.object({
      value: shortLine.describe('The option in a few words.'),
      description: prose.optional().describe('What choosing it means.'),
    }),
  ],
  {
    error: 'an option: a few words, or a map with value and description',
  },
);

/** A question as it is asked. */
export const questionDraftSchema = z.object({
  question: prose.describe('The question.'),
  context: prose.optional().describe('What the reader needs in order to answer. Markdown.'),
  decision: shortLine.optional().describe('The decision that the answer unblocks.'),
  owner: shortLine.optional().describe('Who should answer.'),
  options: z.array(optionSchema).max(12).default([]).describe('The answers to choose from.'),
  recommendation: shortLine.optional().describe('The option that the asker would take.'),
  why: prose.optional().describe('The reason for the recommendation.'),
  weight: weightSchema.optional().describe('Whether the work has to wait for the answer.'),
  affects: z.array(concernSchema).default([]).describe('What the answer changes. Any of these makes it blocking.'),
});
type QuestionDraft = z.output<typeof questionDraftSchema>;

export function consultationFields(
  draft: QuestionDraft,
  weightByDefault: NonNullable<Consultation['weight']>,
): Partial<Consultation> & Pick<Consultation, 'question'> {
  const { question, affects, recommendation } = draft;
  const options = draft.options.map(({ value }) => value);
  if (new Set(options).size < options.length)
    throw new DeckError('invalid_input', `"${question}" has one option twice.`, 'Remove the repeat.');
  if (recommendation !== undefined && options.length > 0 && !options.includes(recommendation)) {
    throw new DeckError(
      'invalid_input',
      `The recommendation "${recommendation}" is not one of the options.`,
      suggestName(recommendation, options),
    );
  }
  if (affects.length > 0 && draft.weight !== undefined && draft.weight !== 'blocking') {
    throw new DeckError(
      'invalid_input',
      `A question that changes ${affects.join(', ')} is blocking, not ${draft.weight}.`,
      'Drop one of the two.',
    );
  }
  return {
    question,
    affects,
    options,
    weight: affects.length > 0 ? 'blocking' : (draft.weight ?? weightByDefault),
    context: draft.context ?? null,
    decision: draft.decision ?? null,
    owner: draft.owner ?? null,
    descriptions: Object.fromEntries(
      draft.options.flatMap(({ value, description }) => (description ? [[value, description]] : [])),
    ),
    recommendation: recommendation ?? null,
    recommendation_reason: draft.why ?? null,
  };
}
