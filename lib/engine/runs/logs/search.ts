import * as z from 'zod';
import { LIMITS } from '@/lib/system/limits';
import { escapeRegExp } from '@/lib/system/words';
import { characterStart, LogFile, NEWLINE } from './file';
import { ERROR_SIGNS, lastWritten, looksLikeError, withoutEscapes } from './text';

/** Pieces of a line that is longer than a page overlap by this, so that no match is cut in two. */
const OVERLAP_BYTES = 16 * LIMITS.logQueryLength;
const EXCERPT_BEFORE = 60;
const EXCERPT_AFTER = 160;

export const matchSchema = z.object({
  line: z.number(),
  /** Where the line starts, or the piece of it that holds the match. */
  offset: z.number(),
  /** The offset is inside a line that is longer than a page. */
  continued: z.boolean(),
  before: z.string(),
  match: z.string(),
  after: z.string(),
});
type Match = z.infer<typeof matchSchema>;

/** The lines, as a terminal would have left them, of each piece of the log in which the pattern occurs. */
async function* scanLines(
  log: LogFile,
  pattern: RegExp,
  from: number,
  until = log.size,
): AsyncGenerator<[offset: number, text: string]> {
  for (let offset = from; offset < until; ) {
    const piece = await log.readPiece(offset);
    if (piece.length === 0) return;
    if (pattern.test(withoutEscapes(piece.toString()))) {
      for (let start = 0; start < piece.length; ) {
        const end = piece.indexOf(NEWLINE, start) + 1 || piece.length;
        yield [offset + start, lastWritten(withoutEscapes(piece.toString('utf8', start, end)).replace('\n', ''))];
        start = end;
      }
    }
    const isCut = piece.at(-1) !== NEWLINE && offset + piece.length < log.size && piece.length > 2 * OVERLAP_BYTES;
    offset += isCut ? characterStart(piece, piece.length - OVERLAP_BYTES, -1) : piece.length;
  }
}

/** Where the first error-looking line starts. The middle of a long log is left out, so that its page opens at once. */
export async function findFailure(log: LogFile): Promise<number | null> {
  if (log.index.failure?.size === log.size) return log.index.failure.offset;
  const most = LIMITS.logFailureBytes;
  const offset =
    log.size <= 2 * most
      ? await firstError(log, 0, log.size)
      : ((await firstError(log, 0, most)) ??
        (await firstError(log, await log.startBefore(log.size - most, 1, OVERLAP_BYTES), log.size)));
  log.index.failure = { size: log.size, offset };
  return offset;
}

async function firstError(log: LogFile, from: number, until: number): Promise<number | null> {
  for await (const [offset, text] of scanLines(log, ERROR_SIGNS, from, until)) if (looksLikeError(text)) return offset;
  return null;
}

/** The lines that hold a text, in any case. `next` is where more of them begin. */
export async function findText(
  log: LogFile,
  query: string,
  from: number,
): Promise<{ matches: Match[]; next: number | null }> {
  const pattern = new RegExp(escapeRegExp(query), 'i');
  const matches: Match[] = [];
  for await (const [offset, text] of scanLines(log, pattern, from)) {
    const found = pattern.exec(text);
    if (!found) continue;
    const line = await log.lineAt(offset);
    if (matches.at(-1)?.line === line) continue;
    if (matches.length === LIMITS.logMatches) return { matches, next: offset };
    const [start, end] = [found.index, found.index + found[0].length];
    const before = `${start > EXCERPT_BEFORE ? '…' : ''}${text.slice(Math.max(0, start - EXCERPT_BEFORE), start)}`;
    const after = `${text.slice(end, end + EXCERPT_AFTER)}${text.length > end + EXCERPT_AFTER ? '…' : ''}`;
    matches.push({ line, offset, continued: await log.isMidLine(offset), before, match: found[0], after });
  }
  return { matches, next: null };
}

const LINES_OF_A_PASSAGE = 6;
const LINE_LENGTH = 240;
/** A test runner first lists what failed, and says why further down. */
const CAUSE = /(?:Error|Exception)(?: \[\w+\])?:|^[ \t]*(?:E {3}|error:)/m;
const STACK_FRAME = /^\s*(?:at |❯ |stack:|File ")/;

/** A failed check's last lines, after those that announce its first failure and its cause, where they are further up. */
export async function failureExcerpt(file: string, tail: string): Promise<string> {
  const tailLines = new Set(tail.split('\n').map((line) => line.trim()));
  const passages = await LogFile.use(file, async (log) => {
    const failure = await findFailure(log);
    if (failure === null) return [];
    const cause = await findCause(log, failure);
    const first = await passageAt(log, failure, cause === failure ? null : cause, tailLines);
    if (cause === null || cause === failure) return [first.lines];
    const { lines } = await passageAt(log, cause, null, tailLines);
    return first.end === cause ? [[...first.lines, ...lines]] : [first.lines, lines];
  });
  return [...(passages ?? []).flatMap((lines) => (lines.length > 0 ? [...lines, '…'] : [])), tail].join('\n');
}

async function findCause(log: LogFile, from: number): Promise<number | null> {
  for await (const [offset, text] of scanLines(log, CAUSE, from, Math.min(log.size, from + LIMITS.logFailureBytes)))
    if (CAUSE.test(text) && looksLikeError(text)) return offset;
  return null;
}

/** A few lines from a place on, up to a stack trace, to `until`, or to what is shown anyway. */
async function passageAt(
  log: LogFile,
  from: number,
  until: number | null,
  tailLines: ReadonlySet<string>,
): Promise<{ lines: string[]; end: number }> {
  const lines: string[] = [];
  for await (const [end, text] of scanLines(log, /^/, from, from + 1)) {
    if (text.trim() === '') continue;
    if (end === until || lines.length === LINES_OF_A_PASSAGE || tailLines.has(text.trim()) || STACK_FRAME.test(text))
      return { lines, end };
    lines.push(text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH).replace(/\p{Cs}$/u, '')}…` : text);
  }
  return { lines, end: log.size };
}
