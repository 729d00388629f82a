import { LIMITS } from '@/lib/system/limits';

/** A test as a report gives it: with the paths of the machine that ran it, and not yet masked. */
export interface ParsedTest {
  /** Its suites, then its title. */
  titles: string[];
  status: 'passed' | 'failed' | 'skipped' | 'flaky';
  /** Paths that may be its file. The first that leads to one counts. */
  files?: string[];
  line?: number | undefined;
  /** With the stack, where there is one. */
  message?: string | undefined;
  /** What a bare file name in the message is relative to. */
  folder?: string;
  /** Tells apart several runs of a runner within one report. */
  attempt?: number;
}

export interface ParsedCoverage {
  /** Paths that may be the file. */
  files: string[];
  /** Whether each line that can be run was run. */
  lines: Map<number, boolean>;
}

export interface Parsed {
  /** Absent in a report of coverage. */
  tests?: ParsedTest[];
  coverage?: ParsedCoverage[];
  /** Something ran that the report does not list, so an empty list proves nothing. */
  isPartial?: boolean;
}

/** Its message is a clause that follows "is unreadable:", and quotes nothing of the report. */
export class Unreadable extends Error {}

export const torn = (): Unreadable => new Unreadable('it ends before it is complete');

export function requireFewTests(count: number): void {
  if (count > LIMITS.reportTests) throw new Unreadable(`it is past the limit of ${LIMITS.reportTests} tests`);
}

export function requireShallow(depth: number): void {
  if (depth > LIMITS.reportNesting) throw new Unreadable(`it nests past the limit of ${LIMITS.reportNesting} levels`);
}

export const lineNumber = (text: unknown): number | undefined =>
  /^[1-9]\d{0,8}$/.test(String(text)) ? Number(text) : undefined;

/** No line that matters is longer, and patterns stay quick on what is left. */
const LINE_LENGTH = 4000;

export function linesOf(text: string): string[] {
  requireFew(text, '\n', 'lines');
  return text.split(/\r?\n/).map((line) => line.slice(0, LINE_LENGTH));
}

/** Each takes far more memory than its bytes, so they are counted before any is made. */
export function requireFew(text: string, mark: string, what: string): void {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1))
    if (++count > LIMITS.reportParts) throw new Unreadable(`it is past the limit of ${LIMITS.reportParts} ${what}`);
}
