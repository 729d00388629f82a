import { stripVTControlCharacters, styleText } from 'node:util';
import { hasColours } from './output';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan';

/**
 * Styles text for a terminal, and leaves it plain for a pipe or under NO_COLOR.
 * No constant of this file may call it: the file loads before the process is prepared, and that would open stdout.
 */
export function paint(style: Style, text: string): string {
  return hasColours() ? styleText(style, text) : text;
}

/** Lines whose cells stand under each other. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string[] {
  const width = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, width(cell));
  const padded = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - width(cell));
  return rows.map((row) => `${indent}${row.map(padded).join('  ')}`.trimEnd());
}

/** A heading and its lines, after a blank line; nothing when there are no lines. */
export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', paint('bold', title), ...lines];
}

export function listSection(title: string, items: readonly string[]): string[] {
  const lines = items.map((item) => `  ${item}`);
  return section(title, lines);
}

export const tableSection = (title: string, rows: readonly (readonly string[])[]): string[] =>
  section(title, columns(rows, '  '));

export const headerRow = (...titles: string[]): string[] => titles.map((title) => paint('dim', title));

/** A tracker's text must not move the cursor or start a line of its own. */
export const plain = (text: string): string => text.replace(/\p{Cc}+/gu, ' ');

/** The same for text of several lines, such as a model's. */
export const plainLines = (text: string, indent = ''): string[] =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => indent + plain(line.replaceAll('\t', '  ')));

const MARKS: Record<string, [Style, string]> = {
  passed: ['green', 'ok  '],
  current: ['dim', 'ok  '],
  failed: ['red', 'FAIL'],
  blocked: ['yellow', '??  '],
  interrupted: ['yellow', '??  '],
  missing: ['yellow', '??  '],
  stale: ['yellow', 'OLD '],
};

/** Four characters wide. Anything that did not apply or was not attempted is `--`. */
export const statusMark = (status: string): string => paint(...(MARKS[status] ?? ['dim', '--  ']));
