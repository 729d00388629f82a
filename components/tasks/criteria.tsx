'use client';

import clsx from 'clsx';
import { Check } from 'lucide-react';
import { type ReactNode, useActionState } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Criterion } from '@/lib/engine/board/criteria';
import { tick } from './criteria-actions';

interface Props {
  id: string;
  criteria: Criterion[];
  mayAccept: boolean;
}

export function Criteria({ id, criteria, mayAccept }: Props): ReactNode {
  const [error, action, pending] = useActionState(tick, null);
  const Frame = mayAccept ? 'form' : 'div';
  const accepted = criteria.filter((each) => each.accepted).length;
  const hint = mayAccept && accepted < criteria.length ? ' Tick those that you have seen met.' : '';
  return (
    <Section
      id="criteria"
      title="Acceptance criteria"
      description={`${accepted} of ${criteria.length} accepted.${hint}`}
    >
      <Frame action={mayAccept ? action : undefined} className="flex flex-col gap-2.5">
        {mayAccept && <HiddenFields values={{ id }} />}
        {error && <ErrorState error={error} />}
        <Rows ordered>
          {criteria.map((criterion) => {
            const { text, accepted, by, at } = criterion;
            return (
              <li key={text} className="flex items-start gap-2.5 px-3.5 py-2.5">
                {mayAccept && (by || !accepted) ? (
                  <button
                    type="submit"
                    name={accepted ? 'withdraw' : 'accept'}
                    value={text}
                    disabled={pending}
                    aria-label={`${accepted ? 'Withdraw' : 'Accept'}: ${text}`}
                    title={accepted ? 'Withdraw' : 'Accept'}
                    className="group -m-2 rounded-md p-2 -outline-offset-4"
                  >
                    <Box accepted={accepted} />
                  </button>
                ) : (
                  <Box accepted={accepted} />
                )}
                <div className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-baseline justify-between gap-x-4">
                  <p className="whitespace-pre-line">{text}</p>
                  <p className="text-faint text-xs">
                    {by ? `Accepted by ${by}` : accepted ? "Accepted in the board's file" : 'Not accepted'}{' '}
                    {at && <Time at={at} />}
                  </p>
                </div>
              </li>
            );
          })}
        </Rows>
      </Frame>
    </Section>
  );
}

function Box({ accepted }: { accepted: boolean }): ReactNode {
  const look = accepted
    ? 'border-accent bg-accent text-on-accent'
    : 'border-faint text-transparent group-hover:text-faint';
  return (
    <span aria-hidden className={clsx('mt-px grid size-4.5 shrink-0 place-items-center rounded border', look)}>
      <Check size={13} strokeWidth={3} />
    </span>
  );
}
