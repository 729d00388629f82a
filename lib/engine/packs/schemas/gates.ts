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

/** The entry of `inputs` that stands for the usual inputs. */
export const USUAL_INPUTS = '$default';

export const isExclusion = (glob: string): boolean => glob.startsWith('!');

/** The globs of `inputs` that bring files in. */
export const namedInputs = (globs: readonly string[] = []): string[] =>
  globs.filter((glob) => glob !== USUAL_INPUTS && !isExclusion(glob));

/** Whether `inputs` starts from the usual inputs, rather than replacing them. */
export const keepsUsualInputs = (globs: readonly string[] = []): boolean =>
  globs.includes(USUAL_INPUTS) || globs.every(isExclusion);

const inputsSchema = z
  .array(
    field.name
      .refine((glob) => !/^!(\s|!|$)/.test(glob), 'a glob right after the "!", such as "!*.md"')
      .refine(
        (glob) => glob === USUAL_INPUTS || !/^!?\$\{?defaults?\}?$/i.test(glob),
        `a glob, or ${USUAL_INPUTS} for the usual inputs`,
      ),
  )
  .min(1, 'a list with a glob in it')
  // Read as it stands, such a list would drop the usual inputs unseen.
  .refine(
    (globs) => keepsUsualInputs(globs) || !isExclusion(globs[0] ?? ''),
    `a list that starts with ${USUAL_INPUTS}, or with a glob that has no "!"`,
  );

/** The entry of `reports` that stands for what the command prints. */
export const OWN_OUTPUT = '$output';

/** The entries of `reports` that name files. */
export const reportGlobs = (reports: readonly string[] = []): string[] => reports.filter((each) => each !== OWN_OUTPUT);

/** Globs of all the untracked files that a gate may write. */
export const writtenBy = ({ outputs = [], reports }: GateEntry): string[] => [...outputs, ...reportGlobs(reports)];

const reportsSchema = z.array(
  field.name
    .refine((glob) => glob === OWN_OUTPUT || !glob.includes('$'), `a glob without variables, or ${OWN_OUTPUT}`)
    .refine((glob) => !/^[/~!]/.test(glob), "a glob that starts at the gate's folder"),
);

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
  reuse: field.flag.optional().describe('With false, a result counts only for the task that ran it.'),
  subagent: field.flag.optional().describe('Tells an agent that the output is long.'),
  measures: z.array(measureSchema).optional().describe('Numbers to read from its output.'),
  outputs: z
    .array(field.name)
    .optional()
    .describe('Globs of untracked files that it may write without making results stale.'),
  reports: reportsSchema
    .optional()
    .describe(
      'Globs of the test and coverage reports that it must write, from its folder. $output stands for what it prints. With [], deck reads no report of it.',
    ),
  inputs: inputsSchema
    .optional()
    .describe(
      'Globs of all the files that it reads, from its folder. "!GLOB" takes files out. $default stands for the usual inputs, and so does a list of "!" globs alone.',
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
