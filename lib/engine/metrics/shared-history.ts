import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { errnoOf, isDeckError, messageOf } from '@/lib/system/errors';
import { isFile, namesIn } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import type { History, Stretch } from './history';
import { isSample, keyOf, type Point, type SeriesId } from './sample';
import { readSeriesFile, SERIES_FILE } from './shared-files';
import { sharedDir } from './store';
import { type Course, courseOf } from './trend';

interface Series extends SeriesId {
  file: string;
  points: Point[];
}

const idOf = ({ key, repo }: SeriesId): string => JSON.stringify([key, repo]);

/** Use as `knowledge.part(readSharedHistory)`. */
export const readSharedHistory = ({ workspace }: Knowledge): History => new SharedHistory(sharedDir(workspace));

/** The series in `metrics_dir`. A row says which series it is of; the name of its file does not matter. */
class SharedHistory implements History {
  readonly problems: Problem[] = [];
  skipped = 0;
  private readonly found = new Map<string, Series>();
  private readonly ordered = new Map<string, Point[]>();

  constructor(dir: string | null) {
    if (dir === null) return;
    this.reading(dir, () => {
      if (isFile(dir)) {
        const message = 'metrics_dir names a file, so no metric history can be kept there.';
        this.problems.push({ message, next: 'Point it at a folder.', source: { file: dir } });
      }
      const files = namesIn(dir).flatMap((name) => (SERIES_FILE.test(name) ? [path.join(dir, name)] : []));
      for (const file of files) this.reading(file, () => this.add(file));
    });
  }

  series(): (SeriesId & { file: string })[] {
    return [...this.found.values()].map(({ key, repo, file }) => ({ key, repo, file }));
  }

  points(series: SeriesId, { limit, since, withoutGaps }: Stretch = {}): Point[] {
    const id = idOf(series);
    const all = this.ordered.get(id) ?? inOrder(this.found.get(id)?.points ?? []);
    this.ordered.set(id, all);
    const kept = all.filter(
      (point) => (!withoutGaps || isSample(point)) && (!since || Date.parse(point.at) >= Date.parse(since)),
    );
    return limit === undefined ? kept : kept.slice(-limit);
  }

  course(series: SeriesId, untilRun?: string): Course {
    const samples = this.points(series, { withoutGaps: true });
    return courseOf(untilRun ? samples.slice(0, samples.findLastIndex(({ run }) => run === untilRun) + 1) : samples);
  }

  private add(file: string): void {
    const { points, skipped } = readSeriesFile(file);
    for (const point of points) {
      const id = { key: keyOf(point), repo: point.repo };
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
  private reading(file: string, read: () => void): void {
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
function inOrder(points: readonly Point[]): Point[] {
  return [...new Map(points.map((point, index) => [point.run ?? index, point])).values()]
    .map((point) => ({ point, time: Date.parse(point.at) }))
    .sort((a, b) => a.time - b.time)
    .map(({ point }) => point);
}
