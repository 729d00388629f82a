import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const text = field.text.optional();
const names = z.array(field.name).optional();

const dynamicOptions = {
  options_from: z.enum(['workspace.targets']).optional(),
  option_template: z.object({ label: text, description: text }).optional(),
};

/** No key has a default here: an override replaces only the keys that it gives. */
export const toggleSchema = z.object({
  id: z.string().regex(/^[a-z][a-z0-9_]*$/, 'an id in snake_case'),
  group: text,
  title: text,
  summary: text,
  rationale: text,
  type: z.enum(['enum', 'bool', 'int', 'string']).optional(),
  min: field.number.optional(),
  max: field.number.optional(),
  values: names,
  values_from: z.enum(['workspace.targets', 'profiles', 'ladder']).optional(),
  default: text,
  stage: field.oneOrMore.optional(),
  scope: z.array(z.enum(['workspace', 'repo', 'task'])).optional(),
  risk: z.enum(['high', 'medium', 'low']).optional(),
  askable: field.flag.optional(),
  askable_values: names,
  idle_values: names,
  applies_to: names,
  depends_on: z.record(z.string(), field.oneOrMore).optional(),
  impact: z.record(z.string(), field.text).optional(),
  question: z
    .object({
      header: text,
      text,
      options: z.array(z.object({ value: field.name, label: text, description: text })).optional(),
      ...dynamicOptions,
    })
    .optional(),
  ...dynamicOptions,
  team_only: field.flag.optional(),
  overrides: field.flag.optional(),
});

export const catalogFileSchema = z.object({
  version: text,
  groups: field.map(z.object({ title: text, order: field.number.optional() })),
  stages: field.list(field.name),
  toggles: field.list(toggleSchema),
});

export const profilesFileSchema = z.object({
  version: text,
  profiles: field.map(z.object({ title: text, summary: text, values: z.record(z.string(), field.text).optional() })),
});

const block = { values: z.record(z.string(), field.text).optional(), reasons: field.map(field.text) };

/** `<state>/toggles.yaml`, the team's `choices.yaml`, and a task's file. */
export const choicesFileSchema = z.object({
  version: text,
  profile: text,
  ...block,
  repos: field.map(z.object(block).catchall(field.text)),
  scopes: field.map(z.looseObject({ profile: text, ...block })),
});

export type ToggleEntry = z.output<typeof toggleSchema>;
export type ChoicesData = z.output<typeof choicesFileSchema>;
