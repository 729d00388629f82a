'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { moveClone } from './actions';

export function CloneButton({ move, children }: { move: 'fetch' | 'set-aside'; children: ReactNode }): ReactNode {
  const [error, action, pending] = useActionState(moveClone, null);
  return (
    <form action={action} className="flex flex-col items-start gap-2">
      <Button type="submit" name="move" value={move} disabled={pending}>
        {children}
      </Button>
      {error && <ErrorState error={error} />}
    </form>
  );
}
