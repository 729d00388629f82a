import * as z from 'zod';
import { groupBy } from '@/lib/system/words';
import { type ConsultationView, consultationViewSchema, isBlocking, stageSchema } from './consultation';
import type { TaskStages } from './stages';
import { APPROVAL_WORDS, suggesterOf } from './stages';

export const INBOX_VIEWS = ['mine', 'blocking', 'veto', 'unfolded', 'all'] as const;
export type InboxView = (typeof INBOX_VIEWS)[number];

export const inboxItemSchema = z.object({
  /** `single`: a consultation outside any round. `route`: an agent suggests off-road. */
  kind: z.enum(['round', 'single', 'approval', 'route']),
  /** A round's or a consultation's, else the task's. */
  id: z.string(),
  title: z.string(),
  note: z.string().nullable(),
  task: z.string().nullable(),
  stage: stageSchema.nullable(),
  /** When somebody last said something. */
  at: z.string(),
  entries: z.array(consultationViewSchema),
  views: z.array(z.enum(INBOX_VIEWS)),
});
export type InboxItem = z.infer<typeof inboxItemSchema>;

type IsMine = (matter: ConsultationView | TaskStages) => boolean;

const lastActivity = (entries: readonly ConsultationView[]): string =>
  entries
    .map(({ history, answered_at, asked_at }) => history.at(-1)?.at ?? answered_at ?? asked_at)
    .sort()
    .at(-1) ?? '';
const viewsOf = (is: Partial<Record<InboxView, boolean>>): InboxView[] =>
  INBOX_VIEWS.filter((view) => view === 'all' || is[view]);

/** Newest first. A round is one item, and is in each view that one of its questions is in. */
export function inboxOf(
  all: readonly ConsultationView[],
  allStages: readonly TaskStages[],
  isMine: IsMine,
): InboxItem[] {
  // Whoever approved a stage has let its decisions stand.
  const approved = new Set(
    allStages
      .flatMap(({ summaries }) => summaries.filter(({ approval }) => approval === 'approved'))
      .flatMap(({ delegated, constraints }) => [...delegated, ...constraints].map(({ id }) => id)),
  );
  const groups = groupBy(all, ({ round, id }) => round ?? id);
  const asked = [...groups].map(([id, entries]): InboxItem => {
    const [{ round, theme, question, task, stage }] = entries;
    const views = viewsOf({
      mine: entries.some((entry) => entry.state === 'open' && !entry.deferred_to && isMine(entry)),
      blocking: entries.some((entry) => isBlocking(entry) || entry.state === 'vetoed'),
      veto: entries.some((entry) => entry.state === 'decided' && !approved.has(entry.id)),
      unfolded: entries.some(({ kind, answer, folded }) => kind !== 'fact' && answer !== null && folded.length === 0),
    });
    const title = (round && theme) || question;
    return {
      kind: round ? 'round' : 'single',
      id,
      title,
      note: null,
      task,
      stage,
      at: lastActivity(entries),
      entries,
      views,
    };
  });
  const items = [...asked, ...allStages.flatMap((stages) => stageItems(stages, isMine(stages)))];
  return items.sort((a, b) => b.at.localeCompare(a.at));
}

function stageItems({ task, summaries, suggestion }: TaskStages, mine: boolean): InboxItem[] {
  const common = { id: task, task, entries: [] };
  const items = summaries.flatMap((summary): InboxItem[] => {
    const { stage, approval, verdict, obstacles, open, delegated, constraints, answers } = summary;
    if (approval === 'approved' || approval === 'not_needed') return [];
    // While its round is open, the round is what waits.
    if (approval === 'waiting' && open.some(({ round }) => round)) return [];
    return [
      {
        ...common,
        kind: 'approval',
        title: `The ${stage} of ${task} ${APPROVAL_WORDS[approval]}`,
        note: obstacles.join(' ') || (verdict?.kind === 'approve' ? null : (verdict?.text ?? null)),
        stage,
        at: [lastActivity([...open, ...delegated, ...constraints, ...answers]), verdict?.at ?? ''].sort()[1] ?? '',
        views: viewsOf({ mine: mine && approval !== 'stopped' && obstacles.length === 0, blocking: true }),
      },
    ];
  });
  if (!suggestion) return items;
  const { text, at } = suggestion;
  const title = `${suggesterOf(suggestion)} suggests off-road for ${task}`;
  return [...items, { ...common, kind: 'route', title, note: text, stage: null, at, views: viewsOf({ mine }) }];
}
