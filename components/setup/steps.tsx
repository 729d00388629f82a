import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { hrefs } from '@/lib/text/hrefs';

export const STEPS = { found: 'Repositories', edges: 'Edges', gate: 'Gates', run: 'Run' };
export type Step = keyof typeof STEPS;

/** For a field that holds a command or a path. */
export const VERBATIM_FIELD = { autoCapitalize: 'none', spellCheck: false, className: 'font-mono' };

/** The foot of a step: the way back, and in `children` the way on. */
export function StepFooter({ back, children }: { back: Step; children?: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-center justify-between gap-2 border-t pt-4">
      <ButtonLink href={hrefs.setup({ step: back })} variant="ghost" className="-ml-3">
        <ArrowLeft size={14} aria-hidden /> Back to the {STEPS[back].toLowerCase()}
      </ButtonLink>
      {children}
    </div>
  );
}
