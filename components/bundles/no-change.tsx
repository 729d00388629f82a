'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, Input } from '@/components/ui/fields';
import { Time } from '@/components/ui/time';
import type { Bundle } from '@/lib/engine/bundle/schema';
import { markNoChange } from './no-change-actions';

interface Props {
  id: string;
  repo: string;
  mark: Bundle['change']['no_change'][number] | undefined;
  mayMark: boolean;
}

/** A person's word that a reached repository needs no change, or the form that records it. */
export function NoChange({ id, repo, mark, mayMark }: Props): ReactNode {
  const [refusal, action, pending] = useActionState(markNoChange, null);
  const Frame = mayMark ? 'form' : 'section';
  return (
    <Frame action={mayMark ? action : undefined} aria-label={`No change in ${repo}`} className="flex flex-col gap-1.5">
      {mayMark && <HiddenFields values={{ id, repo }} />}
      {mark ? (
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
            <Button type="submit" variant="ghost" size="small" disabled={pending} className="print:hidden">
              Withdraw
            </Button>
          )}
        </div>
      ) : (
        <details open={refusal !== null} className="print:hidden">
          <summary className="w-fit list-none rounded-xs text-accent text-xs hover:underline [&::-webkit-details-marker]:hidden">
            No change needed…
          </summary>
          <div className="mt-1.5 flex gap-2">
            <Input
              name="reason"
              required
              aria-label={`Why ${repo} needs no change`}
              placeholder="Why not?"
              defaultValue={refusal?.reason}
              className="flex-1"
            />
            <Button type="submit" disabled={pending}>
              Record
            </Button>
          </div>
        </details>
      )}
      {refusal && <ErrorState error={refusal.error} />}
    </Frame>
  );
}
