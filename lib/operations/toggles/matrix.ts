import * as z from 'zod';
import { entriesOf } from '@/lib/engine/toggles/entries';
import { settingSchema } from '@/lib/engine/toggles/resolve';
import { defaultRepos } from '@/lib/engine/workspace/workspace';
import { byNumber } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { viewpointOf, viewpointSchema } from './viewpoint';

const PAGE_SIZE = 12;

export const toggleMatrix = defineOperation({
  name: 'toggles.matrix',
  summary: "Every toggle's value in each repository, those with choices of their own first",
  roles: MAY.read,
  runs: 'checkout',
  input: viewpointSchema.omit({ repo: true }).extend({ page: z.number().int().min(1).default(1) }),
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
    const { knowledge, toggles } = viewpointOf(context.knowledge, { ...input, repo: null });
    const own = new Set(entriesOf(toggles, [], []).flatMap(({ place }) => (place.layer === 'repo' ? place.name : [])));
    const all = defaultRepos(knowledge.workspace).toSorted((a, b) => Number(own.has(b)) - Number(own.has(a)));
    const repos = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    const rows = [...toggles.catalog.toggles.keys()].map((id) => ({
      id,
      settings: repos.map((repo) => toggles.shown(id, toggles.find(id, repo))),
    }));
    return { repos, page, page_size: PAGE_SIZE, total: all.length, toggles: rows };
  },
});
