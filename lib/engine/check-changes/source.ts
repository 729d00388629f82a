import { type Expression, expressionOf, type Match } from '@/lib/engine/packs/expression';
import type { Pattern, Patterns } from '@/lib/engine/packs/patterns';
import { cached } from '@/lib/system/cache';
import { LIMITS } from '@/lib/system/limits';

type Language = Pattern<'languages'>;
export interface Lines {
  first: number;
  last: number;
}
const IN_STRING = '\0';

export const languageOf = (patterns: Patterns, file: string): Language | undefined =>
  patterns.languages.findLast((language) => language.matches(file));

/** Both ends of a long line are kept, so that a string that opens or closes there still does. */
export function shortened(line: string): string {
  const half = LIMITS.searchedLineLength / 2;
  return line.length > 2 * half ? line.slice(0, half) + line.slice(-half) : line;
}

/** A file of source in any language. Blocks are told by indentation. Lines count from 0. */
export class Source {
  readonly text: string;
  /** The same with spaces in place of comments. */
  readonly code: string;
  /** And with the inside of strings masked too. */
  readonly bare: string;
  private readonly starts: number[] = [0];
  private readonly bareLines: string[];

  constructor(
    text: string,
    readonly language: Language | undefined,
  ) {
    this.text = text.split('\n').map(shortened).join('\n');
    let [code, bare, from] = ['', '', 0];
    for (const match of language ? commentsAndStrings(language).all(this.text) : []) {
      const between = this.text.slice(from, match.index);
      const isComment = match.groups[0] !== undefined;
      const mask = (run: string): string => (isComment ? ' ' : IN_STRING).repeat(run.length);
      const masked = match.text.includes('\n') ? match.text.replace(/[^\n]+/g, mask) : mask(match.text);
      code += between + (isComment ? masked : match.text);
      bare += between + (isComment ? masked : match.text.slice(0, 1) + masked.slice(1));
      from = match.index + match.text.length;
    }
    this.code = code + this.text.slice(from);
    this.bare = bare + this.text.slice(from);
    this.bareLines = this.bare.split('\n');
    for (const line of this.bareLines) this.starts.push((this.starts.at(-1) ?? 0) + line.length + 1);
  }

  get lastLine(): number {
    return this.bareLines.length - 1;
  }

  /** The matches that begin in no string, and in no comment unless asked for. */
  find(expression: Expression, inComments = false): (Match & { line: number })[] {
    return expression.all(inComments ? this.text : this.code).flatMap(({ index: start, text, groups }) => {
      const index = start + Math.max(0, text.search(/\S/));
      return this.bare[index] === IN_STRING ? [] : { text, groups, index, line: this.lineAt(index) };
    });
  }

  lineAt(index: number): number {
    return countUpTo(this.starts, Number, index) - 1;
  }

  startOf(line: number): number {
    return this.starts[line] ?? this.text.length + 1;
  }

  slice(first: number, last = first, of: 'code' | 'text' | 'bare' = 'code'): string {
    return this[of].slice(this.startOf(first), this.startOf(last + 1) - 1);
  }

  /** Undefined for a line that is empty or goes on with a string. */
  indentOf(line: number): number | undefined {
    const text = this.bareLines[line] ?? '';
    const at = text.search(/\S/);
    return at < 0 || text[at] === IN_STRING ? undefined : at;
  }

  isAttribute(line: number): boolean {
    return this.language?.attributes.test(this.bareLines[line] ?? '') ?? false;
  }

  /** The last line of the statement that begins here, with its block. */
  endOf(first: number): number {
    const indent = this.indentOf(first) ?? 0;
    let last = first;
    for (let line = first + 1; line <= this.lastLine; line++) {
      const own = this.indentOf(line);
      if (own !== undefined && (own < indent || (own === indent && !this.continues(line)))) break;
      if (this.bareLines[line]?.trim()) last = line;
    }
    return last;
  }

  /** The lines of the declaration at a line: from its first attribute, over its head, to the end of its block. */
  declarationAt(line: number): { first: number; head: number; last: number } {
    const indent = this.indentOf(line) ?? 0;
    let [first, head] = [line, line];
    for (
      let above = this.above(first, indent);
      above >= 0 && this.isAttribute(above);
      above = this.above(above, indent)
    )
      first = above;
    while (this.isAttribute(head)) {
      let next = this.endOf(head) + 1;
      while (next <= this.lastLine && this.indentOf(next) === undefined) next++;
      if (this.indentOf(next) !== indent) break;
      head = next;
    }
    return { first, head, last: this.endOf(head) };
  }

  /** The declaration at the top of the file that holds a line. */
  outermostAt(line: number): { first: number; head: number; last: number } {
    const parent = this.parentOf(line);
    return parent < 0 ? this.declarationAt(line) : this.outermostAt(parent);
  }

  /** The line that opens the block of this one, or -1. */
  parentOf(line: number): number {
    const indent = this.indentOf(line) ?? 0;
    return indent === 0 ? -1 : this.above(line, indent - 1, /^\s*[)\]{]/);
  }

  /** Where the block begins that a clause such as `catch` goes on from. One in the middle of a line has only that. */
  startOfClause(line: number): number {
    const goesOn = /^\s*(?:[)}.]|\w+\b[^{]*:\s*\w*\s*$|catch\b)/.test(this.bareLines[line] ?? '');
    return goesOn ? Math.max(0, this.above(line, this.indentOf(line) ?? 0, /^\s*[)\]{}.]/)) : line;
  }

  private above(from: number, indent: number, passed = /^\s*[)\]]/): number {
    for (let line = from - 1; line >= 0; line--)
      if ((this.indentOf(line) ?? Number.POSITIVE_INFINITY) <= indent && !passed.test(this.bareLines[line] ?? ''))
        return line;
    return -1;
  }

  private continues(line: number): boolean {
    return /^\s*[)\]{}]/.test(this.bareLines[line] ?? '');
  }
}

/** Group 1 is a comment. They are matched together, since each may hold what opens the other. */
function commentsAndStrings(language: Language): Expression {
  const { id, comments, strings, isShipped } = language;
  const alternatives = [`(${comments.source || '[^\\s\\S]'})`, ...(strings.source ? [strings.source] : [])];
  return cached(`language ${id}`, [language], () => expressionOf(alternatives, { isShipped, ignoresCase: false }));
}

export const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** How many items have a place up to this one. They are in the order of their places. */
export function countUpTo<T>(items: readonly T[], placeOf: (item: T) => number, place: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (placeOf(items[middle] as T) <= place) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const between = <T>(items: readonly T[], placeOf: (item: T) => number, first: number, last: number): T[] =>
  items.slice(countUpTo(items, placeOf, first - 1), countUpTo(items, placeOf, last));
