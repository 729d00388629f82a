import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';

/** The earlier tool wrote local time without a zone, so this machine's is taken. */
export const timeField = z
  .string()
  .refine((at) => /^\d{4}-\d\d-\d\d/.test(at) && !Number.isNaN(Date.parse(at)), 'expected a date and time')
  .transform((at) => new Date(at).toISOString());

export function parseRecord<T extends z.ZodType>(file: string, noun: string, schema: T, raw: unknown): z.output<T> {
  const result = schema.safeParse(raw);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const message = `This ${noun} cannot be read: "${issue?.path.join('.')}": ${issue?.message}.`;
  throw new DeckError('invalid_file', message, 'Correct it, or move it out of the state folder.', { file });
}
