import * as z from 'zod';

type Schema = z.core.$ZodType;
type Params = z.core.ParseContext<z.core.$ZodIssue>;
export type Issue = z.core.$ZodIssue;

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
