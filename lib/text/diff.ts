import { testCountsBesideBase } from '@/lib/engine/test-reports/words';
import type { Diff } from '@/lib/operations/brief/diff';
import type { CheckLog } from '@/lib/operations/brief/log';
import { plural, sizeInWords } from '@/lib/system/words';
import { paint, plain } from './format';
import { failedTestLines } from './tests';

/** Words the fields that ask for another page: as flags, or as a tool's arguments. */
export type Asking = (fields: Record<string, string>) => string;

const CONTROL_PICTURES = 0x2400;

/** A file's text must not move the cursor, and a changed line ending has to show. */
const visible = (line: string): string =>
  line.replace(/[^\P{Cc}\t]/gu, (sign) =>
    sign < ' ' ? String.fromCharCode(CONTROL_PICTURES + sign.charCodeAt(0)) : '\ufffd',
  );

export const nameOf = (file: string): string =>
  /[\p{Cc}"\\]|^\s|\s$/u.test(file) ? visible(JSON.stringify(file)) : file;

const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

const COLOURS = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

export function hunkLine(line: string): string {
  const sign = line.charAt(0);
  return sign === '+' || sign === '-' || sign === '@' ? paint(COLOURS[sign], visible(line)) : visible(line);
}

export function renderDiff({ id, file_count, files_before, files, next, notes }: Diff, asking: Asking): string[] {
  const isWhole = files_before === 0 && next === null && !files[0]?.continued;
  const range = isWhole ? '' : ` This page has ${files_before + 1} to ${files_before + files.length}.`;
  const none = notes.length > 0 ? 'No difference was found in what could be compared.' : 'No file differs.';
  const headingOf = (at: number): string => `In ${files[at]?.checkout}, ${files[at]?.comparing}`;
  const body = files.flatMap((file, at) => {
    const marks = [
      file.renamed_from === null ? file.status : `renamed from ${nameOf(file.renamed_from)}`,
      file.mode && `mode ${file.mode.before} → ${file.mode.after}`,
      file.uncommitted && 'with uncommitted work',
      file.continued && 'continued',
    ];
    return [
      ...(headingOf(at) === headingOf(at - 1) ? [] : ['', paint('bold', plain(headingOf(at)))]),
      paint('bold', `=== ${nameOf(file.path)} (${marks.filter(Boolean).join(', ')})`),
      ...(file.omitted ? [`Not shown: ${plain(file.omitted)}`] : linesOf(file.hunks).map(hunkLine)),
    ];
  });
  return [
    plain(`${id}: ${file_count === 0 ? none : `${plural(file_count, 'file differs', 'files differ')}.${range}`}`),
    ...notes.map((note) => `Note: ${plain(note)}`),
    ...body,
    ...(next === null ? [] : ['', `There is more. Ask again with ${asking({ from: next })}.`]),
  ];
}

const PLACES = { start: '', offset: '', failure: ', near the first error', end: ', at the end' };

export function renderLog(log: CheckLog, asking: Asking): string[] {
  const { check, run, size, opened_at, line, text, next, running, repo = null, report } = log;
  const place = opened_at === 'start' || line === null ? '' : `, from line ${line}`;
  const hints = [
    (opened_at === 'failure' || opened_at === 'end') && `For its start, ask with ${asking({ run, from: '0' })}.`,
    next === null
      ? `That is the end${running ? ' so far: it still runs' : ' of the log'}.`
      : `There is more. Ask again with ${asking({ run, from: next })}.`,
  ];
  return [
    ...(report?.tests ? [`Tests: ${testCountsBesideBase(report)}`, ...failedTestLines(report, repo), ''] : []),
    plain(`${check} in run ${run}, ${sizeInWords(size)}${place}${PLACES[opened_at]}:`),
    ...linesOf(text),
    '',
    hints.filter(Boolean).join(' '),
  ];
}
