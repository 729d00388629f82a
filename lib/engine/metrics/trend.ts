import * as z from 'zod';
import { isSample, type Point, type Sample } from './sample';
import { amount, difference } from './words';

/** How many of the latest samples are searched for a recent slide. */
export const RECENT_SAMPLES = 30;
const STEPS_OF_A_SLIDE = 3;

const slideSchema = z.object({
  /** Of the first sample that was worse. */
  task: z.string(),
  run: z.string().nullable(),
  at: z.string(),
  /** The value before it. */
  from: z.number(),
  delta: z.number(),
});

/** Without samples, the optional keys are absent. */
export const trendSchema = z.object({
  samples: z.number(),
  first: z.number().optional(),
  last: z.number().optional(),
  delta: z.number().nullable().optional(),
  direction: z.enum(['up', 'down', 'flat']).nullable(),
  judgement: z.enum(['better', 'worse']).nullable(),
  better: z.enum(['lower', 'higher']).nullable().optional(),
  unit: z.string().optional(),
  slide: slideSchema.nullable().optional(),
  text: z.string(),
});
export type Trend = z.infer<typeof trendSchema>;
type Better = NonNullable<Sample['better']>;
type Turn = [from: Sample | undefined, began: Sample | undefined];

/** The little of a series that a trend needs, so that a store does not have to hand over all of it. */
export interface Course {
  count: number;
  first: Sample | undefined;
  /** The last `RECENT_SAMPLES`, oldest first. */
  recent: readonly Sample[];
  /** The last sample with the best value, and the one after it. */
  peak(better: Better): Turn;
}

export const noTrend = (text: string): Trend => ({ samples: 0, direction: null, judgement: null, text });

const isWorse = (value: number, than: number, better: Better): boolean =>
  better === 'higher' ? value < than : value > than;

// 0.3 - 0.1 is 0.2, with no more decimals than its terms have.
function minus(a: number, b: number): number {
  const decimals = (value: number): number => {
    const [digits = '', exponent] = value.toExponential().split('e');
    return (digits.split('.')[1]?.length ?? 0) - Number(exponent);
  };
  return Number((a - b).toFixed(Math.min(100, Math.max(0, decimals(a), decimals(b)))));
}

export function courseOf(points: readonly Point[]): Course {
  const samples = points.filter(isSample);
  return {
    count: samples.length,
    first: samples[0],
    recent: samples.slice(-RECENT_SAMPLES),
    peak(better) {
      const at = samples.reduce(
        (best, { value }, index) => (isWorse(value, samples[best]?.value ?? value, better) ? best : index),
        0,
      );
      return [samples[at], samples[at + 1]];
    },
  };
}

/** Compares the first sample with the last. Gaps count for nothing. */
export function trendOf(course: Course): Trend {
  const { count, first, recent } = course;
  const last = recent.at(-1);
  if (!first || !last) return noTrend('no samples');
  const { unit, better } = last;
  const ends = { samples: count, first: first.value, last: last.value, better, unit };
  const untold = { ...ends, delta: null, direction: null, judgement: null, slide: null };
  if (count === 1) return { ...untold, text: 'one sample, so no trend' };
  if (first.unit && unit && first.unit !== unit)
    return { ...untold, text: `the unit changed from ${first.unit} to ${unit}, so no trend` };

  const delta = minus(last.value, first.value);
  const direction = delta === 0 ? 'flat' : delta > 0 ? 'up' : 'down';
  const judgement = !better || delta === 0 ? null : isWorse(last.value, first.value, better) ? 'worse' : 'better';
  const [from, began] = !better ? [] : judgement === 'worse' ? course.peak(better) : recentTurn(recent, better);
  const slide =
    from && began
      ? { task: began.task, run: began.run, at: began.at, from: from.value, delta: minus(last.value, from.value) }
      : null;
  const overall =
    direction === 'flat'
      ? `${amount(last.value, unit)} at the first and the last of ${count} samples`
      : `${direction} ${difference(delta, unit)} over ${count} samples, from ${amount(first.value, unit)} to ${amount(last.value, unit)}`;
  const peak = slide && slide.from !== first.value ? ` from ${amount(slide.from, unit)}` : '';
  const text = slide ? `${overall}; the slide${peak} began with ${slide.task || 'a run of no task'}` : overall;
  return { ...ends, delta, direction, judgement, slide, text };
}

/** A series can stand above its first sample and still be on its way down: several steps worse, with none better since. */
function recentTurn(recent: readonly Sample[], better: Better): Turn | [] {
  const steps = recent.map((sample, index) => ({ sample, before: recent[index - 1] ?? sample }));
  const lastGain = steps.findLastIndex(({ sample, before }) => isWorse(before.value, sample.value, better));
  const losses = steps.slice(lastGain + 1).filter(({ sample, before }) => sample.value !== before.value);
  return losses.length >= STEPS_OF_A_SLIDE ? [losses[0]?.before, losses[0]?.sample] : [];
}

/** For sorting: slides first, the steepest in proportion at their head. */
export function byConcern(a: Trend, b: Trend): number {
  const depth = ({ slide }: Trend): number =>
    slide ? Math.abs(slide.delta) / Math.max(Math.abs(slide.from), Math.abs(slide.from + slide.delta)) : 0;
  return depth(b) - depth(a) || Number(b.direction !== null) - Number(a.direction !== null);
}
