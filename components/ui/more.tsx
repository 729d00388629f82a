import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

/** Detail that stays folded until it is asked for. Paper shows it all. */
export function More({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <details className="group/more min-w-0">
      <summary className="flex w-fit list-none items-center gap-1 rounded py-0.5 font-medium text-muted hover:text-ink print:hidden [&::-webkit-details-marker]:hidden">
        <ChevronRight size={13} aria-hidden className="transition-transform group-open/more:rotate-90" />
        {label}
      </summary>
      <div className="mt-2">{children}</div>
    </details>
  );
}
