import {
  CST,
  isCollection,
  isMap,
  isPair,
  isScalar,
  Lexer,
  type ParsedNode,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { hasItems, renderBlock, renderInline } from './yaml-render';

/** Text that takes the place of a span. */
export interface Splice extends Span {
  text: string;
}

const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

const onNewLines = (layout: Layout, indent: string, lines: readonly string[]): string =>
  lines.map((line) => layout.newline + indent + line).join('');

const commentTexts = (layout: Layout, start: number, end: number): string[] =>
  layout.commentsIn(start, end).map((comment) => layout.slice(comment));

/** Replaces a span inside brackets. Its comments follow the new text, each ending its line. */
function spliceInFlow(layout: Layout, start: number, end: number, text: string): Splice {
  const kept = commentTexts(layout, start, end).map((line) => ` ${line}${layout.newline}${layout.indentAt(start)}`);
  return { start, end, text: text + kept.join('') };
}

/** Gives an entry another value. `asBlock` is for a value whose place held no style to keep. */
export function replaceValue(
  layout: Layout,
  holder: Collection,
  entry: Entry,
  value: unknown,
  asBlock = false,
): Splice {
  const old = entry.value;
  const isBlank = !old || old.range[0] === old.range[1];
  const start = isBlank ? entry.end : old.range[0];
  const quote = isScalar(old) ? /^['"]/.exec(layout.text.charAt(start))?.[0] : undefined;
  const inline = renderInline(value, { inFlow: holder.flow === true, quote: isBlank ? undefined : quote });
  if (holder.flow) return spliceInFlow(layout, start, entry.end, (old ? (isBlank ? ' ' : '') : ': ') + inline);

  const isBlock = hasItems(value) && (asBlock || !(isCollection(old) && old.flow));
  const indicatorEnd = layout.tokenBefore(start).end;
  const firstLineEnd = layout.lineEnd(indicatorEnd);
  const staysPut = !isBlock && !isBlank && (start < firstLineEnd || !isCollection(old) || old.flow === true);
  const from = staysPut ? start : indicatorEnd;
  const head = isBlock ? '' : staysPut ? inline : ` ${inline}`;
  const lineEnd = layout.lineEnd(from);
  const end = layout.lineEnd(entry.end);
  const tail = layout.text.slice(layout.tokenBefore(lineEnd).end, lineEnd);
  const lines = [...commentTexts(layout, lineEnd, end), ...(isBlock ? renderBlock(value, layout.step) : [])];
  const indent = layout.indentAt(entry.start) + ' '.repeat(layout.step);
  return { start: from, end, text: head + tail + onNewLines(layout, indent, lines) };
}

/** Adds one entry after the last. `addition` is a list of one item or a map of one key. */
export function addEntry(layout: Layout, holder: Collection, addition: unknown): Splice[] {
  const last = layout.entriesOf(holder).at(-1);
  if (last && !holder.flow) {
    const indent = layout.indentAt(last.start);
    let end = layout.lineEnd(last.end);
    // Comments indented under the last entry belong to it.
    const isUnderLast = (line: number): boolean =>
      /^ +#/.test(layout.text.slice(line + indent.length, layout.lineEnd(line))) &&
      layout.text.startsWith(indent, line);
    while (isUnderLast(layout.nextLine(end))) end = layout.lineEnd(layout.nextLine(end));
    return [insertAt(end, onNewLines(layout, indent, renderBlock(addition, layout.step)))];
  }
  const text = renderInline(addition).slice(1, -1).trim();
  const [open, close] = holder.range;
  if (!last) {
    const padded = isMap(holder) ? ` ${text} ` : text;
    const isBare = /^ *$/.test(layout.text.slice(open + 1, close - 1));
    return [{ start: open + 1, end: isBare ? close - 1 : open + 1, text: padded }];
  }
  const after = layout.tokenAfter(last.end);
  const hasComma = layout.slice(after) === ',';
  const lineEnd = layout.lineEnd(hasComma ? after.end : last.end);
  if (!layout.startsLine(last.start) || close <= lineEnd) {
    return [insertAt(last.end, `${layout.text[last.end - 1] === ':' ? ' ' : ''}, ${text}`)];
  }
  const line = insertAt(lineEnd, onNewLines(layout, layout.indentAt(last.start), [hasComma ? `${text},` : text]));
  return hasComma ? [line] : [insertAt(last.end, ','), line];
}

/** Takes an entry out. Its comments stay, on lines of their own. */
export function removeEntry(layout: Layout, holder: Collection, entry: Entry): Splice {
  const after = layout.tokenAfter(entry.end);
  const hasComma = holder.flow === true && layout.slice(after) === ',';
  const end = hasComma ? after.end : entry.end;
  const lineEnd = layout.lineEnd(end);
  const next = layout.tokenAfter(end);
  const comments = commentTexts(layout, entry.start, lineEnd);
  const indent = layout.indentAt(entry.start);
  if (layout.startsLine(entry.start) && next.start > lineEnd) {
    const text = comments.map((line) => indent + line + layout.newline).join('');
    return { start: layout.lineStart(entry.start), end: layout.nextLine(end), text };
  }
  if (holder.flow) {
    if (hasComma) return spliceInFlow(layout, entry.start, next.start < lineEnd ? next.start : end, '');
    const before = layout.tokenBefore(entry.start);
    return spliceInFlow(layout, layout.slice(before) === ',' ? before.start : entry.start, end, '');
  }
  // The first key of a list item shares its line with the dash.
  const isFollowed = entry !== layout.entriesOf(holder).at(-1);
  if (isFollowed && layout.commentsIn(entry.start, next.start).length === 0) {
    return { start: entry.start, end: next.start, text: '' };
  }
  return { start: entry.start, end: lineEnd, text: comments.join(layout.newline + indent) };
}

/** The text with the splices made; null when two of them overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string | null {
  let result = '';
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    if (splice.start < done) return null;
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

interface Span {
  start: number;
  end: number;
}

/** One `key: value` or one list item, without the comment after it. */
export interface Entry extends Span {
  /** The key as typed, or the index. */
  name: string;
  value: ParsedNode | null;
}

/** Where things stand in the text of a valid YAML file. */
export class Layout {
  readonly root: ParsedNode | null;
  readonly newline: string;
  /** The file's own indentation width. */
  readonly step: number;
  private readonly tokens: Span[] = [];
  private readonly comments: Span[] = [];
  private readonly entries = new Map<Collection, Entry[]>();

  constructor(readonly text: string) {
    this.root = parseDocument(text, { uniqueKeys: false }).contents;
    this.newline = /\r?\n/.exec(text)?.[0] ?? '\n';
    this.step =
      /^[^\s#-][^\n]*:[ \t]*(?:#[^\n]*)?\r?\n(?:[ \t]*(?:#[^\n]*)?\r?\n)*( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
    let start = 0;
    let previous = '';
    for (const token of new Lexer().lex(text)) {
      const isScalarText = previous === CST.SCALAR;
      previous = token;
      if (token === CST.SCALAR || token === CST.DOCUMENT || token === CST.FLOW_END) continue;
      const length = token.replace(/[ \t\r\n]+$/, '').length;
      if (!isScalarText && token.startsWith('#')) this.comments.push({ start, end: this.lineEnd(start) });
      else if (length > 0) this.tokens.push({ start, end: start + length });
      start += token.length;
    }
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** The offset of the line break. */
  lineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    if (end < 0) return this.text.length;
    return this.text[end - 1] === '\r' ? end - 1 : end;
  }

  nextLine(offset: number): number {
    return this.text.indexOf('\n', offset) + 1 || this.text.length;
  }

  /** As many spaces as there are characters before the offset on its line. */
  indentAt(offset: number): string {
    return ' '.repeat(offset - this.lineStart(offset));
  }

  startsLine(offset: number): boolean {
    return this.text.slice(this.lineStart(offset), offset).trim() === '';
  }

  commentsIn(start: number, end: number): Span[] {
    return this.comments.filter((comment) => comment.start >= start && comment.start < end);
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** The first token from the offset on, comments and spaces aside. */
  tokenAfter(offset: number): Span {
    return this.tokens[this.tokenIndex(offset)] ?? { start: this.text.length, end: this.text.length };
  }

  tokenBefore(offset: number): Span {
    return this.tokens[this.tokenIndex(offset) - 1] ?? { start: 0, end: 0 };
  }

  entriesOf(collection: Collection): Entry[] {
    const known = this.entries.get(collection);
    if (known) return known;
    let start = collection.flow ? this.tokenAfter(collection.range[0] + 1).start : collection.range[0];
    const entries = collection.items.map((item, index): Entry => {
      const key = isPair(item) ? item.key : null;
      const value = isPair(item) ? item.value : item;
      const name = isMap(collection) ? (isScalar(key) ? String(key.source) : '') : String(index);
      const entry = { name, value, start, end: this.tokenBefore((value ?? key)?.range[1] ?? start).end };
      const next = this.tokenAfter(entry.end);
      start = collection.flow ? this.tokenAfter(next.end).start : next.start;
      return entry;
    });
    this.entries.set(collection, entries);
    return entries;
  }

  private tokenIndex(offset: number): number {
    let low = 0;
    let high = this.tokens.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.tokens[middle]?.start ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
