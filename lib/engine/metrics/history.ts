import type { Problem } from '@/lib/system/problems';
import type { Point, SeriesId } from './sample';
import type { Course } from './trend';

export interface Stretch {
  /** Only the latest so many. */
  limit?: number | undefined;
  /** An ISO time. */
  since?: string | undefined;
  withoutGaps?: boolean | undefined;
}

/** A store, opened for reading. */
export interface History {
  /** Differs once a series, or without one any series, has a new point. */
  stamp?(series?: SeriesId): unknown;
  series(): (SeriesId & { file: string })[];
  /** Oldest first. */
  points(series: SeriesId, stretch?: Stretch): Point[];
  /** With a run, it ends at that run's sample, and is empty when the run left none. */
  course(series: SeriesId, untilRun?: string): Course;
  /** Lines that could not be read. */
  skipped: number;
  problems: Problem[];
}
