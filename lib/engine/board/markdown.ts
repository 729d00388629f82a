import { stripVTControlCharacters } from 'node:util';
import { digest } from '@/lib/system/names';
import type { Problem } from '@/lib/system/problems';
import { listOf, unique } from '@/lib/system/words';
import { DONE, idFromTitle, newTask, OPEN, type Task } from './task';

const TICKS = /^[xX✓✔✅☑☒]$/u;
/** `ISO-8859-1` and `TLS-1.3` hold no key. */
const TICKET_KEY = /(?<![\p{L}\p{N}_])[A-Z][A-Z0-9]+-\d+(?![\p{L}\p{N}_]|[-.]\d)/gu;
/** Names of standards and products that are spelt like a key. */
const NOT_A_KEY =
  /^((UTF|UCS)-(2|4|7|8|16|32)|(SHA|AES|CRC|BASE)-(1|2|3|16|32|64|128|192|224|256|384|512)|(ISO|IEC|IEEE|RFC|RSA|ECMA|FIPS|CWE|CP|WINDOWS)-\d{3,5}|(HTTP|TLS|GPT|SOC|MPEG|LATIN|PEP)-\d|RS-(232|422|485)|RJ-(11|45)|USB-[1-4]|X86-64|COVID-19)$/;
/** Code comes first, so that it stays as it is. Stars count only around words: those of `src/*.ts` do not. */
const MARKUP =
  /`[^`]+`|!?\[([^\][]+)\]\((?:[^()]|\([^()]*\))*\)|(?<![^\s([])(\*{1,3})(?=[\p{L}\p{N}[`])([^*]+)(?<=\S)\2(?![\p{L}\p{N}/*])/gu;

/** A title as a reader sees it, without the marks of links and emphasis. */
const stripMarkup = (title: string): string =>
  title.replace(MARKUP, (whole, label?: string, _stars?: string, stressed?: string) => {
    const inner = label ?? stressed;
    return inner === undefined ? whole : stripMarkup(inner);
  });

const projectOf = (key: string): string => key.replace(/-\d+$/, '');

/** The key that begins a title, else one in brackets, else the first outside backticks. In one of the `projects`, a term is a key. */
function ticketKeyIn(title: string, projects: ReadonlySet<string> = new Set()): string | undefined {
  const keys = [...title.matchAll(TICKET_KEY)].map(({ 0: key, index }) => {
    const before = title.slice(Math.max(0, index - 8), index);
    const after = title.slice(index + key.length, index + key.length + 8);
    const leads = index <= 8 && /^[\s*_`[(#]*$/.test(before);
    const isLabel = leads && /^[*_`]*[:\]]/.test(after);
    if (NOT_A_KEY.test(key) && !isLabel && !projects.has(projectOf(key))) return { key, rank: 0 };
    const isBracketed = /[[(]$/.test(before) && /^[\]),]/.test(after);
    return { key, rank: leads ? 4 : isBracketed ? 3 : before.endsWith('`') ? 1 : 2 };
  });
  return keys.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank)[0]?.key;
}

interface Checklist {
  tasks: Task[];
  /** Why a reader might expect other tasks than these. */
  warning: Problem | null;
}

export function parseChecklist(markdown: string, file: string, source: string, repos: ReadonlySet<string>): Checklist {
  const { lines, closer, opened } = scanMarkdown(stripVTControlCharacters(markdown));
  const boxes = lines.flatMap((text, index) => {
    const box = checkboxIn(text);
    return box ? [{ ...box, line: index + 1 }] : [];
  });
  const projects = new Set(
    boxes.flatMap(({ text }) => ticketKeyIn(text) ?? []).flatMap((key) => (NOT_A_KEY.test(key) ? [] : projectOf(key))),
  );
  const tasks = boxes.map(({ mark, text: title, line }) =>
    newTask({
      id: ticketKeyIn(title, projects) ?? (idFromTitle(title) || `task-${digest(title).slice(0, 8)}`),
      title: stripMarkup(title),
      status: TICKS.test(mark) ? DONE : OPEN,
      repos: reposInBackticks(title, repos),
      source,
      at: { file, line },
    }),
  );
  const faulty = (message: string, next: string, line?: number): Checklist => ({
    tasks,
    warning: { message, next, source: { file, line } },
  });
  if (closer !== null)
    return faulty('This is never closed, so no task below it is read.', `Close it with ${closer}.`, opened + 1);
  if (tasks.length === 0)
    return faulty('This board file holds no task.', 'Write each as a line like "- [ ] OPS-12 Its title".');
  // Tools disagree on these: "[-]" is dropped in some, and under way in others.
  const unclear = boxes.filter(({ mark }) => mark && !TICKS.test(mark));
  const [first, ...more] = unclear;
  if (!first) return { tasks, warning: null };
  const otherLines = more.map(({ line }) => String(line));
  const where = `${more.length > 1 ? 'lines' : 'line'} ${listOf(otherLines)}`;
  const also = more.length > 0 ? ` So do other marks, at ${where}.` : '';
  const next = 'Write "[x]" if it is finished or dropped, and "[ ]" if it is not.';
  return faulty(`The mark "[${first.mark}]" counts as open.${also}`, next, first.line);
}

// Brackets that begin a link are no box.
const CHECKBOX =
  /^[\s>]*(?:([-*+•–—]|\d+[.)])\s*)?(?:\[\s*(?:([xX]|[^\]\s\p{L}\p{N}])\s*)?\](?!\()|☐|([☑☒]))\s*(\S.*)$/su;
/** What pasting leaves around a box: zero-width spaces, and the selector that makes a tick an emoji. */
const INVISIBLE = /[\u200b\u2060]|(?<=[✓✔☑☒])\ufe0f/g;
const BULLET = /^\s*(?:[-*+]|\d+[.)])\s+(?!\[\s*[xX]?\s*\]\s*$)(\S.*)$/s;

/** A line of a checklist: what stands in its box, and its text. */
function checkboxIn(line: string): { mark: string; text: string } | null {
  const [, bullet, typed, drawn, text] = line.replace(INVISIBLE, '').match(CHECKBOX) ?? [];
  // Outside a list, "[…]" begins a quotation.
  return text && (bullet || !typed || /x/i.test(typed)) ? { mark: typed ?? drawn ?? '', text } : null;
}

/** The lines that a reader would see as text. Code blocks and comments keep their place as empty lines. */
const visibleLines = (markdown: string): string[] => scanMarkdown(markdown).lines;

/** Ends a code block or a comment that was left open, which would hide all that follows. */
export const closeOpenBlock = (markdown: string): string =>
  [markdown, scanMarkdown(markdown).closer].filter(Boolean).join('\n');

/** `opened` is the index of the line that began what `closer` would end. */
function scanMarkdown(markdown: string): { lines: string[]; closer: string | null; opened: number } {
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

export function reposInBackticks(text: string, repos: ReadonlySet<string>): string[] {
  return unique([...text.matchAll(/`([^`\n]+)`/g)].flatMap(([, name]) => (name && repos.has(name) ? [name] : [])));
}

/** Names match whole: "rapid" does not name `api`. */
export function reposMentioned(text: string, repos: ReadonlySet<string>): string[] {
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
