export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

export const TONE_TEXT: Record<Tone, string> = {
  neutral: 'text-muted',
  accent: 'text-accent',
  good: 'text-good',
  warn: 'text-warn',
  bad: 'text-bad',
};

/** A tinted background with its border colour. */
export const TONE_SURFACE: Record<Tone, string> = {
  neutral: 'border-line bg-subtle',
  accent: 'border-accent/25 bg-accent-soft',
  good: 'border-good/25 bg-good-soft',
  warn: 'border-warn/25 bg-warn-soft',
  bad: 'border-bad/25 bg-bad-soft',
};
