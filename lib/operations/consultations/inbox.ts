import * as z from 'zod';
import { searchTexts } from '@/db/search';
import { INBOX_VIEWS, type InboxItem, inboxItemSchema, inboxOf } from '@/lib/engine/consultations/inbox';
import { undoneByVerdict } from '@/lib/engine/consultations/prior-decisions';
import type { TaskStages } from '@/lib/engine/consultations/stages';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { problemSchema } from '@/lib/system/problems';
import { mayAnswer, refusalToUndo } from './permissions';

const viewSchema = z.enum(INBOX_VIEWS);

const viewInput = viewSchema.default('mine');

export const showInbox = defineOperation({
  name: 'ask.inbox',
  summary: 'What waits for a person: questions, rounds, approvals and suggested routes',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    view: viewInput,
    query: z.string().trim().max(500).optional(),
    offset: z.number().int().min(0).default(0),
    limit: z.number().int().min(1).max(100).default(25),
  }),
  output: z.object({
    items: z.array(inboxItemSchema),
    /** Of what matches the query. */
    counts: z.record(viewSchema, z.number()),
    problems: z.array(problemSchema),
  }),
  api: {
    route: 'GET /inbox',
    query: ['view', 'query', 'offset', 'limit'],
    nextPage({ items, counts }, query) {
      const offset = Number(query.get('offset')) + items.length;
      return offset < counts[viewInput.parse(query.get('view') ?? undefined)] ? { offset } : null;
    },
  },
  async run(context, { view, query, offset, limit }) {
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    const all = store.all();
    const allStages = store.allStages();

    // For a member each answer reads the board, so ask once for each task and owner.
    const keyOf = ({ task, owner }: Parameters<typeof mayAnswer>[1]): string => JSON.stringify([task, owner ?? null]);
    const waiting = allStages.filter(
      ({ suggestion, summaries }) =>
        suggestion || summaries.some(({ approval }) => approval !== 'approved' && approval !== 'not_needed'),
    );
    const mine = new Map<string, boolean>();
    for (const matter of [...all.filter(({ state }) => state === 'open'), ...waiting]) {
      if (!mine.has(keyOf(matter))) mine.set(keyOf(matter), await mayAnswer(context, matter));
    }

    const isWithLead = (stages: TaskStages): boolean =>
      refusalToUndo(context, db, undoneByVerdict(stages, stages.stage, 'approve')) !== null;
    const items = inboxOf(
      all,
      allStages,
      (matter) => (mine.get(keyOf(matter)) ?? false) && !('summaries' in matter && isWithLead(matter)),
    );
    const found = query
      ? searchTexts(items.map(searchableText), query, items.length).flatMap((at) => items[at] ?? [])
      : items;
    const inView = (wanted: z.infer<typeof viewSchema>): InboxItem[] =>
      found.filter(({ views }) => views.includes(wanted));
    const counts = Object.fromEntries(INBOX_VIEWS.map((each) => [each, inView(each).length]));
    const isUrgent = ({ views }: InboxItem): number => Number(view === 'mine' && !query && views.includes('blocking'));
    return {
      items: inView(view)
        .sort((a, b) => isUrgent(b) - isUrgent(a))
        .slice(offset, offset + limit),
      counts: counts as Record<z.infer<typeof viewSchema>, number>,
      problems: store.problems,
    };
  },
});

function searchableText({ title, note, task, entries }: InboxItem): { title: string; body: string } {
  const said = entries.flatMap(({ question, context, decision, owner, options, answer, history }) => [
    ...[question, context, decision, owner, answer],
    ...options,
    ...history.map(({ text }) => text),
  ]);
  return { title, body: [task, note, ...said].join(' ') };
}
