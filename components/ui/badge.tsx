import clsx from 'clsx';
import type { ReactNode } from 'react';
import { TONE_SURFACE, TONE_TEXT, type Tone } from './tone';

interface BadgeProps {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}

/** A label, such as a rung or a layer. An outcome is a `StatusMark`. */
export function Badge({ tone = 'neutral', title, children }: BadgeProps): ReactNode {
  const shape =
    'wrap-anywhere inline-flex min-h-5 max-w-full items-center gap-1 rounded border px-1.5 align-top font-medium text-xs';
  return (
    <span title={title} className={clsx(shape, TONE_SURFACE[tone], TONE_TEXT[tone])}>
      {children}
    </span>
  );
}
