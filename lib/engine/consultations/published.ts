import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { publishedDir, readPacks } from '@/lib/engine/packs/load';
import { cached } from '@/lib/system/cache';
import { DeckError, messageOf } from '@/lib/system/errors';
import { namesIn, readText, updateText } from '@/lib/system/files';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { isRecord } from '@/lib/system/yaml-read';
import { authorOf, type Consultation, consultationSchema } from './consultation';

export interface PublishedConsultation {
  consultation: Consultation;
  pack: string;
  file: string;
}

/** A published file that cannot be read. */
export interface UnreadableFile {
  problem: Problem;
  file: string;
  /** False only when what is left of its text names other tasks alone. */
  mayConcern(task: string): boolean;
}

interface PublishedFiles {
  published: PublishedConsultation[];
  unread: UnreadableFile[];
  problems: Problem[];
}

/** Those of packs that wait for a scope too: a question about a task stands under any scope. */
export function readPublished(knowledge: Knowledge): PublishedFiles {
  const { packs, dormant } = knowledge.part(readPacks);
  const unread: UnreadableFile[] = [];
  const published = [...packs, ...dormant].flatMap(({ name, dir }) =>
    namesIn(publishedDir(dir))
      .filter((file) => file.endsWith('.json'))
      .map((file) => path.join(publishedDir(dir), file))
      .flatMap((file) => {
        const problems: Problem[] = [];
        const text = collectProblem(problems, () => readText(file) ?? '');
        const parsed = text === null ? null : collectProblem(problems, () => cachedPublished(name, file, text));
        unread.push(...problems.map((problem) => ({ problem, file, mayConcern: concernOf(text ?? '') })));
        return parsed ?? [];
      }),
  );
  return { published, unread, problems: unread.map(({ problem }) => problem) };
}

const cachedPublished = (pack: string, file: string, text: string): PublishedConsultation =>
  cached(`published ${file}`, [pack, text], () => ({
    consultation: parsePublished(file, text).consultation,
    pack,
    file,
  }));

function concernOf(text: string): UnreadableFile['mayConcern'] {
  const named = [...text.matchAll(/"task"\s*:\s*(?:null|"([^"\\\n]*)")/g)].map(([, task]) => task);
  return (task) => named.length === 0 || named.includes(task);
}

function parsePublished(
  file: string,
  text: string | null,
): { consultation: Consultation; raw: Record<string, unknown> } {
  const refuse = (what: string): DeckError =>
    new DeckError(
      'invalid_file',
      `This consultation cannot be read: ${what}.`,
      'Correct it, or take it back from git.',
      { file },
    );
  let raw: unknown;
  try {
    raw = JSON.parse(text ?? '');
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const result = consultationSchema.safeParse(raw);
  if (result.success && isRecord(raw)) {
    // Setting the status alone answers nothing.
    const unanswered = result.data.answer?.trim() ? {} : { status: 'open' as const, answer: null };
    // Whoever types over an answer, and leaves the name beside it, is not that person.
    const { history, answer, answered_by } = result.data;
    const last = history.at(-1);
    const isTypedOver =
      last && last.text !== answer && answered_by !== null && [last.by, authorOf(last)].includes(answered_by);
    return { consultation: { ...result.data, ...unanswered, ...(isTypedOver && { answered_by: null }) }, raw };
  }
  const [issue] = result.error?.issues ?? [];
  throw refuse(`"${issue?.path.join('.')}": ${issue?.message}`);
}

/** Without the session, which is this machine's business. Keys that deck does not know stay. */
export function publishedText(
  { asked_in: _, ...consultation }: Consultation,
  raw: Record<string, unknown> = {},
): string {
  return `${JSON.stringify({ ...raw, ...consultation }, null, 2)}\n`;
}

export function updatePublished(file: string, change: (consultation: Consultation) => Consultation): Promise<void> {
  return updateText(file, (text) => {
    const { consultation, raw } = parsePublished(file, text);
    return publishedText(change(consultation), raw);
  });
}
