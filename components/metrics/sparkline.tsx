import { scaleLinear } from 'd3-scale';
import { line } from 'd3-shape';
import type { ReactNode } from 'react';
import { TONE_TEXT, type Tone } from '@/components/ui/tone';

const [WIDTH, HEIGHT, EDGE] = [120, 30, 4];

/** The line breaks at a gap, and a tick on the floor marks it. */
export function Sparkline({ values, tone }: { values: (number | null)[]; tone: Tone }): ReactNode {
  const known = values.filter((value) => value !== null);
  const x = scaleLinear([values.length > 1 ? 0 : -1, values.length - 1], [EDGE, WIDTH - EDGE]);
  const y = scaleLinear(known.length > 0 ? [Math.min(...known), Math.max(...known)] : [0, 1], [HEIGHT - EDGE, EDGE]);
  const path = line<number | null>(
    (_, index) => x(index),
    (value) => y(value ?? 0),
  )
    .defined((value) => value !== null)
    .digits(1)(values);
  const hasDot = (index: number): boolean =>
    index === values.length - 1 || ((values[index - 1] ?? null) === null && values[index + 1] === null);
  return (
    <svg
      role="img"
      aria-label={`Latest values: ${values
        .slice(-8)
        .map((value) => value ?? 'gap')
        .join(', ')}`}
      width={WIDTH}
      height={HEIGHT}
      className={`shrink-0 ${TONE_TEXT[tone]}`}
    >
      <path d={path ?? ''} fill="none" stroke="currentColor" strokeWidth={1.5} strokeLinejoin="round" />
      {values.map((value, index) =>
        value === null ? (
          <rect key={index} x={x(index) - 0.75} y={HEIGHT - 5} width={1.5} height={5} className="fill-faint" />
        ) : (
          hasDot(index) && <circle key={index} cx={x(index)} cy={y(value)} r={2.5} fill="currentColor" />
        ),
      )}
    </svg>
  );
}
