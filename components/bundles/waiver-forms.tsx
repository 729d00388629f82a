'use client';

import { type ReactNode, useActionState } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import { hrefs } from '@/components/ui/hrefs';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { BeforeAfter } from './edit';
import { waiveBlocker, withdraw } from './waiver-actions';
import { WAIVER_WORDS } from './waiver-words';

interface WaiveFormProps {
  task: string;
  blocker: string;
  /** From the address, so that a live refresh cannot swap in code that the lead has not read about. */
  inputs: string;
  /** Undefined when it blocks no longer. */
  found: Pick<Blocker, 'why' | 'edit'> | undefined;
}

/** It outlives its blocker, so that a refusal and the typed reason always have a place. */
export function WaiveForm({ task, blocker, inputs, found }: WaiveFormProps): ReactNode {
  const [refusal, action, pending] = useActionState(waiveBlocker, null);
  const isEdit = blocker.startsWith('weakened:');
  return (
    <form
      id="waive"
      action={action}
      aria-label={isEdit ? 'Accept an edit' : 'Waive a blocker'}
      className="flex flex-col gap-3 rounded-lg border border-accent/40 bg-surface p-4 shadow-sm print:hidden"
    >
      <div className="wrap-anywhere">
        <h2 className="font-semibold text-base tracking-tight">{isEdit ? 'Accept this edit' : 'Waive this blocker'}</h2>
        <p className={found ? undefined : 'text-warn'}>{found?.why ?? `${blocker} does not block ${task} any more.`}</p>
      </div>
      <BeforeAfter edit={found?.edit} />
      {refusal && <ErrorState error={refusal.error} />}
      <HiddenFields values={{ task, blocker, inputs: refusal?.inputs ?? inputs }} />
      <Field
        label={isEdit ? 'Why may the check change?' : 'Why may it merge anyway?'}
        hint={`Everyone who reads this bundle sees your name and reason first. ${WAIVER_WORDS[isEdit ? 'accepted' : 'waived']}`}
      >
        <Textarea name="reason" required defaultValue={refusal?.reason} />
      </Field>
      <div className="flex gap-2">
        <Button type="submit" variant="primary" disabled={pending}>
          {isEdit ? 'Accept' : 'Waive'}
        </Button>
        <ButtonLink href={hrefs.bundle(task)} variant="ghost">
          Cancel
        </ButtonLink>
      </div>
    </form>
  );
}

export function WithdrawForm({ task, blocker }: { task: string; blocker: string }): ReactNode {
  const [error, action, pending] = useActionState(withdraw, null);
  return (
    <form action={action} className="flex flex-col items-start gap-2 print:hidden">
      <HiddenFields values={{ task, blocker }} />
      <Button type="submit" size="small" disabled={pending} aria-label={`Withdraw the waiver of ${blocker}`}>
        Withdraw
      </Button>
      {error && <ErrorState error={error} />}
    </form>
  );
}
