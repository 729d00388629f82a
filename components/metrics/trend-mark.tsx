import clsx from 'clsx';
import { Dot, Minus, TrendingDown, TrendingUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { hrefs } from '@/components/ui/hrefs';
import { TextLink } from '@/components/ui/link';
import { TONE_TEXT, type Tone } from '@/components/ui/tone';
import type { Trend } from '@/lib/engine/metrics/trend';
import { amount, difference } from '@/lib/engine/metrics/words';

export const toneOf = ({ slide, judgement }: Trend): Tone => (slide ? 'warn' : judgement ? 'good' : 'neutral');

function wordOf({ slide, judgement, direction, samples }: Trend): string {
  if (slide) return 'Sliding';
  if (judgement) return 'Better';
  if (direction) return { up: 'Up', down: 'Down', flat: 'Unchanged' }[direction];
  return samples === 1 ? 'One sample' : 'No trend';
}

/** A trend as a shape, a word and its size. */
export function TrendMark({ trend }: { trend: Trend }): ReactNode {
  const delta = trend.slide?.delta ?? trend.delta;
  const Icon = delta ? (delta > 0 ? TrendingUp : TrendingDown) : delta === 0 ? Minus : Dot;
  return (
    <span title={trend.text} className={clsx('inline-flex items-center gap-1.5 align-top', TONE_TEXT[toneOf(trend)])}>
      <Icon size={14} aria-hidden />
      <span>
        <span className={clsx(delta && 'font-medium')}>{wordOf(trend)}</span>
        {delta ? ` ${delta > 0 ? '+' : '−'}${difference(delta, trend.unit ?? '')}` : null}
      </span>
    </span>
  );
}

/** Names the task where a slide began. A run of another machine has no page here. */
export function SlideStart({ trend, runsHere }: { trend: Trend; runsHere: readonly string[] }): ReactNode {
  if (!trend.slide) return null;
  const { task, run, from } = trend.slide;
  const name = task || 'a run of no task';
  return (
    <>
      Began with{' '}
      {run && runsHere.includes(run) ? (
        <TextLink href={hrefs.run(run)}>{name}</TextLink>
      ) : (
        <b className="font-medium">{name}</b>
      )}
      , from {amount(from, trend.unit ?? '')}
    </>
  );
}
