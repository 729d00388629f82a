import clsx from 'clsx';
import type { CSSProperties, ReactNode } from 'react';
import type { Span } from '@/lib/engine/runs/logs/text';

const DECORATIONS: Record<string, string> = {
  bold: 'font-semibold',
  dim: 'text-faint',
  italic: 'italic',
  underline: 'underline',
  strikethrough: 'line-through',
};

/** A program picks colours for a terminal that it cannot see. Their hue stays, at a lightness that reads in each theme. */
function legible(rgb: string): string {
  const at = (lightness: string): string => `oklch(from rgb(${rgb}) ${lightness} min(c, 0.15) h)`;
  return `light-dark(${at('min(l, 0.47)')}, ${at('max(l, 0.77)')})`;
}

function styleOf({ colour, background }: Span): CSSProperties | undefined {
  if (background) return { color: legible(background), backgroundColor: `rgba(${background}, 0.14)` };
  return colour ? { color: legible(colour) } : undefined;
}

export function Spans({ spans }: { spans: Span[] }): ReactNode {
  return spans.map((span, index) => (
    <span
      key={index}
      style={styleOf(span)}
      className={clsx(span.decorations?.map((name) => DECORATIONS[name])) || undefined}
    >
      {span.text}
    </span>
  ));
}
