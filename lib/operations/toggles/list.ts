import * as z from 'zod';
import { declarationOf } from '@/lib/engine/packs/toggles';
import { settingSchema } from '@/lib/engine/toggles/resolve';
import { canonical } from '@/lib/engine/toggles/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';
import { viewpointOf, viewpointSchema, withTask } from './viewpoint';

export const listToggles = defineOperation({
  name: 'toggles.list',
  summary: 'Every toggle with its value, the layer that decided it, and the reason',
  roles: MAY.read,
  runs: 'checkout',
  input: viewpointSchema.extend({ stage: z.string().optional(), group: z.string().optional() }),
  output: z.object({
    workspace: z.string(),
    repo: z.string().nullable(),
    scope: z.string().nullable(),
    profile: z.string(),
    groups: z.array(z.object({ id: z.string(), title: z.string() })),
    toggles: z.array(
      settingSchema.extend({
        id: z.string(),
        group: z.string().nullable(),
        title: z.string(),
        /** Null when no layer has a value. */
        value: z.string().nullable(),
        risk: z.enum(['high', 'medium', 'low']),
        origin: z.string(),
        summary: z.string().nullable(),
        /** The catalog's value. */
        default: z.string().nullable(),
      }),
    ),
  }),
  api: {
    route: 'GET /toggles',
    about: 'As `deck toggle list`.',
    list: 'toggles',
    query: ['repo', 'task', 'profile', 'stage', 'group'],
  },
  async run(context, { stage, group, ...input }) {
    const {
      knowledge: { workspace },
      toggles,
      repo,
    } = viewpointOf(context.knowledge, await withTask(context, input));
    const { catalog } = toggles;
    if (stage !== undefined && !catalog.stages.includes(stage)) throw unknownName('stage', stage, catalog.stages);
    if (group !== undefined && !catalog.groups.has(group)) throw unknownName('group', group, catalog.groups.keys());
    const noValue = { value: null, layer: 'catalog', source: 'no value', team: false, reason: null, at: null } as const;
    const listed = [...catalog.toggles.values()]
      .filter(
        (toggle) =>
          (stage === undefined || toggle.stage?.includes(stage)) && (group === undefined || toggle.group === group),
      )
      .map((toggle) => {
        const setting = toggles.shown(toggle.id, toggles.find(toggle.id, repo));
        if (setting) context.knowledge.warnings.push(...[toggles.problemWith(toggle.id, setting) ?? []].flat());
        const { id, title, risk } = toggle;
        return {
          id,
          group: toggle.group ?? null,
          title,
          risk,
          origin: declarationOf(toggle).pack,
          summary: toggle.summary ?? null,
          default: toggle.default === undefined ? null : canonical(toggle, toggle.default),
          ...(setting ?? noValue),
        };
      });
    const groups = [...catalog.groups]
      .sort(([, a], [, b]) => a.order - b.order)
      .map(([id, { title }]) => ({ id, title }));
    return {
      workspace: workspace.root,
      repo,
      scope: workspace.activeScope?.name ?? null,
      profile: toggles.profile.name,
      groups,
      toggles: listed,
    };
  },
});
