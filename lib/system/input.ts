import type * as z from 'zod';
import { DeckError } from './errors';
import { expectation } from './expectation';
import { parseUntrusted } from './parse';
import { capitalize } from './words';

/** What is wrong with which part of an input. Each surface names that part in its own words. */
export interface BadInput {
  path: (string | number)[];
  problem: string;
}

class InputError extends DeckError {
  constructor(readonly input: BadInput) {
    super('invalid_input', describeBadInput(input), 'Correct it and try again.');
  }
}

export const badInputOf = (error: DeckError): BadInput | undefined => (error as Partial<InputError>).input;

export function parseInput<Input extends z.ZodType>(schema: Input, given: unknown): z.output<Input> {
  const { data, issue } = parseUntrusted(schema, given, { error: problemOf });
  if (!issue) return data;
  const path = issue.path.map((key) => (typeof key === 'number' ? key : String(key)));
  throw new InputError({ path, problem: issue.message });
}

function problemOf(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'it is missing';
  if (issue.code === 'too_small' && Number(issue.minimum) === 1 && issue.origin !== 'number')
    return 'it cannot be empty';
  if (issue.code === 'unrecognized_keys') return `deck does not know "${issue.keys[0]}"`;
  const expected = expectation(issue);
  return expected ? `it should be ${expected}` : 'it is not in a form that deck accepts';
}

/** The innermost key that `labelOf` knows stands for all those around it. Without one, keys are named as they are. */
export function describeBadInput({ path, problem }: BadInput, labelOf?: (key: string) => string | undefined): string {
  const labels = path.map((key) => (typeof key === 'string' ? labelOf?.(key) : undefined));
  const from = labels.findLastIndex((label) => label !== undefined);
  const steps = path.map((key, at) => (typeof key === 'number' ? `item ${key + 1}` : (labels[at] ?? `"${key}"`)));
  const where = steps.slice(Math.max(from, 0)).reverse().join(' of ') || 'the input';
  return `${capitalize(where)} is not valid: ${problem}.`;
}
