import clsx from 'clsx';
import type { ReactNode } from 'react';

const BARS = { low: 1, medium: 2, high: 3 };

export function Risk({ risk }: { risk: keyof typeof BARS }): ReactNode {
  return (
    <span className="inline-flex items-baseline gap-1.5 whitespace-nowrap text-faint text-xs">
      <span aria-hidden className="inline-flex items-baseline gap-px">
        {['h-1', 'h-1.75', 'h-2.5'].map((height, at) => (
          <span key={height} className={clsx('w-0.75 rounded-xs', height, at < BARS[risk] ? 'bg-muted' : 'bg-line')} />
        ))}
      </span>
      {risk} risk
    </span>
  );
}
