import * as z from 'zod';
import { DeckError } from './errors';
import { capitalize, plural } from './words';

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
  const { data, issue } = parseUntrusted(schema, given, { error: describeIssue });
  if (!issue) return data;
  const path = issue.path.map((key) => (typeof key === 'number' ? key : String(key)));
  throw new InputError({ path, problem: issue.message });
}

function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'it is missing';
  if (issue.code === 'too_small' && Number(issue.minimum) === 1 && issue.origin !== 'number')
    return 'it cannot be empty';
  if (issue.code === 'unrecognized_keys') return `deck does not know "${issue.keys[0]}"`;
  const expected = expectedValue(issue);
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

const TYPES: Record<string, string> = {
  array: 'a list',
  object: 'a map',
  record: 'a map',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

const FORMATS: Record<string, string> = {
  datetime: 'a date and time',
  date: 'a date',
  email: 'an email address',
  url: 'a URL',
  base64: 'text in base64',
};

/** What a value should have been, for a check that has no message of its own. A `refine` gives it as `params.expected`. */
export function expectedValue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return TYPES[issue.expected];
    case 'invalid_value':
      return `one of ${issue.values.join(', ')}`;
    case 'invalid_format':
      return FORMATS[issue.format];
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'some text';
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'custom':
      return issue.params?.expected;
    default:
      return undefined;
  }
}

function bound(origin: string, side: string, limit: number | bigint): string {
  if (origin === 'string') return `${side} ${plural(Number(limit), 'character')}`;
  return origin === 'array' ? `a list of ${side} ${plural(Number(limit), 'item')}` : `${side} ${limit}`;
}

type Schema = z.core.$ZodType;
type Params = z.core.ParseContext<z.core.$ZodIssue>;
type Issue = z.core.$ZodIssue;

/** zod may report twenty issues for each of them, at some hundred bytes an issue. */
const VALUES_AT_ONCE = 2000;

/**
 * `safeParse` for data from outside. zod collects every issue, which for a long list of bad items takes hundreds of
 * times the memory of the list. So large data is first tried part by part, up to its first issue.
 */
export function parseUntrusted<T extends z.ZodType>(
  schema: T,
  data: unknown,
  params?: Params,
): { data: z.output<T>; issue?: undefined } | { data?: undefined; issue: Issue } {
  const early = isLarge(data) ? firstIssue(schema, data, params) : undefined;
  if (early) return { issue: early };
  const result = schema.safeParse(data, params);
  return result.success ? { data: result.data } : { issue: result.error.issues[0] as Issue };
}

function firstIssue(schema: Schema, data: unknown, params?: Params): Issue | undefined {
  if (!isLarge(data)) return z.safeParse(schema, data, params).error?.issues[0];
  if (schema instanceof z.ZodPipe) return firstIssue(schema.in, data, params);
  if ('innerType' in schema._zod.def) return firstIssue(schema._zod.def.innerType as Schema, data, params);
  if (schema instanceof z.ZodUnion) {
    const issues = schema.options.map((option) => firstIssue(option, data, params));
    // The option that got furthest is the one that was meant.
    return issues.every((issue) => issue !== undefined)
      ? issues.sort((a, b) => b.path.length - a.path.length)[0]
      : undefined;
  }
  const parts = partsOf(schema, data);
  if (!parts) return z.safeParse(schema, data, params).error?.issues[0];
  for (const [key, inner, part] of parts) {
    const issue = firstIssue(inner, part, params);
    if (issue) return { ...issue, path: [key, ...issue.path] };
  }
}

type Part = [key: PropertyKey, schema: Schema, data: unknown];

/** Null where the schema does not look inside the data. */
function partsOf(schema: Schema, data: object): Iterable<Part> | null {
  if (Array.isArray(data)) return schema instanceof z.ZodArray ? items(schema, data) : null;
  return schema instanceof z.ZodObject || schema instanceof z.ZodRecord ? fields(schema, data as Fields) : null;
}

function* items({ element }: z.ZodArray, list: unknown[]): Generator<Part> {
  for (const [index, item] of list.entries()) yield [index, element, item];
}

type Fields = Record<string, unknown>;

function* fields(schema: z.ZodObject | z.ZodRecord, data: Fields): Generator<Part> {
  if (schema instanceof z.ZodObject) {
    for (const [key, inner] of Object.entries(schema.shape)) if (key in data) yield [key, inner, data[key]];
    return;
  }
  for (const key in data) {
    yield [key, schema.keyType, key];
    yield [key, schema.valueType, data[key]];
  }
}

function isLarge(data: unknown): data is object {
  const values = [data];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) {
      if (values.push(inner) > VALUES_AT_ONCE) return true;
    }
  }
  return false;
}
