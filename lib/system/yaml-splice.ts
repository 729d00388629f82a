import { isCollection, isMap, isScalar } from 'yaml';
import type { Collection, Entry, Layout, Span } from './yaml-layout';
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
