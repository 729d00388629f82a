import * as z from 'zod';
import { ASK, type Catalog, type Toggle } from '@/lib/engine/packs/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { globMatcher } from '@/lib/system/glob';
import { unknownName } from '@/lib/system/nearest';
import type { Toggles } from './resolve';
import { canonical, valuesOf } from './values';

/** What an agent's question tool has room for. */
export const HEADER_LENGTH = 12;

export const optionSchema = z.object({ value: z.string(), label: z.string(), description: z.string() });
export type Option = z.infer<typeof optionSchema>;

/** A value's consequence: its own entry under `impact`, else a bound such as `>0`, else `*`. */
function impactOf(toggle: Toggle, value: string): string | null {
  const entries = Object.entries(toggle.impact ?? {});
  const entry =
    entries.find(([key]) => canonical(toggle, key) === value) ??
    (value === ASK
      ? undefined
      : (entries.find(([key]) => isWithin(key, value)) ?? entries.find(([key]) => key === '*')));
  return entry?.[1] ?? null;
}

function isWithin(bound: string, value: string): boolean {
  const [, side, orEqual, limit] = bound.match(/^([<>])(=?)\s*(-?\d+)$/) ?? [];
  const past = (Number(value) - Number(limit)) * (side === '>' ? 1 : -1);
  return orEqual ? past >= 0 : past > 0;
}

export const asksForTarget = (toggle: Toggle): boolean =>
  Boolean(toggle.question?.options_from ?? toggle.options_from) ||
  (toggle.values_from === 'workspace.targets' && !toggle.question?.options);

/** The answers to a toggle's question, in the catalog's words. */
function optionsOf(toggle: Toggle, catalog: Catalog, workspace: Workspace): Option[] {
  const option = (given: string, label?: string, description?: string): Option => {
    const value = canonical(toggle, given);
    return { value, label: label || value, description: description || (impactOf(toggle, value) ?? '') };
  };
  if (asksForTarget(toggle)) {
    const template = toggle.question?.option_template ?? toggle.option_template;
    return workspace.targets.map((target) => {
      const fill = (text = ''): string =>
        text.replace(/\{(host|role|alias)\}/g, (_, key: 'host' | 'role' | 'alias') => target[key] ?? '').trim();
      return option(target.host, fill(template?.label), fill(template?.description));
    });
  }
  const written = toggle.question?.options?.map(({ value, label, description }) => option(value, label, description));
  if (written) return written;
  const values = toggle.askable_values ?? valuesOf(toggle, catalog, workspace) ?? [];
  return values.filter((value) => value !== ASK).map((value) => option(value));
}

/** Every value with its consequence, asked for or not. A number or free text has the entries of its `impact`. */
export function consequencesOf(toggle: Toggle, catalog: Catalog, workspace: Workspace): Option[] {
  const options = optionsOf(toggle, catalog, workspace);
  return (valuesOf(toggle, catalog, workspace) ?? Object.keys(toggle.impact ?? {})).map((value) => {
    const option = options.find((each) => each.value === value);
    const profile = toggle.values_from === 'profiles' ? catalog.profiles.get(value) : undefined;
    const description = profile?.summary ?? impactOf(toggle, value) ?? option?.description ?? '';
    return { value, label: option?.label ?? value, description };
  });
}

const RISKS = ['high', 'medium', 'low'] as const;

/** Shaped as an agent's question tool takes it, hence `multiSelect`. */
export const questionSchema = z.object({
  id: z.string(),
  risk: z.enum(RISKS),
  header: z.string(),
  question: z.string(),
  multiSelect: z.literal(false),
  options: z.array(optionSchema),
});
export type Question = z.infer<typeof questionSchema>;

/** What must still be asked, riskiest first. Without a stage, at any; without files, for any. */
export function pendingQuestions(
  toggles: Toggles,
  repo: string | null,
  stage?: string,
  files: readonly string[] = [],
): Question[] {
  const { catalog } = toggles;
  if (stage !== undefined && !catalog.stages.includes(stage)) throw unknownName('stage', stage, catalog.stages);
  return [...catalog.toggles.values()]
    .filter((toggle) => toggle.askable !== false && toggles.find(toggle.id, repo)?.value === ASK)
    .filter((toggle) => stage === undefined || toggle.stage?.includes(stage))
    .filter((toggle) => dependenciesMet(toggles, toggle, repo) && appliesTo(toggle, files))
    .map((toggle) => questionOf(toggles, toggle))
    .filter(({ options }) => options.length > 1)
    .sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
}

function questionOf({ catalog, workspace }: Toggles, toggle: Toggle): Question {
  return {
    id: toggle.id,
    risk: toggle.risk,
    header: [...(toggle.question?.header ?? toggle.title)].slice(0, HEADER_LENGTH).join(''),
    question: toggle.question?.text ?? toggle.title,
    multiSelect: false,
    options: optionsOf(toggle, catalog, workspace),
  };
}

function dependenciesMet(toggles: Toggles, toggle: Toggle, repo: string | null): boolean {
  return Object.entries(toggle.depends_on ?? {}).every(
    ([id, wanted]) => toggles.catalog.toggles.has(id) && toggles.matches(id, wanted, repo),
  );
}

function appliesTo({ applies_to: patterns = [] }: Toggle, files: readonly string[]): boolean {
  return patterns.length === 0 || files.length === 0 || files.some(globMatcher(patterns));
}
