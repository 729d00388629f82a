import { createReadStream } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import * as z from 'zod';
import { logFile } from '@/lib/engine/runs/files';
import { LogFile } from '@/lib/engine/runs/logs/file';
import { logPageSchema, readPage } from '@/lib/engine/runs/logs/page';
import { findText, matchSchema } from '@/lib/engine/runs/logs/search';
import { type Cell, viewRun } from '@/lib/engine/runs/run-view';
import { byCursor, plainText } from '@/lib/operations/api';
import type { Context } from '@/lib/operations/context';
import { removalOf } from '@/lib/operations/hosting/retention';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { requireRun } from './show';

const whichLog = z.object({ id: z.string(), check: z.string() });
const offset = z.number().int().min(0);
const reading = { roles: MAY.read, runs: 'records' } as const;

export const readLog = defineOperation({
  name: 'runs.log',
  summary: "One page of a check's log: by default at its failure, else at its end",
  ...reading,
  input: whichLog.extend({
    from: offset.optional(),
    before: offset.optional(),
    line: z.number().int().min(1).optional(),
    end: z.boolean().default(false),
  }),
  output: logPageSchema.extend({ running: z.boolean() }),
  api: {
    route: 'GET /runs/{id}/log',
    about: 'Takes one of `from`, `before`, `line` and `end`.',
    query: ['check', 'from', 'before', 'line', 'end'],
  },
  run: (context, { id, check, end, ...position }) =>
    withLog(context, { id, check }, async (log, { status }, file) => {
      const page = await readPage(log, { ...position, at: status === 'failed' && !end ? 'failure' : 'end' });
      // A server counts after it has answered, so that a later page has the numbers.
      if (!page.numbered && context.env.pinned) LogFile.use(file, (whole) => whole.count()).catch(console.error);
      return { ...page, running: status === 'running' };
    }),
});

export const searchLog = defineOperation({
  name: 'runs.search_log',
  summary: "The lines of a check's log that hold a text",
  ...reading,
  input: whichLog.extend({
    q: z
      .string()
      .min(1, 'give a text to look for')
      .max(LIMITS.logQueryLength, `a search has at most ${LIMITS.logQueryLength} characters`),
    from: offset.default(0),
  }),
  /** `next` is the `from` of the following matches. */
  output: z.object({ matches: z.array(matchSchema), next: z.number().nullable() }),
  api: { route: 'GET /runs/{id}/log/search', nextPage: byCursor('from'), query: ['check', 'q', 'from'] },
  run: (context, { q, from, ...which }) => withLog(context, which, (log) => findText(log, q, from)),
});

export const locateLog = defineOperation({
  name: 'runs.locate_log',
  summary: "Where a check's log is, for a surface that streams it whole",
  ...reading,
  runs: 'checkout',
  input: whichLog,
  output: z.object({ file: z.string() }),
  api: {
    route: 'GET /runs/{id}/log/raw',
    about: 'The whole log, as plain text.',
    query: ['check'],
    reply: ({ file }) => plainText(Readable.toWeb(createReadStream(file)) as ReadableStream, path.basename(file)),
  },
  run: (context, which) => withLog(context, which, async (_log, _cell, file) => ({ file })),
});

async function withLog<T>(
  context: Context,
  { id, check }: z.output<typeof whichLog>,
  work: (log: LogFile, cell: Cell, file: string) => Promise<T>,
): Promise<T> {
  const run = viewRun(await requireRun(context, id));
  const cells = run.gates.flatMap((gate) => gate.cells);
  const cell = cells.find((each) => each.check === check);
  if (!cell)
    throw unknownName(
      'check',
      check,
      cells.map((each) => each.check),
    );
  if (!cell.logged) {
    const message = `${check} has no log in this run: ${cell.reason ?? 'it has not started'}.`;
    throw new DeckError('not_found', message, cell.next ?? 'Pick a check that ran.');
  }
  const { stateDir, hosted } = context.knowledge.location;
  const file = logFile(stateDir, run.id, cell.check);
  const answer = await LogFile.use(file, (log) => work(log, cell, file));
  if (answer !== null) return answer;
  if (cell.status === 'running') throw new DeckError('not_found', `${check} has written no log yet.`, 'Wait a moment.');
  const removal = removalOf(await context.records(), stateDir, file, check);
  if (removal) throw removal;
  if (hosted) {
    const next = `The result still stands. The log was written on ${run.machine}, where "deck sync" sends what waits.`;
    throw new DeckError('not_found', `The log of ${check} is not on this server.`, next);
  }
  const next = `The result still stands. The log was written on ${run.machine}; run the gate again for a new one.`;
  throw new DeckError('not_found', `The log of ${check} is gone from this machine.`, next);
}
