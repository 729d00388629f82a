import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { DeckError, errnoOf, isDeckError, messageOf } from '@/lib/system/errors';
import { isFile, namesIn, readFileEnd } from '@/lib/system/files';
import { parseObject } from '@/lib/system/json-lines';
import { LIMITS } from '@/lib/system/limits';
import { slug } from '@/lib/system/names';
import type { Problem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import { isSample, type Point, type SeriesId, seriesKey } from './sample';
import type { MetricHistory, PointFilter } from './store';
import { currentStore, STORE_TOGGLE, sharedDir } from './store';
import { type SeriesSummary, summarizeSeries } from './trend';

interface Series extends SeriesId {
  file: string;
  points: Point[];
}

const idOf = ({ key, repo }: SeriesId): string => JSON.stringify([key, repo]);

/** Use as `knowledge.part(readSharedHistory)`. */
export const readSharedHistory = ({ workspace }: Knowledge): MetricHistory => new SharedHistory(sharedDir(workspace));

/** The series in `metrics_dir`. A row says which series it is of; the name of its file does not matter. */
class SharedHistory implements MetricHistory {
  readonly problems: Problem[] = [];
  skipped = 0;
  private readonly found = new Map<string, Series>();
  private readonly ordered = new Map<string, Point[]>();

  constructor(dir: string | null) {
    if (dir === null) return;
    this.reportingFaults(dir, () => {
      if (isFile(dir)) {
        const message = 'metrics_dir names a file, so no metric history can be kept there.';
        this.problems.push({ message, next: 'Point it at a folder.', source: { file: dir } });
      }
      const files = namesIn(dir).flatMap((name) => (SERIES_FILE.test(name) ? [path.join(dir, name)] : []));
      for (const file of files) this.reportingFaults(file, () => this.add(file));
    });
  }

  series(): (SeriesId & { file: string })[] {
    return [...this.found.values()].map(({ key, repo, file }) => ({ key, repo, file }));
  }

  points(series: SeriesId, { limit, since, withoutGaps }: PointFilter = {}): Point[] {
    const id = idOf(series);
    const all = this.ordered.get(id) ?? sortByTime(this.found.get(id)?.points ?? []);
    this.ordered.set(id, all);
    const kept = all.filter(
      (point) => (!withoutGaps || isSample(point)) && (!since || Date.parse(point.at) >= Date.parse(since)),
    );
    return limit === undefined ? kept : kept.slice(-limit);
  }

  summary(series: SeriesId, untilRun?: string): SeriesSummary {
    const samples = this.points(series, { withoutGaps: true });
    return summarizeSeries(
      untilRun ? samples.slice(0, samples.findLastIndex(({ run }) => run === untilRun) + 1) : samples,
    );
  }

  private add(file: string): void {
    const { points, skipped } = readSeriesFile(file);
    for (const point of points) {
      const id = { key: seriesKey(point), repo: point.repo };
      const series = this.found.get(idOf(id)) ?? { ...id, file, points: [] };
      this.found.set(idOf(id), series);
      series.points.push(point);
      if (isSample(point)) series.file = file;
    }
    if (skipped.length === 0) return;
    this.skipped += skipped.length;
    this.problems.push({
      message: `${plural(skipped.length, 'malformed line was', 'malformed lines were')} skipped (${skipped.length === 1 ? 'line' : 'lines'} ${listOf(skipped.map(String))}).`,
      next: 'Mend or delete each. A line is one JSON object in UTF-8, with at, gate, metric and a number as its value.',
      source: { file, line: skipped[0] },
    });
  }

  /** What cannot be read is reported, and the rest still counts. */
  private reportingFaults(file: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!errnoOf(error)) throw error;
      this.problems.push({
        message: `This metric history was left out: ${messageOf(error)}.`,
        next: isDeckError(error) ? error.next : 'Check the path and its permissions.',
        source: { file },
      });
    }
  }
}

/** By time, and each run once: a merge in git can shuffle and repeat the lines of two machines. */
function sortByTime(points: readonly Point[]): Point[] {
  return [...new Map(points.map((point, index) => [point.run ?? index, point])).values()]
    .map((point) => ({ point, time: Date.parse(point.at) }))
    .sort((a, b) => a.time - b.time)
    .map(({ point }) => point);
}

const SERIES_FILE = /\.(jsonl|gaps)$/;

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

interface SeriesFile {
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
    const point = rowSchema.safeParse(parseObject(line.trim())).data;
    if (point) read.points.push(point);
    else read.skipped.push(index + 1);
  }
  parsed.set(file, { ...read, stamp });
  return read;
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

/** What keeps samples from being stored or read back. None of it stops a run. */
export function metricsProblems(knowledge: Knowledge): Problem[] {
  const { name, refusal } = currentStore(knowledge);
  const ofStore = refusal ? [refusal] : name === 'shared' ? knowledge.part(readSharedHistory).problems : [];
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
  const ofRepos = [...knowledge.workspace.repos.keys()].flatMap((repo) => {
    const setting = toggles.find(STORE_TOGGLE, repo);
    if (!setting || setting.value === name) return [];
    const message = `metrics_store is ${setting.value} for ${repo}, which has no effect: all repositories use ${name}.`;
    return [{ message, next: 'Remove that choice, or make it for the workspace.', source: setting.at ?? undefined }];
  });
  return [...ofStore, ...ofRepos];
}
