import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Blocker } from '@/lib/engine/verdict/schema';

/** What an edit of the policy replaced, and with what. The new text is not green: it checks less, or otherwise. */
export function BeforeAfter({ edit }: { edit: Blocker['edit'] }): ReactNode {
  if (!edit) return null;
  const side = (label: string, text: string, classes: string): ReactNode => (
    <div className={clsx('flex gap-3 px-2.5 py-1.5', classes)}>
      <dt className="w-10 shrink-0 font-medium text-muted">{label}</dt>
      <dd className="wrap-anywhere min-w-0 whitespace-pre-wrap font-mono">{text}</dd>
    </div>
  );
  return (
    <dl className="divide-y overflow-hidden rounded-md border text-xs leading-5">
      {side('Before', edit.before, 'bg-subtle')}
      {side('After', edit.after, 'bg-warn-soft')}
    </dl>
  );
}

/** How far a waiver goes, and how far the acceptance of an edit of the policy does. */
export const WAIVER_WORDS = {
  waived: "The waiver ends for good when the task's own difference or the gate changes.",
  accepted: 'The acceptance covers this edit for all tasks, and no other edit.',
} as const;
