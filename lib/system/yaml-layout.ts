import { CST, isMap, isPair, isScalar, Lexer, type ParsedNode, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

export interface Span {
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
