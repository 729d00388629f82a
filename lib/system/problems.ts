import * as z from 'zod';
import { formatSource } from './errors';

export const sourceSchema = z.object({ file: z.string(), line: z.number().optional() });

/** Something wrong that does not stop the command. */
export const problemSchema = z.object({ message: z.string(), next: z.string(), source: sourceSchema.optional() });
export type Problem = z.infer<typeof problemSchema>;

export function formatProblem({ message, next, source }: Problem): string {
  return `${source ? `${formatSource(source)}: ` : ''}${message} ${next}`;
}
