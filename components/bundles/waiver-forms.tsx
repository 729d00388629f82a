'use client';

import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import { ActionForm, Form, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { hrefs } from '@/lib/text/hrefs';
import { BeforeAfter } from './edit';
import { waiveBlocker } from './waiver-actions';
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
  const sending = useForm(waiveBlocker);

  const isEdit = blocker.startsWith('weakened:');
  return (
    <Form
      id="waive"
      sending={sending}
      label={isEdit ? 'Accept an edit' : 'Waive a blocker'}
      className="flex flex-col gap-3 rounded-lg border border-accent/40 bg-surface p-4 shadow-sm print:hidden"
    >
      <div className="wrap-anywhere">
        <h2 className="font-semibold text-base tracking-tight">{isEdit ? 'Accept this edit' : 'Waive this blocker'}</h2>
        <p className={found ? undefined : 'text-warn'}>{found?.why ?? `${blocker} does not block ${task} any more.`}</p>
      </div>
      <BeforeAfter edit={found?.edit} />
      <HiddenFields values={{ task, blocker, inputs: sending.reply?.value ?? inputs }} />
      <Field
        label={isEdit ? 'Why may the check change?' : 'Why may it merge anyway?'}
        hint={`Everyone who reads this bundle sees your name and reason first. ${WAIVER_WORDS[isEdit ? 'accepted' : 'waived']}`}
      >
        <Textarea name="reason" required />
      </Field>
      <div className="flex gap-2">
        <Submit variant="primary">{isEdit ? 'Accept' : 'Waive'}</Submit>
        <ButtonLink href={hrefs.bundle(task)} variant="ghost">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}

export function WithdrawForm({ task, blocker }: { task: string; blocker: string }): ReactNode {
  return (
    <ActionForm
      label={`Waiver of ${blocker}`}
      action="bundles.withdraw_waiver"
      className="flex flex-col items-start gap-2 print:hidden"
    >
      <HiddenFields values={{ task, blocker }} />
      <Submit size="small" aria-label={`Withdraw the waiver of ${blocker}`}>
        Withdraw
      </Submit>
    </ActionForm>
  );
}
