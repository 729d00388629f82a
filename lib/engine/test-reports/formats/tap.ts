import { parseDocument } from 'yaml';
import { LIMITS } from '@/lib/system/limits';
import { isRecord } from '@/lib/system/yaml-read';
import { lineNumber, linesOf, type Parsed, type ParsedTest, requireFewTests, requireShallow, torn } from './parsed';

const POINT = /^((?: {4})*)(not )?ok(?: +\d+)?(?: +-)?(?: (.*))?$/;
const PLAN = /^1\.\.(\d+)(?:\s|$)/;
const DIRECTIVE = /(?:^|\s)#\s*(?:skip|todo)\S*\s*(.*)$/i;
const DETAILS_LENGTH = 20_000;

export const isTap = (text: string): boolean =>
  /^(?:TAP version \d+\r?$|1\.\.\d+(?: #|\r?$)|(?:not )?ok \d+(?: |\r?$))/m.test(text);

/** Other lines may stand between its own, and one stream may follow another, as in a gate's output. */
export function parseTap(text: string): Parsed {
  const lines = linesOf(text);
  /** For each depth, the tests that wait for the point that sums them up. */
  const waiting: ParsedTest[][] = [[]];
  let [points, planned, attempt, total, failures] = [0, null as number | null, 0, 0, 0];
  let isOpen = false;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.startsWith('Bail out!'))
      return { tests: [...waiting.flat(), { titles: ['Bail out!'], status: 'failed', message: line.slice(9) }] };
    if (line.startsWith('TAP version ')) {
      if (points > 0 || planned !== null) throw torn();
      isOpen = true;
    }
    const plan = PLAN.exec(line);
    if (plan) {
      if (planned !== null) throw torn();
      planned = Number(plan[1]);
    }
    // Go prints "ok" and a tab before a package.
    const point = line.includes('ok  \t') ? null : POINT.exec(line);
    if (point) {
      const depth = (point[1] ?? '').length / 4;
      requireShallow(depth);
      requireFewTests(++total);
      const details = detailsAfter(lines, at, Boolean(point[2]));
      // YAML is slow to read, and only so many messages are kept.
      const isRead = point[2] && ++failures <= LIMITS.testMessages;
      const test = { ...testOf(point[3] ?? '', Boolean(point[2]), isRead ? details : []), attempt };
      const inner = waiting.splice(depth + 1).flat();
      while (waiting.length <= depth) waiting.push([]);
      for (const each of withSubtests(test, inner, details)) waiting[depth]?.push(each);
      if (depth === 0) points++;
      at += details.length;
    }
    if (planned === points) [points, planned, attempt, isOpen] = [0, null, attempt + 1, false];
  }
  if (isOpen || points > 0 || planned !== null || waiting.length > 1) throw torn();
  return { tests: waiting.flat() };
}

/** The YAML block below a point, or the comments below a failure. */
function detailsAfter(lines: readonly string[], at: number, hasFailed: boolean): string[] {
  const indent = /^( +)---$/.exec(lines[at + 1] ?? '')?.[1];
  let end = at + 1;
  if (indent === undefined) {
    while (hasFailed && /^\s*#(?! Subtest)/.test(lines[end] ?? '')) end++;
    return lines.slice(at + 1, end);
  }
  while (lines[end] !== `${indent}...`) if (++end >= lines.length) throw torn();
  return lines.slice(at + 1, end + 1);
}

function testOf(description: string, hasFailed: boolean, details: readonly string[]): ParsedTest {
  const directive = DIRECTIVE.exec(description);
  const title = description.slice(0, directive?.index).replace(/ # time=[\d.]+m?s$/, '');
  const titles = [title.replace(/\\([\\#])/g, '$1')];
  if (directive) return { titles, status: 'skipped', message: directive[1] || undefined };
  return hasFailed ? { titles, status: 'failed', ...failureOf(details) } : { titles, status: 'passed' };
}

function failureOf(details: readonly string[]): Pick<ParsedTest, 'message' | 'files' | 'line'> {
  if (details[0]?.trim() !== '---') return { message: details.map((line) => line.replace(/^\s*# ?/, '')).join('\n') };
  const indent = details[0].indexOf('-');
  const block = details
    .slice(1, -1)
    .map((line) => line.slice(indent))
    .join('\n')
    .slice(0, DETAILS_LENGTH);
  const data = dataOf(block);
  const said = [data.error, data.message].find((each) => typeof each === 'string');
  const at = isRecord(data.at) ? `${data.at.file ?? data.at.fileName}:${data.at.line ?? data.at.lineNumber}` : data.at;
  const [, file, line] = /([^\s(]+?):(\d+)(?::\d+)?\)?$/.exec(String(data.location ?? at).slice(-500)) ?? [];
  const stack = typeof data.stack === 'string' ? data.stack.replace(/^(?=.)(?! *at )/gm, '    at ') : '';
  return { message: said ? `${said}\n${stack}` : block, files: file ? [file] : [], line: lineNumber(line) };
}

/** Runners write blocks that are only nearly YAML. Those are shown as they stand. */
function dataOf(block: string): Record<string, unknown> {
  try {
    const data: unknown = parseDocument(block, { schema: 'failsafe', logLevel: 'silent' }).toJS({ maxAliasCount: 0 });
    return isRecord(data) ? data : {};
  } catch {
    return {};
  }
}

/** A point with subtests is a test of its own only where it failed and none of them did. */
function withSubtests(test: ParsedTest, inner: ParsedTest[], details: readonly string[]): ParsedTest[] {
  for (const each of inner) {
    each.titles.unshift(...test.titles);
    if (test.status === 'skipped' && each.status === 'failed') each.status = 'skipped';
  }
  const isSuite = inner.length > 0 || details.some((line) => line.trim() === "type: 'suite'");
  const isExplained = test.status === 'failed' ? inner.some(({ status }) => status === 'failed') : isSuite;
  return isExplained && (test.status !== 'skipped' || inner.length > 0) ? inner : [...inner, test];
}
