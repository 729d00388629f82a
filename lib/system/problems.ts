import * as z from 'zod';
import { explainSystemError, formatSource, isDeckError } from './errors';

export const sourceSchema = z.object({ file: z.string(), line: z.number().optional() });

/** Something wrong that does not stop the command. */
export const problemSchema = z.object({ message: z.string(), next: z.string(), source: sourceSchema.optional() });
export type Problem = z.infer<typeof problemSchema>;

export function formatProblem({ message, next, source }: Problem): string {
  return `${source ? `${formatSource(source)}: ` : ''}${message} ${next}`;
}

/** Each once, whatever next step it was given. */
export const uniqueProblems = <P extends Problem>(problems: readonly P[]): P[] => [
  ...new Map(problems.map((each) => [formatProblem({ ...each, next: '' }), each])).values(),
];

/** Reads something that may be broken. Its fault goes to `problems`, and the answer is then null. */
export function collectProblem<T>(problems: Problem[], read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    problems.push(asProblem(error));
    return null;
  }
}

/** Whether one of the problems is about the same line already. */
export const hasProblemAt = (problems: readonly Problem[], { source }: Problem): boolean =>
  problems.some((each) => each.source?.file === source?.file && each.source?.line === source?.line);

/** What a user can run into, as a problem. A bug is thrown on. */
export function asProblem(error: unknown): Problem {
  if (!isDeckError(error)) throw error;
  return { message: error.message, next: error.next, source: error.source };
}

/** The same, and also for a failure of the machine, such as a full disk. */
export const problemOf = (thrown: unknown): Problem => asProblem(explainSystemError(thrown));
