'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import { lookUpPulls } from './pull-actions';

export function LookUpForm({ task, label }: { task: string; label: string }): ReactNode {
  const sending = useForm(lookUpPulls);

  return (
    <Form label="Look up the pull requests" sending={sending} className="flex flex-col items-start gap-2">
      <HiddenFields values={{ task }} />
      <Submit size="small">
        <RefreshCw size={12} aria-hidden className={sending.pending ? 'motion-safe:animate-spin' : undefined} />
        {label}
      </Submit>
    </Form>
  );
}
