'use client';

import type { ReactNode } from 'react';
import { HiddenFields, Input } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Time } from '@/components/ui/time';
import type { Bundle } from '@/lib/engine/bundles/schema';

interface Props {
  id: string;
  repo: string;
  mark: Bundle['change']['no_change'][number] | undefined;
  mayMark: boolean;
}

/** A person's word that a reached repository needs no change, or the form that records it. */
export function NoChange({ id, repo, mark, mayMark }: Props): ReactNode {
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
