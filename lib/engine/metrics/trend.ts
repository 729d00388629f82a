import * as z from 'zod';
import { formatDifference, formatValue, isSample, type Point, type Sample } from './sample';

/** How many of the latest samples are searched for a recent slide. */
export const RECENT_SAMPLES = 30;
const STEPS_OF_A_SLIDE = 3;
/** A drop that gives back more of all that was gained is a slide, however few its steps. */
const SHARE_OF_A_SLIDE = 1 / 5;

const slideSchema = z.object({
  /** Of the first sample that was worse. */
  task: z.string(),
  run: z.string().nullable(),
  check: z.string().nullable().optional(),
  at: z.string(),
  /** The value before it. */
  from: z.number(),
  delta: z.number(),
});

/** Short of an earlier value, and not sliding. */
const setbackSchema = z.object({ kind: z.enum(['dipped', 'recovering']), from: z.number(), delta: z.number() });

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
  setback: setbackSchema.nullable().optional(),
  text: z.string(),
});
export type Trend = z.infer<typeof trendSchema>;
type Better = NonNullable<Sample['better']>;
type SamplePair = [from: Sample | undefined, began: Sample | undefined];

/** The little of a series that a trend needs, so that a store does not have to hand over all of it. */
export interface SeriesSummary {
  count: number;
  first: Sample | undefined;
  /** The last `RECENT_SAMPLES`, oldest first. */
  recent: readonly Sample[];
  /** The last sample with the best value, and the one after it. */
  peak(better: Better): SamplePair;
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

export function summarizeSeries(points: readonly Point[]): SeriesSummary {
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

/** Compares the first sample with the last, and judges by the latest ones too. Gaps count for nothing. */
export function trendOf(summary: SeriesSummary): Trend {
  const { count, first, recent } = summary;
  const last = recent.at(-1);
  if (!first || !last) return noTrend('no samples');
  const { unit, better } = last;
  const ends = { samples: count, first: first.value, last: last.value, better, unit };
  const withoutTrend = { ...ends, delta: null, direction: null, judgement: null, slide: null, setback: null };
  if (count === 1) return { ...withoutTrend, text: 'one sample, so no trend' };
  if (first.unit && unit && first.unit !== unit)
    return { ...withoutTrend, text: `the unit changed from ${first.unit} to ${unit}, so no trend` };

  const delta = minus(last.value, first.value);
  const direction = delta === 0 ? 'flat' : delta > 0 ? 'up' : 'down';
  const { slide = null, setback = null } = better ? recentChange(summary, first, last, better) : {};
  const isBehind = better && isWorse(last.value, first.value, better);
  const judgement = slide || isBehind ? 'worse' : better && delta !== 0 && !setback ? 'better' : null;
  const overall =
    direction === 'flat'
      ? `${formatValue(last.value, unit)} at the first and the last of ${count} samples`
      : `${direction} ${formatDifference(delta, unit)} over ${count} samples, from ${formatValue(first.value, unit)} to ${formatValue(last.value, unit)}`;
  return {
    ...ends,
    delta,
    direction,
    judgement,
    slide,
    setback,
    text: describeTrend({ slide, setback }, overall, first, last),
  };
}

/** It begins with the latest samples, as the label does, because the whole may have gone the other way. */
function describeTrend(
  { slide, setback }: Pick<Trend, 'slide' | 'setback'>,
  overall: string,
  first: Sample,
  last: Sample,
): string {
  const change = slide ?? setback;
  if (!change) return overall;
  const [size, from] = [formatDifference(change.delta, last.unit), formatValue(change.from, last.unit)];
  if (setback?.kind === 'recovering')
    return `back at ${formatValue(last.value, last.unit)}, still ${size} short of ${from}; overall ${overall}`;
  const began = slide ? `; the slide began with ${slide.task || 'a run of no task'}` : '';
  if (change.from === first.value) return overall + began;
  return `${change.delta > 0 ? 'up' : 'down'} ${size} from ${from}${began}; overall ${overall}`;
}

function recentChange(
  summary: SeriesSummary,
  first: Sample,
  last: Sample,
  better: Better,
): Pick<Trend, 'slide' | 'setback'> {
  const recent = summary.recent.filter(({ unit }) => !unit || !last.unit || unit === last.unit);
  const values = recent.map(({ value }) => value);
  const { peakIndex, losses } = lastPeak(values, better);
  const since = (from: number): { from: number; delta: number } => ({ from, delta: minus(last.value, from) });
  if (losses === 0) {
    const best = (better === 'higher' ? Math.max : Math.min)(first.value, ...values);
    const isRecovering = isWorse(last.value, best, better) && values.some((value) => value !== last.value);
    return isRecovering ? { setback: { kind: 'recovering', ...since(best) } } : {};
  }
  const isBehind = isWorse(last.value, first.value, better);
  // A fall from the oldest of the recent samples may have begun before it.
  const [from, began] = isBehind && peakIndex === 0 ? summary.peak(better) : [recent[peakIndex], recent[peakIndex + 1]];
  if (!from || !began) return {};
  const isDeep = Math.abs(last.value - from.value) > SHARE_OF_A_SLIDE * Math.abs(from.value - first.value);
  if (!isBehind && !isDeep && losses < STEPS_OF_A_SLIDE) return { setback: { kind: 'dipped', ...since(from.value) } };
  return { slide: { task: began.task, run: began.run, check: began.check, at: began.at, ...since(from.value) } };
}

/** Where a series last stood firm, and its steps for the worse since. A fall ends with two gains in a row, or with half of it won back. */
function lastPeak(values: readonly number[], better: Better): { peakIndex: number; losses: number } {
  const scores = values.map((value) => (better === 'higher' ? value : -value));
  let [peakIndex, losses, gains, low] = [0, 0, 0, Number.POSITIVE_INFINITY];
  for (const [index, score] of scores.entries()) {
    const step = score - (scores[index - 1] ?? score);
    if (step < 0) [losses, gains] = [losses + 1, 0];
    if (step > 0) gains++;
    low = Math.min(low, score);
    const isWonBack = step > 0 && (gains > 1 || 2 * score >= low + (scores[peakIndex] ?? score));
    if (losses === 0 || isWonBack) [peakIndex, losses, low] = [index, 0, score];
  }
  return { peakIndex, losses };
}

/** For sorting: slides first, the steepest in proportion at their head. */
export function byConcern(a: Trend, b: Trend): number {
  const depth = ({ slide }: Trend): number =>
    slide ? Math.abs(slide.delta) / Math.max(Math.abs(slide.from), Math.abs(slide.from + slide.delta)) : 0;
  return depth(b) - depth(a) || Number(b.direction !== null) - Number(a.direction !== null);
}

/** In one word, which speaks of the latest samples where they differ from the whole. */
export function trendWord({ slide, setback, judgement }: Trend): string | null {
  return slide ? 'sliding' : (setback?.kind ?? judgement);
}
