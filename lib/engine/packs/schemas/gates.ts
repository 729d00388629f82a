import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();

const measureSchema = z.object({
  id: z
    .string()
    .regex(/^[a-z0-9][a-z0-9_-]*$/, 'an id of lower-case letters, digits, "_" and "-"')
    .describe('Unique in the gate. The series is named <gate>.<id>.'),
  pattern: field.name.describe('A regular expression in RE2 syntax. Group 1 of its last match is the number.'),
  title: text.describe('A label. The id by default.'),
  unit: text.describe('Shown after the number, such as % or ms.'),
  better: z.enum(['lower', 'higher']).optional().describe('Which way is good. Without it, no trend is a worsening.'),
});

/** No key has a default here: an override replaces only the keys that it gives. */
export const gateSchema = z.object({
  id: field.name.describe('Its name in the whole workspace.'),
  title: text.describe('A label. The id by default.'),
  from_level: text.describe('The lowest rung at which it runs: a value of gate_level. static by default.'),
  per_repo: text.describe('A bash command, run in each covered repository. It wins over once.'),
  once: text.describe('A bash command, run once in the workspace root.'),
  only_repos: z.array(field.name).optional().describe('Limits per_repo to these repositories.'),
  include_downstream: field.flag.optional().describe('Also covers downstream repositories.'),
  when: z.record(z.string(), field.oneOrMore).optional().describe('Toggles, each with the values under which it runs.'),
  timeout: field.number
    .refine((seconds) => seconds > 0, 'a number of seconds above 0')
    .optional()
    .describe('Seconds for each run. 1800 by default.'),
  standalone: field.flag.optional().describe('It needs nothing that another gate builds, so any shard may run it.'),
  subagent: field.flag.optional().describe('Tells an agent that the output is long.'),
  measures: z.array(measureSchema).optional().describe('Numbers to read from its output.'),
  outputs: z
    .array(field.name)
    .optional()
    .describe('Globs of untracked files that it may write without making results stale.'),
  inputs: z
    .array(field.name)
    .min(1, 'a list with a glob in it')
    .optional()
    .describe(
      'Globs of all the files that it reads, from its folder. By default, its repository and all that impact it.',
    ),
  consultation: text.describe('The id of the consultation that it was folded from.'),
  overrides: field.flag.optional().describe('Changes the given keys of an earlier gate with this id.'),
});

export const gatesFileSchema = z.object({
  version: field.version,
  gates: field.list(gateSchema).describe('Commands that pass, with exit code 0, or fail.'),
});

export type GateEntry = z.output<typeof gateSchema>;
export type Measure = z.output<typeof measureSchema>;
