import type { ReactNode } from 'react';

/** A line's colour and shape, so that colour alone never tells two apart. */
export function LineKey({ colour, shape }: { colour: string; shape: string }): ReactNode {
  return (
    <svg aria-hidden="true" width={14} height={14} viewBox="-7 -7 14 14" className="shrink-0">
      <path d={shape} fill={colour} />
    </svg>
  );
}
