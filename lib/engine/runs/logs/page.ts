import * as z from 'zod';
import { LIMITS } from '@/lib/system/limits';
import { type LogFile, NEWLINE } from './file';
import { findFailure } from './search';
import { createSpanParser, spanSchema } from './text';

/** Few enough that the line asked for is in sight without scrolling. */
const LEAD_IN = { lines: 8, bytes: 1024 };

const lineSchema = z.object({
  number: z.number(),
  offset: z.number(),
  /** The line began on an earlier page. */
  continued: z.boolean(),
  spans: z.array(spanSchema),
});
type LogLine = z.infer<typeof lineSchema>;

export const logPageSchema = z.object({
  /** In bytes, as are `from` and `to`. */
  size: z.number(),
  from: z.number(),
  to: z.number(),
  lines: z.array(lineSchema),
  /** False deep in a log whose lines have not been counted yet. Numbers then start at 1 on this page. */
  numbered: z.boolean(),
  /** Why the page stands where it does. */
  opened_at: z.enum(['offset', 'line', 'failure', 'end']),
  /** The line that was asked for, or the failure. */
  focus: z.number().nullable(),
});
type LogPage = z.infer<typeof logPageSchema>;

export interface Position {
  from?: number | undefined;
  before?: number | undefined;
  line?: number | undefined;
  /** Where to open when nothing else is given. */
  at: 'failure' | 'end';
}

export async function readPage(log: LogFile, { from, before, line, at }: Position): Promise<LogPage> {
  if (from !== undefined) {
    // A line's number means nothing without the count.
    if (line !== undefined) await log.lineAt(Math.min(from, log.size));
    return { ...(await linesBetween(log, Math.min(from, log.size))), opened_at: 'offset', focus: line ?? null };
  }
  if (before !== undefined) {
    return { ...(await linesBefore(log, Math.min(before, log.size))), opened_at: 'offset', focus: null };
  }
  const wanted = line !== undefined ? await log.startOfLine(line) : at === 'failure' ? await findFailure(log) : null;
  if (wanted === null) return { ...(await linesBefore(log, log.size)), opened_at: 'end', focus: null };
  const page = await linesBetween(log, await log.startBefore(wanted, LEAD_IN.lines, LEAD_IN.bytes));
  const focus = page.lines.findLast(({ offset }) => offset <= wanted)?.number ?? null;
  return { ...page, opened_at: line === undefined ? 'failure' : 'line', focus };
}

type Lines = Omit<LogPage, 'opened_at' | 'focus'>;

const linesBefore = async (log: LogFile, end: number): Promise<Lines> =>
  linesBetween(log, await log.startBefore(end, LIMITS.logPageLines, LIMITS.logPageBytes), end);

async function linesBetween(log: LogFile, from: number, until?: number): Promise<Lines> {
  const piece = await log.readPiece(from, until);
  const numbered = log.isCountedNear(from);
  const first = numbered ? await log.lineAt(from) : 1;
  const isMidLine = await log.isMidLine(from);
  const spansOf = createSpanParser();
  const lines: LogLine[] = [];
  let start = 0;
  while (start < piece.length && lines.length < LIMITS.logPageLines) {
    const end = piece.indexOf(NEWLINE, start) + 1 || piece.length;
    const spans = spansOf(piece.toString('utf8', start, end).replace('\n', ''));
    lines.push({ number: first + lines.length, offset: from + start, continued: isMidLine && start === 0, spans });
    start = end;
  }
  return { size: log.size, from, to: from + start, lines, numbered };
}
