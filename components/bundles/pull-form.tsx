'use client';

import { RefreshCw } from 'lucide-react';
import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { lookUpPulls } from './pull-actions';

export function LookUpForm({ task, label }: { task: string; label: string }): ReactNode {
  const [error, action, pending] = useActionState(lookUpPulls, null);
  return (
    <form action={action} className="flex flex-col items-start gap-2">
      <HiddenFields values={{ task }} />
      <Button type="submit" size="small" disabled={pending}>
        <RefreshCw size={12} aria-hidden className={pending ? 'motion-safe:animate-spin' : undefined} />
        {label}
      </Button>
      {error && <ErrorState error={error} />}
    </form>
  );
}
