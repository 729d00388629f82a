import * as z from 'zod';
import { levelAt } from '@/lib/engine/gates/plan-schema';
import type { Result, RunStart } from '@/lib/engine/runs/records';

const text = z.string().nullable();

/** One measurement in a history. Rows of the Python deck name no run. */
export const pointSchema = z.object({
  at: z.string(),
  task: z.string(),
  level: z.string(),
  gate: z.string(),
  metric: z.string(),
  repo: text,
  /** Null is a gap: the check ran and gave no number. */
  value: z.number().nullable(),
  unit: z.string(),
  better: z.enum(['lower', 'higher']).nullable(),
  run: text,
  check: text,
  gate_status: text,
  machine: text,
  /** Why there is no value. */
  reason: text,
});
export type Point = z.infer<typeof pointSchema>;

/** A point that has a value. */
export const sampleSchema = pointSchema.extend({ value: z.number() });
export type Sample = z.infer<typeof sampleSchema>;

export const isSample = (point: Point): point is Sample => point.value !== null;

/** One `<gate>.<metric>` in one repository, or in none for a `once` gate. */
export interface SeriesId {
  key: string;
  repo: string | null;
}

export const seriesKey = ({ gate, metric }: Pick<Point, 'gate' | 'metric'>): string => `${gate}.${metric}`;

export function pointsOf(run: RunStart, results: readonly Result[]): Point[] {
  return results.flatMap(({ measured, finished, check, status }) =>
    measured.map(({ gate, metric, repo, value, unit, better, reason }) => ({
      // One spelling, so that times sort as text.
      at: new Date(finished).toISOString(),
      ...{ task: run.task, level: levelAt(run, repo), gate, metric, repo, value, unit, better },
      ...{ run: run.id, check, gate_status: status, machine: run.machine, reason },
    })),
  );
}

export const formatValue = (value: number, unit: string): string => `${value}${unit === '%' ? '' : ' '}${unit}`.trim();

/** A difference of percentages is in points: 90% to 81% is not "9% less". */
export function formatDifference(delta: number, unit: string): string {
  const label = unit !== '%' ? unit : Math.abs(delta) === 1 ? 'point' : 'points';
  return formatValue(Math.abs(delta), label);
}

export const seriesName = ({ key, repo }: SeriesId): string => (repo === null ? key : `${key} in ${repo}`);

/** Whether a search finds a series, by its key, its title or its repository. */
export const matchesSearch = (search: string, { key, title, repo }: SeriesId & { title: string }): boolean =>
  `${key} ${title} ${repo ?? ''}`.toLowerCase().includes(search.trim().toLowerCase());
