import { signOf } from '@/lib/engine/diffs/patch';
import type { TestCase } from '@/lib/engine/test-reports/schema';
import { testPlace } from '@/lib/engine/test-reports/words';
import { code, fenced, list, plain } from '@/lib/system/markdown';
import { oneLine, plural } from '@/lib/system/words';
import { type Attention, attentionOf, describeAttentionPlace } from './attention';
import type { Bundle } from './schema';

const ITEMS_LISTED = 12;
const FAILURES_LISTED = 5;
const LINES_SHOWN = 8;
const LINE_LENGTH = 160;
const TEXT_LENGTH = 400;

const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);

const someLines = (lines: readonly string[], more = 0): string[] => {
  const left = more + Math.max(0, lines.length - LINES_SHOWN);
  return [
    ...lines.slice(0, LINES_SHOWN).map((line) => cut(line, LINE_LENGTH)),
    ...(left > 0 ? [`… ${left} more`] : []),
  ];
};

const LABELS: Partial<Record<Attention['kind'], string>> = { check_change: 'Changes a check', secret: 'Secret' };

function failureMarkdown(test: TestCase, repo: string | null): string {
  const place = testPlace(test, repo);
  const message = test.message ? fenced(someLines(test.message.trim().split(/\r\n?|\n/)), 'text', '    ') : '';
  return `\n  - ${plain(cut(test.name, TEXT_LENGTH))}${place ? ` ${code(cut(oneLine(place), TEXT_LENGTH))}` : ''}${message}`;
}

function itemMarkdown(item: Attention): string {
  const { kind, text, change, check } = item;
  const place = describeAttentionPlace(item);
  const head = [
    LABELS[kind] && `**${LABELS[kind]}:**`,
    plain(cut(text, TEXT_LENGTH)),
    place && code(cut(oneLine(place), TEXT_LENGTH)),
    change?.acknowledged && plain(`Acknowledged by ${change.acknowledged.actor}.`),
  ];
  const lines = kind === 'check_change' ? (change?.lines ?? []).map((line) => signOf(line) + line.text.trimEnd()) : [];
  const failures = kind === 'failed_test' ? (check?.report?.failures ?? []).slice(0, FAILURES_LISTED) : [];
  return [
    head.filter(Boolean).join(' '),
    lines.length > 0 ? fenced(someLines(lines, change?.more), 'diff', '  ') : '',
    ...failures.map((test) => failureMarkdown(test, check?.repo ?? null)),
  ].join('');
}

/** What deserves a reviewer's eyes, in at most `room` characters. */
export function attentionMarkdown(bundle: Bundle, room: number): string[] {
  const all = attentionOf(bundle);
  const items: string[] = [];
  let left = room;
  for (const item of all.slice(0, ITEMS_LISTED).map(itemMarkdown)) {
    left -= item.length;
    if (left < 0) break;
    items.push(item);
  }
  const more = all.length - items.length + bundle.review.more_notes;
  return list([...items, ...(more > 0 ? [`The bundle's page has ${plural(more, 'more item')}.`] : [])]);
}
