import * as z from 'zod';
import { freezeStates } from '@/db/queries/bundles';
import { bareTitle } from '@/lib/engine/board/task';
import { readCatalog } from '@/lib/engine/packs/toggles';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { currentBoard } from '@/lib/operations/shared/board';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { isDeckError } from '@/lib/system/errors';
import { oneLine } from '@/lib/system/words';

const KINDS = ['repo', 'task', 'toggle', 'question'] as const;
const PER_KIND = 6;

const hitSchema = z.object({ kind: z.enum(KINDS), id: z.string(), title: z.string(), detail: z.string() });
type Hit = z.infer<typeof hitSchema>;

const SOURCES: Record<Hit['kind'], (context: Context) => Promise<Omit<Hit, 'kind'>[]>> = {
  repo: async ({ knowledge }) =>
    [...knowledge.workspace.repos.values()].map(({ name, role }) => ({ id: name, title: name, detail: role ?? '' })),
  async task(context) {
    const { all } = await currentBoard(context, 'recent');
    const titles = new Map([...freezeStates(await context.records()).keys()].map((id) => [id, '']));
    for (const task of all) titles.set(task.id, bareTitle(task));
    return [...titles].map(([id, detail]) => ({ id, title: id, detail }));
  },
  toggle: async ({ knowledge }) =>
    [...knowledge.part(readCatalog).toggles.values()].map(({ id, title }) => ({ id, title: id, detail: title ?? '' })),
  question: async (context) =>
    (await ConsultationStore.of(context))
      .all()
      .toReversed()
      .map(({ id, question, task }) => ({ id, title: oneLine(question).slice(0, 200), detail: task ?? '' })),
};

const folded = (text: string): string =>
  (/^\p{ASCII}*$/u.test(text) ? text : text.normalize('NFKD').replace(/\p{M}/gu, '')).toLowerCase();

export const searchWorkspace = defineOperation({
  name: 'workspace.search',
  summary: 'Find repositories, tasks, toggles and questions by the words in their names',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ q: z.string().trim().max(200).default('').describe('Every word must occur.') }),
  output: z.object({
    hits: z.array(hitSchema),
    /** The kinds that could not be read, and so were not searched. */
    unread: z.array(z.enum(KINDS)),
  }),
  api: { route: 'GET /search', about: 'Up to six of each kind, as the command palette shows them.', query: ['q'] },
  async run(context, { q }) {
    const wanted = folded(q);
    const words = wanted.split(/\s+/);
    const rank = ({ title }: Hit): number => (folded(title) === wanted ? 0 : folded(title).startsWith(wanted) ? 1 : 2);
    const [hits, unread]: [Hit[], Hit['kind'][]] = [[], []];
    for (const kind of wanted ? KINDS : []) {
      const all = await SOURCES[kind](context).catch((error: unknown) => {
        if (!isDeckError(error)) throw error;
        unread.push(kind);
        return [];
      });
      const matching = all.filter(({ title, detail }) => {
        const text = folded(`${title} ${detail}`);
        return words.every((word) => text.includes(word));
      });
      hits.push(
        ...matching
          .map((hit) => ({ kind, ...hit }))
          .sort((a, b) => rank(a) - rank(b))
          .slice(0, PER_KIND),
      );
    }
    return { hits: hits.sort((a, b) => rank(a) - rank(b)), unread };
  },
});
