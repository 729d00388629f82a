import * as z from 'zod';
import { priceReplies, readPricing } from '@/lib/engine/cost/pricing';
import { Replies } from '@/lib/engine/cost/replies';
import {
  hostFigureSchema,
  hostFigures,
  modelsSchema,
  sumFigures,
  sumOf,
  totalOf,
  totalSchema,
} from '@/lib/engine/cost/totals';
import {
  chooseTranscripts,
  isWithin,
  type TimeWindow,
  transcriptsOf,
  windowBetween,
  windowOfTask,
} from '@/lib/engine/cost/transcripts';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput, timeInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unique } from '@/lib/system/words';

export const measureCost = defineOperation({
  name: 'cost.measure',
  summary: "Total the tokens in this machine's transcripts, and estimate dollars. A task's totals are recorded",
  roles: MAY.work,
  action: 'measure what a task cost',
  runs: 'checkout',
  input: z.object({
    task: taskInput.optional(),
    since: timeInput.optional(),
    until: timeInput.optional(),
    session: z.string().min(1).optional(),
    all_sessions: z.boolean().default(false),
    any_project: z.boolean().default(false),
    record: z.boolean().default(true),
  }),
  output: z.object({
    window: z.string(),
    since: z.string().nullable(),
    until: z.string().nullable(),
    price_source: z.string(),
    claude_code: hostFigureSchema.nullable(),
    models: modelsSchema,
    total: totalSchema,
    sessions: z.array(z.string()),
    missing_sessions: z.number(),
    skipped_lines: z.number(),
    generated: z.boolean(),
    /** The task for which the totals were recorded. */
    recorded: z.string().nullable(),
  }),
  async run(context, { task, since, until, record, ...choice }) {
    const { knowledge } = context;
    const measured = new Date().toISOString();
    const { window, holders, counted } = await costWindow(context, task, since, until);
    const pricing = readPricing(knowledge);
    const chosen = chooseTranscripts(knowledge, choice, holders);
    const sessions = unique(chosen.map(({ session }) => session));
    // Those counted before are counted again, so that a reply which two sessions hold is recorded for one.
    const others = record ? unique([...holders, ...counted]).filter((id) => !sessions.includes(id)) : [];
    // That is the newest, whose transcript expires last.
    const read = [...transcriptsOf(knowledge, others), ...chosen].sort((a, b) => b.changed - a.changed);
    const replies = new Replies();
    for (const transcript of read) replies.read(transcript);

    const figures = hostFigures(knowledge.location.stateDir, (at) => isWithin(window, at));
    const spentBy = (isTheirs: (holding: readonly string[]) => boolean) =>
      priceReplies(replies, pricing, (reply) => isWithin(window, reply.at) && isTheirs(reply.sessions));
    const isRead = (id: string): boolean => read.some(({ session }) => session === id);
    if (task && record) {
      const { recordCost } = await import('./records');
      const costs = [...others, ...sessions].map((session) => ({
        session,
        measured,
        models: isRead(session) ? spentBy(([first]) => first === session) : null,
        claude_code: sumFigures([figures.get(session)]),
        price_source: pricing.source,
        skipped_lines: replies.skipped.get(session) ?? 0,
        generated: replies.generated.has(session),
      }));
      await call(recordCost, context, { task, sessions: costs });
    }

    const models = spentBy((holding) => holding.some((id) => sessions.includes(id)));
    const active = new Set<string>();
    for (const reply of replies.all()) if (isWithin(window, reply.at)) for (const id of reply.sessions) active.add(id);
    return {
      window: window.label,
      since: window.since?.toISOString() ?? null,
      until: window.until?.toISOString() ?? null,
      price_source: pricing.source,
      claude_code: sumFigures(sessions.filter((id) => active.has(id) || figures.has(id)).map((id) => figures.get(id))),
      models,
      total: totalOf(models),
      sessions,
      missing_sessions: choice.session ? 0 : holders.filter((id) => !isRead(id)).length,
      skipped_lines: sumOf(sessions, (id) => replies.skipped.get(id) ?? 0),
      generated: sessions.some((id) => replies.generated.has(id)),
      recorded: task && record ? task : null,
    };
  },
});

/** Only a task needs the records: this machine's own, like its transcripts. */
async function costWindow(
  context: Context,
  task: string | undefined,
  since: string | undefined,
  until: string | undefined,
): Promise<{ window: TimeWindow; holders: string[]; counted: string[] }> {
  if (!task) {
    const window = windowBetween(since ? new Date(since) : null, until ? new Date(until) : null);
    return { window, holders: [], counted: [] };
  }
  const [db, { runsOfTask }, { costRowsOf }] = await Promise.all([
    context.records(),
    import('@/db/queries/runs'),
    import('@/db/queries/cost'),
  ]);
  const lastRun = runsOfTask(db, task).findLast(({ end }) => end)?.end?.finished;
  const { sessions, ...window } = windowOfTask(context.knowledge.location.stateDir, task, lastRun);
  return { window, holders: sessions, counted: costRowsOf(db, task).map(({ session }) => session) };
}
