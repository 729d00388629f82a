'use client';

import type { ReactNode } from 'react';
import { ActionForm, Submit } from '@/components/ui/form';

export function CloneButton({ move, children }: { move: 'fetch' | 'set-aside'; children: ReactNode }): ReactNode {
  return (
    <ActionForm
      label={move === 'fetch' ? 'Fetch the collection' : 'Set the edits aside'}
      action={move === 'fetch' ? 'collection.fetch' : 'collection.set_aside'}
      className="flex flex-col items-start gap-2"
    >
      <Submit>{children}</Submit>
    </ActionForm>
  );
}
