import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();
const names = z.array(field.name).optional();

const dynamicOptions = {
  options_from: z.enum(['workspace.targets']).optional().describe('Makes one option of each declared target.'),
  option_template: z
    .object({ label: text.describe('The label of each option.'), description: text.describe('The line under it.') })
    .optional()
    .describe('Words those options, with {host}, {role} and {alias}.'),
};

const optionSchema = z.object({
  value: field.name.describe('The value that this answer sets.'),
  label: text.describe('The answer, in up to five words.'),
  description: text.describe('What follows from it.'),
});

/** No key has a default here: an override replaces only the keys that it gives. */
export const toggleSchema = z.object({
  id: z
    .string()
    .regex(/^[a-z][a-z0-9_]*$/, 'an id in snake_case')
    .describe('Its name in the whole workspace.'),
  group: text.describe('Where it is listed: quality, build, security, delivery, docs, agent, or a group of your own.'),
  title: text.describe('A label. The id by default.'),
  summary: text.describe('What it decides, in a sentence.'),
  rationale: text.describe('Why this toggle exists.'),
  type: z.enum(['enum', 'bool', 'int', 'string']).optional().describe('The kind of its values.'),
  min: field.number.optional().describe('The lowest value of an int.'),
  max: field.number.optional().describe('The highest value of an int.'),
  values: names.describe('The answers that it allows, besides ask.'),
  values_from: z.enum(['workspace.targets', 'profiles', 'ladder']).optional().describe('Takes its values from there.'),
  default: text.describe('One of its values, or ask while nobody has decided.'),
  stage: field.oneOrMore.optional().describe('When it is asked: plan, implement, verify, deliver, or your own stage.'),
  scope: z
    .array(z.enum(['workspace', 'repo', 'task']))
    .optional()
    .describe('The layers at which it may be chosen.'),
  risk: z.enum(['high', 'medium', 'low']).optional().describe('Riskier questions come first. low by default.'),
  askable: field.flag.optional().describe('false: it never becomes a question.'),
  askable_values: names.describe('The values to offer in a question, four at most.'),
  idle_values: names.describe('The values that need no command. Each other one should have a gate.'),
  applies_to: names.describe('Globs. It is asked only when a given file matches one.'),
  depends_on: z
    .record(z.string(), field.oneOrMore)
    .optional()
    .describe('It is asked only while these toggles have these values.'),
  impact: z.record(z.string(), field.text).optional().describe('The consequence of each value.'),
  question: z
    .object({
      header: text.describe('A tag of up to 12 characters.'),
      text: text.describe('The question itself.'),
      options: z.array(optionSchema).optional().describe('The answers to choose from.'),
      ...dynamicOptions,
    })
    .optional()
    .describe('How to put it to a person.'),
  ...dynamicOptions,
  team_only: field.flag.optional().describe("Only the team's choices.yaml may set it."),
  consultation: text.describe('The id of the consultation that it was folded from.'),
  overrides: field.flag.optional().describe('Changes the given keys of an earlier toggle with this id.'),
});

const groupSchema = z.object({
  title: text.describe('Its heading.'),
  order: field.number.optional().describe('Lower comes first. 100 by default.'),
});

export const catalogFileSchema = z.object({
  version: field.version,
  groups: field.map(groupSchema).describe('Sections of the list of toggles, by id.'),
  stages: field.list(field.name).describe('Stages to add after those of earlier packs.'),
  toggles: field.list(toggleSchema).describe('Decisions that have several defensible answers.'),
});

const values = z.record(z.string(), field.text).optional().describe('A value for each toggle, by id.');

const profileSchema = z.object({ title: text.describe('A label.'), summary: text.describe('When to use it.'), values });

export const profilesFileSchema = z.object({
  version: field.version,
  profiles: field.map(profileSchema).describe('Named sets of values. Repeating a name replaces its values whole.'),
});

const block = { values, reasons: field.map(field.text).describe('Why each value was chosen, by toggle id.') };
const profile = text.describe('The profile that fills in what is not chosen.');

/** `<state>/toggles.yaml`, the team's `choices.yaml`, and a task's file. */
export const choicesFileSchema = z.object({
  version: field.version,
  profile,
  ...block,
  repos: field.map(z.object(block).catchall(field.text)).describe("Choices for one repository. They beat a scope's."),
  scopes: field
    .map(z.looseObject({ profile, ...block }))
    .describe("Choices under one scope. They beat the workspace's."),
});

export type ToggleEntry = z.output<typeof toggleSchema>;
export type ChoicesData = z.output<typeof choicesFileSchema>;
