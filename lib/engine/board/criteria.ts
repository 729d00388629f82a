import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { oneLine } from '@/lib/system/words';
import type { Task } from './task';

/** `by` and `at` are null for a criterion that only the file of a done task lists as accepted. */
export const criterionSchema = z.object({
  text: z.string(),
  accepted: z.boolean(),
  by: z.string().nullable(),
  at: z.string().nullable(),
});
export type Criterion = z.infer<typeof criterionSchema>;

export interface Acceptance {
  criterion: string;
  actor: string;
  at: string;
}

export function criteriaOf({ acceptance, accepted }: Task, records: readonly Acceptance[]): Criterion[] {
  return acceptance.map((text) => {
    const record = records.find(({ criterion }) => criterion === text);
    return {
      text,
      accepted: accepted.includes(text) || record !== undefined,
      by: record?.actor ?? null,
      at: record?.at ?? null,
    };
  });
}

/** A criterion by its exact text, or by its number from 1. */
export function requireCriterion({ id, acceptance }: Task, given: string): string {
  const text = given.trim();
  const found =
    acceptance.find((criterion) => criterion === text) ??
    (/^\d+$/.test(text) ? acceptance[Number(text) - 1] : undefined);
  if (found !== undefined) return found;
  if (acceptance.length === 0) {
    throw new DeckError(
      'not_found',
      `${id} has no acceptance criteria.`,
      'List them under "acceptance", or under an "Acceptance" heading in its ticket.',
    );
  }
  const listed = acceptance.map((criterion, index) => `\n    ${index + 1}. ${oneLine(criterion)}`).join('');
  throw new DeckError(
    'not_found',
    `${id} has no criterion "${text}".`,
    `Give the exact text, or the number, of one of these:${listed}`,
  );
}
