import clsx from 'clsx';
import { Dot, Minus, TrendingDown, TrendingUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { TONE_TEXT, type Tone } from '@/components/ui/tone';
import { formatDifference, formatValue } from '@/lib/engine/metrics/sample';
import { type Trend, trendWord } from '@/lib/engine/metrics/trend';
import { capitalize, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

export const toneOf = ({ slide, judgement }: Trend): Tone =>
  slide ? 'warn' : judgement === 'better' ? 'good' : 'neutral';

function wordOf(trend: Trend): string {
  const { direction, samples } = trend;
  const word = trendWord(trend);
  if (word) return capitalize(word);
  if (direction) return { up: 'Up', down: 'Down', flat: 'Unchanged' }[direction];
  return samples === 1 ? 'One sample' : 'No trend';
}

/** A trend as a shape, a word and its size. */
export function TrendMark({ trend }: { trend: Trend }): ReactNode {
  const { slide, setback, unit = '' } = trend;
  const delta = (slide ?? setback ?? trend).delta;
  // A recovery moves against what it still lacks.
  const isRecovering = setback?.kind === 'recovering';
  const Icon = delta ? (delta > 0 !== isRecovering ? TrendingUp : TrendingDown) : delta === 0 ? Minus : Dot;
  return (
    <span title={trend.text} className={clsx('inline-flex items-center gap-1.5 align-top', TONE_TEXT[toneOf(trend)])}>
      <Icon size={14} aria-hidden />
      <span>
        <span className={clsx(delta && 'font-medium')}>{wordOf(trend)}</span>
        {delta
          ? isRecovering
            ? `, ${formatDifference(delta, unit)} to go`
            : ` ${delta > 0 ? '+' : '−'}${formatDifference(delta, unit)}`
          : null}
      </span>
    </span>
  );
}

/** What the mark's size is measured from. A slide names the task where it began; a run of another machine has no page here. */
export function TrendBasis({ trend, runsHere }: { trend: Trend; runsHere: readonly string[] }): ReactNode {
  const { slide, setback, direction, samples, text } = trend;
  if (setback) return `It was ${formatValue(setback.from, trend.unit ?? '')}`;
  if (!slide) return direction ? `Over ${plural(samples, 'sample')}` : samples > 1 ? text : 'A trend needs two';
  const { task, run, check, from } = slide;
  const name = task || 'a run of no task';
  return (
    <>
      Began with{' '}
      {run && runsHere.includes(run) ? (
        <TextLink href={hrefs.run(run, { check }, 'log')}>{name}</TextLink>
      ) : (
        <b className="font-medium">{name}</b>
      )}
      , from {formatValue(from, trend.unit ?? '')}
    </>
  );
}
