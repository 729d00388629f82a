import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();

export const measureSchema = z.object({
  id: z.string().regex(/^[a-z0-9][a-z0-9_-]*$/, 'an id of lower-case letters, digits, "_" and "-"'),
  pattern: field.name,
  title: text,
  unit: text,
  better: z.enum(['lower', 'higher']).optional(),
});

/** No key has a default here: an override replaces only the keys that it gives. */
export const gateSchema = z.object({
  id: field.name,
  title: text,
  from_level: text,
  per_repo: text,
  once: text,
  only_repos: z.array(field.name).optional(),
  include_downstream: field.flag.optional(),
  when: z.record(z.string(), field.oneOrMore).optional(),
  timeout: field.number.refine((seconds) => seconds > 0, 'a number of seconds above 0').optional(),
  subagent: field.flag.optional(),
  measures: z.array(measureSchema).optional(),
  outputs: z.array(field.name).optional(),
  overrides: field.flag.optional(),
});

export const gatesFileSchema = z.object({ version: text, gates: field.list(gateSchema) });

export type GateEntry = z.output<typeof gateSchema>;
export type Measure = z.output<typeof measureSchema>;
