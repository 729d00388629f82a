import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { readFileEnd } from '@/lib/system/file-end';
import { isFile } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { slug } from '@/lib/system/names';
import type { Point } from './sample';

export const SERIES_FILE = /\.(jsonl|gaps)$/;

const text = z.string().nullable().catch(null);
const label = z.union([z.string(), z.number().transform(String)]).catch('');

const rowSchema = z.object({
  at: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d/)
    .refine((at) => !Number.isNaN(Date.parse(at))),
  task: label,
  level: label,
  gate: z.string().min(1),
  metric: z.string().min(1),
  repo: z.string().nullable().default(null),
  value: z.number().nullable(),
  unit: label,
  better: z.enum(['lower', 'higher']).nullable().default(null),
  ...{ run: text, check: text, gate_status: text, machine: text, reason: text },
});

export interface SeriesFile {
  points: Point[];
  /** The numbers of its malformed lines. */
  skipped: number[];
}

// A server parses a file again only when it has changed.
const parsed = new Map<string, SeriesFile & { stamp: string }>();

export function readSeriesFile(file: string): SeriesFile {
  const { size, ctimeMs } = statSync(file);
  const stamp = `${size} ${ctimeMs}`;
  const known = parsed.get(file);
  if (known?.stamp === stamp) return known;
  if (size > LIMITS.seriesFileBytes) {
    const message = `it is past the limit of ${LIMITS.seriesFileBytes / 1024 / 1024} MiB`;
    throw new DeckError('limit', message, 'Split it into several .jsonl files.', { file });
  }
  const read: SeriesFile = { points: [], skipped: [] };
  for (const [index, line] of readFileSync(file, 'utf8').split('\n').entries()) {
    if (!line.trim()) continue;
    const point = parseLine(line.trim());
    if (point) read.points.push(point);
    else read.skipped.push(index + 1);
  }
  parsed.set(file, { ...read, stamp });
  return read;
}

function parseLine(line: string): Point | undefined {
  try {
    return rowSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** Gaps go to a file of their own, so that every row of a `.jsonl` has a number, as its other readers expect. */
export function appendShared(dir: string, points: readonly Point[]): void {
  mkdirSync(dir, { recursive: true });
  for (const { reason, ...row } of points) {
    const name = `${slug(row.gate)}.${slug(row.metric)}${row.repo === null ? '' : `@${slug(row.repo)}`}`;
    const file = path.join(/*turbopackIgnore: true*/ dir, `${name}.${row.value === null ? 'gaps' : 'jsonl'}`);
    // A last line without its line break would swallow the new one.
    const isOpen = isFile(file) && /[^\n]/.test(readFileEnd(file, 1).text);
    appendFileSync(file, `${isOpen ? '\n' : ''}${JSON.stringify(reason ? { ...row, reason } : row)}\n`);
  }
}
