import type * as z from 'zod';

const held = new WeakMap<object, z.ZodType>();

/** Parses an answer, unless it came out of this very schema. A long answer that a server keeps is so parsed once. */
export function heldTo<Schema extends z.ZodType>(schema: Schema, answer: unknown): z.output<Schema> {
  if (answer instanceof Object && held.get(answer) === schema) return answer as z.output<Schema>;
  const parsed = schema.parse(answer);
  if (parsed instanceof Object) held.set(parsed, schema);
  return parsed;
}
