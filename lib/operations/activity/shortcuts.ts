import * as z from 'zod';
import { byNumber } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unknownName } from '@/lib/system/nearest';
import { formatProblem, type Problem, problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { activityFilter } from './list';
import {
  SHORTCUT_SOURCES,
  type Shortcut,
  type ShortcutSearch,
  shortcutSchema,
  tryOrNoteProblem,
} from './shortcut-sources';

export const listShortcuts = defineOperation({
  name: 'activity.shortcuts',
  summary: 'Where the team did less than it asks of itself: who, when, why, and whether it still stands',
  roles: MAY.read,
  runs: 'records',
  input: activityFilter.extend({ page: z.coerce.number().int().min(1).default(1) }),
  output: z.object({
    shortcuts: z.array(shortcutSchema),
    total: z.number(),
    page: z.number(),
    page_size: z.number(),
    limit: z.number(),
    /** With how many still stand for the chosen person and task; null when they could not be read. */
    kinds: z.array(
      z.object({ kind: z.string(), label: z.string(), standing: z.number().nullable(), total: z.number() }),
    ),
    people: z.array(z.string()),
    /** With any, the list is incomplete. */
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /activity/shortcuts',
    about: 'As `deck activity --shortcuts`. With any `problems`, the list is incomplete.',
    nextPage: byNumber,
    query: ['person', 'task', 'kind', 'page', 'limit'],
  },
  async run(context, { person, task, kind, page, limit }) {
    const known = SHORTCUT_SOURCES.map((source) => source.kind);
    if (kind && !known.includes(kind)) throw unknownName('kind of shortcut', kind, known);
    const db = await context.records();
    const all: Shortcut[] = [];
    const kinds = [];
    const problems = new Map<string, Problem>();
    const isWanted = (each: Omit<Shortcut, 'kind'>): boolean =>
      (!person || each.owner === person) && (!task || each.task === task);
    for (const source of SHORTCUT_SOURCES) {
      const search: ShortcutSearch = { db, knowledge: context.knowledge, problems: [] };
      const found = (await tryOrNoteProblem(search, () => source.find(search))) ?? [];
      const wanted = found.filter(isWanted);
      const standing = search.problems.length > 0 ? null : wanted.filter(({ state }) => state === 'stands').length;
      all.push(...found.map((each) => ({ ...each, kind: source.kind })));
      kinds.push({ kind: source.kind, label: source.label, standing, total: wanted.length });
      for (const problem of search.problems) problems.set(formatProblem(problem), problem);
    }
    const listed = all.filter((each) => isWanted(each) && (!kind || each.kind === kind)).sort(activeFirst);
    return {
      shortcuts: listed.slice((page - 1) * limit, page * limit),
      total: listed.length,
      page,
      page_size: limit,
      limit,
      kinds,
      people: unique(all.flatMap(({ owner }) => owner ?? [])).sort(),
      problems: [...problems.values()],
    };
  },
});

function activeFirst(a: Shortcut, b: Shortcut): number {
  const states = shortcutSchema.shape.state.options;
  return states.indexOf(a.state) - states.indexOf(b.state) || (b.at ?? '').localeCompare(a.at ?? '');
}
