import { stripVTControlCharacters } from 'node:util';
import { digest } from '@/lib/system/names';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { backticked, checkboxIn, scan } from './markdown';
import { DONE, idFromTitle, newTask, OPEN, type Task } from './task';

const TICKS = /^[xX✓✔✅☑☒]$/u;
/** `ISO-8859-1` and `TLS-1.3` hold no key. */
const TICKET_KEY = /(?<![\p{L}\p{N}_])[A-Z][A-Z0-9]+-\d+(?![\p{L}\p{N}_]|[-.]\d)/gu;
/** Names of standards and products that are spelt like a key. */
const TERM =
  /^((UTF|UCS)-(2|4|7|8|16|32)|(SHA|AES|CRC|BASE)-(1|2|3|16|32|64|128|192|224|256|384|512)|(ISO|IEC|IEEE|RFC|RSA|ECMA|FIPS|CWE|CP|WINDOWS)-\d{3,5}|(HTTP|TLS|GPT|SOC|MPEG|LATIN|PEP)-\d|RS-(232|422|485)|RJ-(11|45)|USB-[1-4]|X86-64|COVID-19)$/;
/** Code comes first, so that it stays as it is. Stars count only around words: those of `src/*.ts` do not. */
const MARKUP =
  /`[^`]+`|!?\[([^\][]+)\]\((?:[^()]|\([^()]*\))*\)|(?<![^\s([])(\*{1,3})(?=[\p{L}\p{N}[`])([^*]+)(?<=\S)\2(?![\p{L}\p{N}/*])/gu;

/** A title as a reader sees it, without the marks of links and emphasis. */
const asRead = (title: string): string =>
  title.replace(MARKUP, (whole, label?: string, _stars?: string, stressed?: string) => {
    const inner = label ?? stressed;
    return inner === undefined ? whole : asRead(inner);
  });

const projectOf = (key: string): string => key.replace(/-\d+$/, '');

/** The key that begins a title, else one in brackets, else the first outside backticks. In one of the `projects`, a term is a key. */
function keyIn(title: string, projects: ReadonlySet<string> = new Set()): string | undefined {
  const keys = [...title.matchAll(TICKET_KEY)].map(({ 0: key, index }) => {
    const [before, after] = [
      title.slice(Math.max(0, index - 8), index),
      title.slice(index + key.length, index + key.length + 8),
    ];
    const leads = index <= 8 && /^[\s*_`[(#]*$/.test(before);
    const isLabel = leads && /^[*_`]*[:\]]/.test(after);
    if (TERM.test(key) && !isLabel && !projects.has(projectOf(key))) return { key, rank: 0 };
    const isBracketed = /[[(]$/.test(before) && /^[\]),]/.test(after);
    return { key, rank: leads ? 4 : isBracketed ? 3 : before.endsWith('`') ? 1 : 2 };
  });
  return keys.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank)[0]?.key;
}

interface Checklist {
  tasks: Task[];
  /** Why a reader might expect other tasks than these. */
  doubt: Problem | null;
}

export function parseChecklist(markdown: string, file: string, source: string, repos: ReadonlySet<string>): Checklist {
  const { lines, closer, opened } = scan(stripVTControlCharacters(markdown));
  const boxes = lines.flatMap((text, index) => {
    const box = checkboxIn(text);
    return box ? [{ ...box, line: index + 1 }] : [];
  });
  const projects = new Set(
    boxes.flatMap(({ text }) => keyIn(text) ?? []).flatMap((key) => (TERM.test(key) ? [] : projectOf(key))),
  );
  const tasks = boxes.map(({ mark, text: title, line }) =>
    newTask({
      id: keyIn(title, projects) ?? (idFromTitle(title) || `task-${digest(title).slice(0, 8)}`),
      title: asRead(title),
      status: TICKS.test(mark) ? DONE : OPEN,
      repos: backticked(title, repos),
      source,
      at: { file, line },
    }),
  );
  const faulty = (message: string, next: string, line?: number): Checklist => ({
    tasks,
    doubt: { message, next, source: { file, line } },
  });
  if (closer !== null)
    return faulty('This is never closed, so no task below it is read.', `Close it with ${closer}.`, opened + 1);
  if (tasks.length === 0)
    return faulty('This board file holds no task.', 'Write each as a line like "- [ ] OPS-12 Its title".');
  // Tools disagree on these: "[-]" is dropped in some, and under way in others.
  const unclear = boxes.filter(({ mark }) => mark && !TICKS.test(mark));
  const [first, ...more] = unclear;
  if (!first) return { tasks, doubt: null };
  const also =
    more.length > 0
      ? ` So do other marks, at ${more.length > 1 ? 'lines' : 'line'} ${listOf(
          more.map(({ line }) => String(line)),
          5,
        )}.`
      : '';
  const next = 'Write "[x]" if it is finished or dropped, and "[ ]" if it is not.';
  return faulty(`The mark "[${first.mark}]" counts as open.${also}`, next, first.line);
}
