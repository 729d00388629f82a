'use client';

import type { ReactNode } from 'react';
import { ActionForm, Submit } from '@/components/ui/form';
import { moveClone } from './actions';

export function CloneButton({ move, children }: { move: 'fetch' | 'set-aside'; children: ReactNode }): ReactNode {
  return (
    <ActionForm
      label={move === 'fetch' ? 'Fetch the collection' : 'Set the edits aside'}
      action={moveClone}
      className="flex flex-col items-start gap-2"
    >
      <Submit name="move" value={move}>
        {children}
      </Submit>
    </ActionForm>
  );
}
