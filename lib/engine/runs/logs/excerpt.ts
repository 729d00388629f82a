import { LIMITS } from '@/lib/system/limits';
import { LogFile } from './file';
import { findFailure, linesNear } from './search';
import { looksLikeError } from './text';

const LINES_OF_A_PASSAGE = 6;
const LINE_LENGTH = 240;
/** A test runner first lists what failed, and says why further down. */
const CAUSE = /(?:Error|Exception)(?: \[\w+\])?:|^[ \t]*(?:E {3}|error:)/m;
const STACK_FRAME = /^\s*(?:at |❯ |stack:|File ")/;

/** A failed check's last lines, after those that announce its first failure and its cause, where they are further up. */
export async function withFailure(file: string, tail: string): Promise<string> {
  const shown = new Set(tail.split('\n').map((line) => line.trim()));
  const passages = await LogFile.use(file, async (log) => {
    const failure = await findFailure(log);
    if (failure === null) return [];
    const cause = await causeFrom(log, failure);
    const first = await passageAt(log, failure, cause === failure ? null : cause, shown);
    if (cause === null || cause === failure) return [first.lines];
    const { lines } = await passageAt(log, cause, null, shown);
    return first.end === cause ? [[...first.lines, ...lines]] : [first.lines, lines];
  });
  return [...(passages ?? []).flatMap((lines) => (lines.length > 0 ? [...lines, '…'] : [])), tail].join('\n');
}

async function causeFrom(log: LogFile, from: number): Promise<number | null> {
  for await (const [offset, text] of linesNear(log, CAUSE, from, Math.min(log.size, from + LIMITS.logFailureBytes)))
    if (CAUSE.test(text) && looksLikeError(text)) return offset;
  return null;
}

/** A few lines from a place on, up to a stack trace, to `until`, or to what is shown anyway. */
async function passageAt(
  log: LogFile,
  from: number,
  until: number | null,
  shown: ReadonlySet<string>,
): Promise<{ lines: string[]; end: number }> {
  const lines: string[] = [];
  for await (const [end, text] of linesNear(log, /^/, from, from + 1)) {
    if (text.trim() === '') continue;
    if (end === until || lines.length === LINES_OF_A_PASSAGE || shown.has(text.trim()) || STACK_FRAME.test(text))
      return { lines, end };
    lines.push(text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH).replace(/\p{Cs}$/u, '')}…` : text);
  }
  return { lines, end: log.size };
}
