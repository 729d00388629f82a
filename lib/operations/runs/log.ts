import { appendFileSync, createReadStream, mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { findRunStart } from '@/db/queries/runs';
import { LogFile, logFile } from '@/lib/engine/runs/logs/file';
import { logPageSchema, readPage } from '@/lib/engine/runs/logs/page';
import { findText, matchSchema } from '@/lib/engine/runs/logs/search';
import { runIdSchema } from '@/lib/engine/runs/records';
import { type Cell, viewRun } from '@/lib/engine/runs/run-view';
import { byCursor, plainText } from '@/lib/operations/api';
import type { Context } from '@/lib/operations/context';
import { removedLogError } from '@/lib/operations/hosting/retention';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { requireOwnRun } from './record';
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
  const removal = removedLogError(await context.records(), stateDir, file, check);
  if (removal) throw removal;
  if (hosted) {
    const next = `The result still stands. The log was written on ${run.machine}, where "deck sync" sends what waits.`;
    throw new DeckError('not_found', `The log of ${check} is not on this server.`, next);
  }
  const next = `The result still stands. The log was written on ${run.machine}; run the gate again for a new one.`;
  throw new DeckError('not_found', `The log of ${check} is gone from this machine.`, next);
}

export const appendLog = defineOperation({
  name: 'runs.append_log',
  summary: "Add a piece to a check's log. Bytes that are there already are never replaced",
  roles: MAY.sendEvidence,
  action: "send a check's log",
  runs: 'records',
  upload: true,
  input: z.object({ id: runIdSchema, check: z.string(), offset: z.int().min(0), base64: z.base64() }),
  /** The `offset` of the next piece. A piece that would leave a gap is not taken. */
  output: z.object({ size: z.number() }),
  api: { route: 'POST /runs/{id}/log/append', body: ['check', 'offset', 'base64'] },
  async run(context, { id, check, offset, base64 }) {
    const db = await context.records();
    requireOwnRun(db, context.actor, id);
    const checks = findRunStart(db, id)?.gates.flatMap((gate) => gate.checks.map(({ key }) => key)) ?? [];
    if (!checks.includes(check)) throw unknownName('check', check, checks);
    const piece = Buffer.from(base64, 'base64');
    if (offset + piece.length > LIMITS.sentLogBytes) {
      const message = `The log of ${check} is past the limit of ${LIMITS.sentLogBytes / 1024 / 1024} MiB for one log.`;
      throw new DeckError('limit', message, 'Send its start and its end.');
    }
    const file = logFile(context.knowledge.location.stateDir, id, check);
    mkdirSync(path.dirname(file), { recursive: true });
    // For its lock: two processes must not both add the same piece.
    return inTransaction(db, () => {
      const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      const fresh = offset > size ? Buffer.alloc(0) : piece.subarray(size - offset);
      appendFileSync(file, fresh);
      return { size: size + fresh.length };
    });
  },
});
