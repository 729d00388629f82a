import { quote } from 'shlex';
import * as z from 'zod';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { checkTestsSchema } from '@/lib/engine/test-reports/schema';
import { taskState } from '@/lib/operations/bundles/task-state';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation, type OutputOf } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { readLog } from '@/lib/operations/runs/log';
import { showRun } from '@/lib/operations/runs/show';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';
import { fittingLength } from './paging';

const checkLogSchema = z.object({
  id: z.string(),
  check: z.string(),
  run: z.string(),
  /** In bytes. */
  size: z.number(),
  /** Why the page stands where it does. */
  opened_at: z.enum(['start', 'offset', 'failure', 'end']),
  /** Of the page's first line. Null deep in a very long log. */
  line: z.number().nullable(),
  text: z.string(),
  /** The `from` of the following page. */
  next: z.string().nullable(),
  running: z.boolean(),
  /** Of a check that reported tests, where no place was asked for. */
  repo: z.string().nullable().optional(),
  report: checkTestsSchema.optional(),
});
export type CheckLog = z.infer<typeof checkLogSchema>;

export const showCheckLog = defineOperation({
  name: 'brief.log',
  summary: "One page of the log of a task's check, as plain text: by default at its failure, else at its end",
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({
    id: taskInput.optional(),
    check: z.string(),
    run: z.string().optional(),
    /** The byte at which a line starts; after a colon, the characters of that line that were read already. */
    from: z
      .string()
      .regex(/^\d{1,15}(:\d{1,9})?$/, 'give 0 for the start, or the place that the page before named')
      .optional(),
  }),
  output: checkLogSchema,
  api: {
    route: 'GET /tasks/{id}/log',
    about: 'As `deck brief --log`.',
    query: ['check', 'run', 'from'],
    nextPage: (page) => (page.next === null ? null : { run: page.run, from: page.next }),
  },
  async run(context, { id = context.knowledge.session, check, from, ...given }) {
    const run = given.run ?? (await lastRunOf(context, id, check));
    const [offset, skipped = 0] = from?.split(':').map(Number) ?? [];
    const read = (position: { from?: number | undefined }): Promise<OutputOf<typeof readLog>> =>
      call(readLog, context, { id: run, check, ...position });
    let page = await read({ from: offset });
    // A log that fits is read whole.
    if (from === undefined && page.from > 0 && page.size <= LIMITS.agentPageLength) {
      const whole = await read({ from: 0 });
      if (whole.to >= page.size) page = whole;
    }
    const { size, running } = page;
    const gates = from === undefined ? (await call(showRun, context, { id: run })).gates : [];
    const { repo, report } = gates.flatMap(({ cells }) => cells).find((each) => each.check === check) ?? {};
    return { id, check, run, size, running, ...(report && { repo, report }), ...cut(page, skipped) };
  },
});

/** The run whose result the verdict has, which may be another task's. Else the task's last that logged the check. */
export async function lastRunOf(context: Context, task: string, check: string): Promise<string> {
  const { findings, runs } = gatherFacts(context.knowledge, (await taskState(context, task)).records);
  const attempts = [
    ...findings.flatMap(({ outcome }) => (outcome.state === 'passed' && outcome.later) || outcome.attempt || []),
    ...runs.toReversed().flatMap((run) => run.results.map((result) => ({ run, result }))),
  ].filter(({ result }) => result.logged);
  const found = attempts.find(({ result }) => result.check === check);
  if (found) return found.run.id;
  if (attempts.length > 0 && !findings.some((each) => each.check.key === check))
    throw unknownName('check', check, unique(attempts.map(({ result }) => result.check)));
  const next = `Run "deck gate run --task ${quote(task)}" first.`;
  throw new DeckError('not_found', `${check} has not run for ${task}, so it has no log.`, next);
}

/** A page of the dashboard's is more than an agent can take at once. */
function cut(page: OutputOf<typeof readLog>, skipped: number): Pick<CheckLog, 'opened_at' | 'line' | 'text' | 'next'> {
  const all = page.lines.map(({ number, offset, spans }) => {
    // A line that fills the page, up to its last whole character, goes on in the next.
    const isCut = page.lines.length === 1 && page.to < page.size && page.to - offset > LIMITS.logPageBytes - 4;
    const text = spans.map((span) => span.text).join('');
    return { number, offset, text: isCut ? text : `${text}\n` };
  });
  let first = 0;
  if (page.opened_at === 'end') {
    let length = all.reduce((sum, { text }) => sum + text.length, 0);
    while (length > LIMITS.agentPageLength && first < all.length - 1) length -= all[first++]?.text.length ?? 0;
  }
  const lines = all.slice(first);
  const whole = lines.map(({ text }) => text).join('');
  const end = skipped + fittingLength(whole.slice(skipped), LIMITS.agentPageLength);
  let next = page.to < page.size ? String(page.to) : null;
  let start = 0;
  for (const { offset, text } of lines) {
    if (end >= start && end < start + text.length) next = end === start ? String(offset) : `${offset}:${end - start}`;
    start += text.length;
  }
  const isStart = (lines[0]?.offset ?? page.from) + skipped === 0;
  return {
    opened_at: isStart ? 'start' : page.opened_at === 'line' ? 'offset' : page.opened_at,
    line: page.numbered ? (lines[0]?.number ?? null) : null,
    text: whole.slice(skipped, end),
    next,
  };
}
