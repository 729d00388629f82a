import * as z from 'zod';
import { Enforcement } from '@/lib/engine/gates/enforcement';
import { ASK, DEFAULT_PROFILE, declarationOf } from '@/lib/engine/packs/toggles';
import { entriesOf } from '@/lib/engine/toggles/entries';
import { enforcedSchema, settingSchema } from '@/lib/engine/toggles/resolve';
import { validateToggles } from '@/lib/engine/toggles/validate';
import { canonical } from '@/lib/engine/toggles/values';
import { defaultRepos } from '@/lib/engine/workspace/workspace';
import { byNumber } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';
import { problemSchema } from '@/lib/system/problems';
import { resolveContext, toggleContextInput, withTask } from './context';

export const listToggles = defineOperation({
  name: 'toggles.list',
  summary: 'Every toggle with its value, the layer that decided it, and the reason',
  roles: MAY.read,
  runs: 'checkout',
  input: toggleContextInput.extend({ stage: z.string().optional(), group: z.string().optional() }),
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
        enforced: enforcedSchema,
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
    } = resolveContext(context.knowledge, await withTask(context, input));
    const { catalog } = toggles;
    if (stage !== undefined && !catalog.stages.includes(stage)) throw unknownName('stage', stage, catalog.stages);
    if (group !== undefined && !catalog.groups.has(group)) throw unknownName('group', group, catalog.groups.keys());
    const noValue = { value: null, layer: 'catalog', source: 'no value', team: false, reason: null, at: null } as const;
    const enforcement = new Enforcement(toggles);
    const listed = [...catalog.toggles.values()]
      .filter(
        (toggle) =>
          (stage === undefined || toggle.stage?.includes(stage)) && (group === undefined || toggle.group === group),
      )
      .map((toggle) => {
        const setting = toggles.masked(toggle.id, toggles.find(toggle.id, repo));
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
          enforced: enforcement.of(id, repo),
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

const PAGE_SIZE = 12;

export const toggleMatrix = defineOperation({
  name: 'toggles.matrix',
  summary: "Every toggle's value in each repository, those with choices of their own first",
  roles: MAY.read,
  runs: 'checkout',
  input: toggleContextInput.omit({ repo: true }).extend({ page: z.number().int().min(1).default(1) }),
  output: z.object({
    repos: z.array(z.string()),
    page: z.number(),
    page_size: z.number(),
    total: z.number(),
    /** One setting for each of `repos`; null when no layer has a value. */
    toggles: z.array(z.object({ id: z.string(), settings: z.array(settingSchema.nullable()) })),
  }),
  api: {
    route: 'GET /choices/matrix',
    about: "Each toggle's setting in each repository.",
    nextPage: byNumber,
    query: ['task', 'profile', 'page'],
  },
  run(context, { page, ...input }) {
    const { knowledge, toggles } = resolveContext(context.knowledge, { ...input, repo: null });
    const own = new Set(
      entriesOf(toggles, [], []).flatMap(({ fileLayer }) => (fileLayer.layer === 'repo' ? fileLayer.name : [])),
    );
    const all = defaultRepos(knowledge.workspace).toSorted((a, b) => Number(own.has(b)) - Number(own.has(a)));
    const repos = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    const rows = [...toggles.catalog.toggles.keys()].map((id) => ({
      id,
      settings: repos.map((repo) => toggles.masked(id, toggles.find(id, repo))),
    }));
    return { repos, page, page_size: PAGE_SIZE, total: all.length, toggles: rows };
  },
});

export const listProfiles = defineOperation({
  name: 'toggles.profiles',
  summary: 'The profiles with their values, and which one is active',
  roles: MAY.read,
  runs: 'checkout',
  input: toggleContextInput.omit({ profile: true }),
  output: z.object({
    active: z.string(),
    /** Where the active one was chosen. */
    setting: settingSchema.nullable(),
    profiles: z.array(
      z.object({
        name: z.string(),
        title: z.string(),
        summary: z.string().nullable(),
        values: z.record(z.string(), z.string()),
      }),
    ),
  }),
  api: {
    route: 'GET /profiles',
    about: 'As `deck toggle profile`. To apply one, set the toggle `profile`.',
    query: ['task'],
  },
  run(context, input) {
    const { toggles } = resolveContext(context.knowledge, input);
    // An unknown name is only a warning here, since this list is how one finds the right name.
    const setting = toggles.find('profile', null);
    context.knowledge.warnings.push(...[(setting && toggles.problemWith('profile', setting)) ?? []].flat());
    const active = setting && setting.value !== ASK ? setting.value : DEFAULT_PROFILE;
    return { active, setting, profiles: [...toggles.catalog.profiles.values()] };
  },
});

export const checkToggles = defineOperation({
  name: 'toggles.validate',
  summary: 'What is wrong in the catalog, the profiles and the recorded choices',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ strict: z.boolean().default(false) }),
  output: z.object({
    ok: z.boolean(),
    strict: z.boolean(),
    errors: z.array(problemSchema),
    warnings: z.array(problemSchema),
  }),
  api: { route: 'GET /choices/validation', about: 'As `deck toggle validate`; read `ok`.', query: ['strict'] },
  run({ knowledge }, { strict }) {
    const { errors, warnings } = validateToggles(knowledge);
    return { ok: errors.length === 0 && !(strict && warnings.length > 0), strict, errors, warnings };
  },
});
