import { unique } from '@/lib/system/words';

// Brackets that begin a link are no box.
const CHECKBOX =
  /^[\s>]*(?:([-*+•–—]|\d+[.)])\s*)?(?:\[\s*(?:([xX]|[^\]\s\p{L}\p{N}])\s*)?\](?!\()|☐|([☑☒]))\s*(\S.*)$/su;
/** What pasting leaves around a box: zero-width spaces, and the selector that makes a tick an emoji. */
const INVISIBLE = /[\u200b\u2060]|(?<=[✓✔☑☒])\ufe0f/g;
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+(?!\[\s*[xX]?\s*\]\s*$)(\S.*)$/s;

/** A line of a checklist: what stands in its box, and its text. */
export function checkboxIn(line: string): { mark: string; text: string } | null {
  const [, bullet, typed, drawn, text] = line.replace(INVISIBLE, '').match(CHECKBOX) ?? [];
  // Outside a list, "[…]" begins a quotation.
  return text && (bullet || !typed || /x/i.test(typed)) ? { mark: typed ?? drawn ?? '', text } : null;
}

/** The lines that a reader would see as text. Code blocks and comments keep their place as empty lines. */
const visibleLines = (markdown: string): string[] => scan(markdown).lines;

/** Ends a code block or a comment that was left open, which would hide all that follows. */
export const closed = (markdown: string): string => [markdown, scan(markdown).closer].filter(Boolean).join('\n');

/** `opened` is the index of the line that began what `closer` would end. */
export function scan(markdown: string): { lines: string[]; closer: string | null; opened: number } {
  let closer: string | null = null;
  let opened = 0;
  const lines = markdown.split(/\r\n?|\n/).map((line, index) => {
    if (closer !== null) {
      if (line.includes(closer)) closer = null;
      return '';
    }
    closer =
      line.match(/^\s*(`{3,}|~{3,}(?!~))[^`]*$/)?.[1] ??
      (/^\s*<!--/.test(line) && !line.includes('-->') ? '-->' : null);
    opened = index;
    return closer === null ? line.trimEnd() : '';
  });
  return { lines, closer, opened };
}

export function backticked(text: string, repos: ReadonlySet<string>): string[] {
  return unique([...text.matchAll(/`([^`\n]+)`/g)].flatMap(([, name]) => (name && repos.has(name) ? [name] : [])));
}

/** Names match whole: "rapid" does not name `api`. */
export function mentioned(text: string, repos: ReadonlySet<string>): string[] {
  const words = text.split(/[^\p{L}\p{N}_@/.-]+/u).filter(({ length }) => length < 256);
  return unique(words.map((word) => word.replace(/\.+$/, '')).filter((word) => repos.has(word)));
}

/** The depth of a heading. A line that is all bold, or the words "Acceptance criteria" alone, counts as the deepest. */
function headingOf(line: string): { depth: number; title: string } | null {
  const [, hashes, title] = line.match(/^ {0,3}(#{1,6})\s+(.*)$/s) ?? [];
  if (hashes && title) return { depth: hashes.length, title };
  return /^(\*\*[^*]+\*\*:?|acceptance( criteria)?:?)$/i.test(line) ? { depth: 7, title: line } : null;
}

/** The items under an "Acceptance" heading. A tick there accepts nothing: anyone who can edit the ticket can make one. */
export function criteriaIn(body: string): string[] {
  const [boxes, bullets]: [string[], string[]] = [[], []];
  let depth: number | null = null;
  for (const line of visibleLines(body)) {
    const heading = headingOf(line);
    if (heading && /^[^\p{L}]*acceptance\b/iu.test(heading.title)) depth = heading.depth;
    else if (heading && depth !== null && heading.depth <= depth) depth = null;
    if (heading || depth === null) continue;
    const [box, bullet] = [checkboxIn(line)?.text, line.match(BULLET)?.[1]];
    if (box) boxes.push(box);
    else if (bullet) bullets.push(bullet);
  }
  // Beside a checklist, plain bullets are remarks on it.
  return unique(boxes.length > 0 ? boxes : bullets);
}

/** The ticket ids on lines such as "Depends on #12 and #13". */
export function dependenciesIn(body: string): string[] {
  const lines = visibleLines(body).filter((line) => /^[\s*_-]*(depends on|blocked by)\b/i.test(line));
  return unique(lines.flatMap((line) => line.match(/(?<![\w/])(#\d+|[A-Z][A-Z0-9_]*-\d+)\b/g) ?? []));
}
