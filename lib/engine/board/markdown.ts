import { digest } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import { DONE, idFromTitle, newTask, OPEN, type Task } from './task';

const CHECKBOX = /^\s*(?:[-*+]|\d+[.)])\s+\[([ xX])\]\s+(\S.*)$/s;
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+(?!\[[ xX]\]\s*$)(\S.*)$/s;
const TICKET_KEY = /(?<![\p{L}\p{N}_])[A-Z][A-Z0-9]+-\d+(?![\p{L}\p{N}_])/u;

/** The lines that a reader would see as text. Code blocks and comments keep their place as empty lines. */
const visibleLines = (markdown: string): string[] => scan(markdown).lines;

/** Ends a code block or a comment that was left open, which would hide all that follows. */
export const closed = (markdown: string): string => [markdown, scan(markdown).closer].filter(Boolean).join('\n');

function scan(markdown: string): { lines: string[]; closer: string | null } {
  let closer: string | null = null;
  const lines = markdown.split(/\r\n?|\n/).map((line) => {
    if (closer !== null) {
      if (line.includes(closer)) closer = null;
      return '';
    }
    closer =
      line.match(/^\s*(`{3,}|~{3,}(?!~))[^`]*$/)?.[1] ??
      (/^\s*<!--/.test(line) && !line.includes('-->') ? '-->' : null);
    return closer === null ? line.trimEnd() : '';
  });
  return { lines, closer };
}

export function parseChecklist(markdown: string, file: string, source: string, repos: ReadonlySet<string>): Task[] {
  return visibleLines(markdown).flatMap((line, index) => {
    const [, box, title] = line.match(CHECKBOX) ?? [];
    if (!title) return [];
    const id = title.match(TICKET_KEY)?.[0] ?? (idFromTitle(title) || `task-${digest(title).slice(0, 8)}`);
    return [
      newTask({
        id,
        title,
        status: box === ' ' ? OPEN : DONE,
        repos: backticked(title, repos),
        source,
        at: { file, line: index + 1 },
      }),
    ];
  });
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
    const [box, bullet] = [line.match(CHECKBOX)?.[2], line.match(BULLET)?.[1]];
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
