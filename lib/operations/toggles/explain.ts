import * as z from 'zod';
import { declarationOf, requireToggle } from '@/lib/engine/toggles/catalog';
import { LAYERS, settingSchema } from '@/lib/engine/toggles/resolve';
import { valuesOf } from '@/lib/engine/toggles/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { viewpointOf, viewpointSchema } from './viewpoint';

const text = z.string().nullable();

export const explainToggle = defineOperation({
  name: 'toggles.explain',
  summary: 'Why a toggle exists, why it has its value, and what each layer holds',
  roles: MAY.read,
  runs: 'checkout',
  input: viewpointSchema.extend({ id: z.string() }),
  output: z.object({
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
    impact: z.array(z.object({ value: z.string(), text: z.string() })),
    depends_on: z.array(z.object({ id: z.string(), wanted: z.array(z.string()), value: text, met: z.boolean() })),
    /** All seven, strongest first. The first setting of all is the winner. */
    layers: z.array(z.object({ layer: z.enum(LAYERS), settings: z.array(settingSchema) })),
  }),
  run(context, { id, ...input }) {
    const { knowledge, toggles, repo } = viewpointOf(context.knowledge, input);
    const toggle = requireToggle(toggles.catalog, id);
    const setting = toggles.shown(id, toggles.find(id, repo));
    const stack = toggles.stack(id, repo).map((each) => toggles.shown(id, each));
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
      impact: Object.entries(toggle.impact ?? {}).map(([value, text]) => ({ value, text })),
      depends_on: Object.entries(toggle.depends_on ?? {}).map(([other, wanted]) => {
        const isKnown = toggles.catalog.toggles.has(other);
        const value = isKnown ? (toggles.shown(other, toggles.find(other, repo))?.value ?? null) : null;
        return { id: other, wanted, value, met: isKnown && toggles.matches(other, wanted, repo) };
      }),
      layers: LAYERS.map((layer) => ({ layer, settings: stack.filter((each) => each.layer === layer) })),
    };
  },
});
