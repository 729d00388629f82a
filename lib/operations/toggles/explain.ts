import * as z from 'zod';
import { dependentsSchema, toggleDependents } from '@/lib/engine/gates/toggle-effects';
import { ASK, declarationOf, requireToggle } from '@/lib/engine/packs/toggles';
import { consequencesOf, optionSchema, pendingQuestions, questionSchema } from '@/lib/engine/toggles/questions';
import { LAYERS, settingSchema } from '@/lib/engine/toggles/resolve';
import { valuesOf } from '@/lib/engine/toggles/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { resolveContext, toggleContextInput, withTask } from './context';

const text = z.string().nullable();

export const explainToggle = defineOperation({
  name: 'toggles.explain',
  summary: 'Why a toggle exists, why it has its value, and what each layer holds',
  roles: MAY.read,
  runs: 'checkout',
  input: toggleContextInput.extend({ id: z.string() }),
  output: dependentsSchema.extend({
    id: z.string(),
    title: z.string(),
    summary: text,
    rationale: text,
    group: text,
    risk: z.enum(['high', 'medium', 'low']),
    stages: z.array(z.string()),
    origin: z.string(),
    declared_at: z.array(z.object({ pack: z.string(), source: sourceSchema })),
    repo: text,
    /** The winner; null when no layer has a value. */
    setting: settingSchema.nullable(),
    /** Set when the winning value is not one that the toggle allows. */
    problem: problemSchema.nullable(),
    /** Null when it takes a number or any text. */
    values: z.array(z.string()).nullable(),
    /** The bounds of a whole number; null for any other type. */
    range: z.object({ min: z.number().optional(), max: z.number().optional() }).nullable(),
    /** The layers at which it may be chosen; empty for all. */
    chosen_at: z.array(z.string()),
    team_only: z.boolean(),
    /** Set while it is pending. */
    question: questionSchema.nullable(),
    /** Each value, or each range such as `>0`, with its label and consequence. */
    consequences: z.array(optionSchema),
    impact: z.array(z.object({ value: z.string(), text: z.string() })),
    depends_on: z.array(z.object({ id: z.string(), wanted: z.array(z.string()), value: text, met: z.boolean() })),
    /** All seven, strongest first. The first setting of all is the winner. */
    layers: z.array(z.object({ layer: z.enum(LAYERS), settings: z.array(settingSchema) })),
  }),
  api: { route: 'GET /toggles/{id}', about: 'As `deck toggle explain`.', query: ['repo', 'task', 'profile'] },
  async run(context, { id, ...input }) {
    const { knowledge, toggles, repo } = resolveContext(context.knowledge, await withTask(context, input));
    const toggle = requireToggle(toggles.catalog, id);
    const setting = toggles.masked(id, toggles.find(id, repo));
    const stack = toggles.stack(id, repo).map((each) => toggles.masked(id, each));
    return {
      id,
      title: toggle.title,
      summary: toggle.summary ?? null,
      rationale: toggle.rationale ?? null,
      group: toggle.group ?? null,
      risk: toggle.risk,
      stages: toggle.stage ?? [],
      origin: declarationOf(toggle).pack,
      declared_at: toggle.declarations,
      repo,
      setting,
      problem: setting && toggles.problemWith(id, setting),
      values: valuesOf(toggle, toggles.catalog, knowledge.workspace),
      range: toggle.type === 'int' ? { min: toggle.min, max: toggle.max } : null,
      chosen_at: toggle.scope ?? [],
      team_only: toggle.team_only ?? false,
      question: (setting?.value === ASK && pendingQuestions(toggles, repo).find((each) => each.id === id)) || null,
      consequences: consequencesOf(toggle, toggles.catalog, knowledge.workspace),
      ...toggleDependents(toggles, toggle, repo),
      impact: Object.entries(toggle.impact ?? {}).map(([value, text]) => ({ value, text })),
      depends_on: Object.entries(toggle.depends_on ?? {}).map(([other, wanted]) => {
        const isKnown = toggles.catalog.toggles.has(other);
        const value = isKnown ? (toggles.masked(other, toggles.find(other, repo))?.value ?? null) : null;
        return { id: other, wanted, value, met: isKnown && toggles.matches(other, wanted, repo) };
      }),
      layers: LAYERS.map((layer) => ({ layer, settings: stack.filter((each) => each.layer === layer) })),
    };
  },
});
