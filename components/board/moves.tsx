'use client';

import { X } from 'lucide-react';
import { type ReactNode, useActionState, useState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Notice } from '@/components/ui/notice';
import { type Moved, move } from './move-actions';

/** The one form behind every card's button. A card may move or lose its button, and the answer still has a place. */
export function Moves({ id }: { id: string }): ReactNode {
  const [moved, action, pending] = useActionState(move, null);
  const [dismissed, dismiss] = useState<Moved | null>(null);
  const close = (
    <Button
      variant="ghost"
      size="small"
      aria-label="Dismiss"
      className="needs-script -my-1"
      onClick={() => dismiss(moved)}
    >
      <X size={14} aria-hidden />
    </Button>
  );
  return (
    <form id={id} action={action} className="contents">
      <div
        role="status"
        className="fixed right-4 bottom-4 z-30 w-md max-w-[calc(100vw-2rem)] rounded-lg shadow-lg print:hidden"
      >
        {pending ? (
          <Notice title="Asking the board…" />
        ) : (
          moved !== dismissed && moved && <MoveOutcome moved={moved} action={close} />
        )}
      </div>
    </form>
  );
}

export function MoveOutcome({ moved, action }: { moved: Moved; action?: ReactNode }): ReactNode {
  if (!moved.ok) return <ErrorState error={moved.error} action={action} />;
  const { title, warnings } = moved;
  return (
    <Notice tone={warnings.length > 0 ? 'warn' : 'accent'} title={title} action={action}>
      {warnings.length > 0 && warnings.map((text) => <p key={text}>{text}</p>)}
    </Notice>
  );
}
