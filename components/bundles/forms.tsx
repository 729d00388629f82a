'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { CancelLink } from '@/components/ui/button';
import { Field, HiddenFields, Input, Textarea } from '@/components/ui/fields';
import { ActionForm, Form, Submit } from '@/components/ui/form';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import { useForm } from '@/components/ui/use-form';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { hrefs } from '@/lib/text/hrefs';
import { lookUpPulls, waiveBlocker } from './actions';
import { BeforeAfter, WAIVER_WORDS } from './waiver-parts';

interface WaiveFormProps {
  task: string;
  blocker: string;
  /** From the address, so that a live refresh cannot swap in code that the lead has not read about. */
  inputs: string;
  /** Undefined when it blocks no longer. */
  found: Pick<Blocker, 'why' | 'edit'> | undefined;
  /** It is a failure, and nobody has run that check on the base. */
  isBaseUnknown: boolean;
}

/** It outlives its blocker, so that a refusal and the typed reason always have a place. */
export function WaiveForm({ task, blocker, inputs, found, isBaseUnknown }: WaiveFormProps): ReactNode {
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
      {isBaseUnknown && (
        <p className="text-muted">
          To learn whether the base fails too, run <Code>deck gate run --task {quote(task)} --base</Code>.
        </p>
      )}
      <HiddenFields values={{ task, blocker, inputs: sending.reply?.value ?? inputs }} />
      <Field
        label={isEdit ? 'Why may the check change?' : 'Why may it merge anyway?'}
        hint={`Everyone who reads this bundle sees your name and reason first. ${WAIVER_WORDS[isEdit ? 'accepted' : 'waived']}`}
      >
        <Textarea name="reason" required />
      </Field>
      <div className="flex gap-2">
        <Submit variant="primary">{isEdit ? 'Accept' : 'Waive'}</Submit>
        <CancelLink href={hrefs.bundle(task)} />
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

/** `changes` are those that the page shows, so nothing newer is acknowledged unseen. */
export function AcknowledgeForm({ task, changes }: { task: string; changes: string[] }): ReactNode {
  return (
    <ActionForm
      label="Acknowledge the changes to the checks"
      action="bundles.acknowledge"
      className="flex flex-wrap items-center gap-x-3 gap-y-1.5 print:hidden"
    >
      <HiddenFields values={{ task, changes }} />
      <Submit variant="primary" size="small">
        Acknowledge{changes.length > 1 && ` these ${changes.length}`}
      </Submit>
      <p className="text-faint text-xs">In your name, until these lines change again.</p>
    </ActionForm>
  );
}

export function WithdrawAcknowledgementForm({ task, change }: { task: string; change: string }): ReactNode {
  return (
    <ActionForm label={`Acknowledgement ${change}`} action="bundles.withdraw_acknowledgement" className="print:hidden">
      <HiddenFields values={{ task, change }} />
      <Submit variant="ghost" size="small" className="-my-1" aria-label="Withdraw the acknowledgement">
        Withdraw
      </Submit>
    </ActionForm>
  );
}

interface NoChangeProps {
  id: string;
  repo: string;
  mark: Bundle['change']['no_change'][number] | undefined;
  mayMark: boolean;
}

/** A person's word that a reached repository needs no change, or the form that records it. */
export function NoChange({ id, repo, mark, mayMark }: NoChangeProps): ReactNode {
  const body = mark ? (
    <div className="flex items-start justify-between gap-3">
      <div className="min-w-0">
        <p className="whitespace-pre-line">
          <span className="font-medium">No change needed:</span> {mark.reason}
        </p>
        <p className="text-faint text-xs">
          Said by {mark.actor} <Time at={mark.at} />. Its gates are still required.
        </p>
      </div>
      {mayMark && (
        <Submit variant="ghost" size="small" className="print:hidden">
          Withdraw
        </Submit>
      )}
    </div>
  ) : (
    <details className="print:hidden">
      <summary className="w-fit list-none rounded-xs text-accent text-xs hover:underline [&::-webkit-details-marker]:hidden">
        No change needed…
      </summary>
      <div className="mt-1.5 flex gap-2">
        <Input
          name="reason"
          required
          aria-label={`Why ${repo} needs no change`}
          placeholder="Why not?"
          className="flex-1"
        />
        <Submit>Record</Submit>
      </div>
    </details>
  );
  const [label, className] = [`No change in ${repo}`, 'flex flex-col gap-1.5'];
  if (!mayMark)
    return (
      <section aria-label={label} className={className}>
        {body}
      </section>
    );
  return (
    <ActionForm action="board.no_change" label={label} className={className}>
      <HiddenFields values={{ id, repo }} />
      {body}
    </ActionForm>
  );
}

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
