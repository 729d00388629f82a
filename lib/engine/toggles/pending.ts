import * as z from 'zod';
import { ASK, type Toggle } from '@/lib/engine/packs/toggles';
import { globMatcher } from '@/lib/system/glob';
import { unknownName } from '@/lib/system/nearest';
import { HEADER_LENGTH, optionSchema, optionsOf } from './options';
import type { Toggles } from './resolve';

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
