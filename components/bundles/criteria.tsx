import clsx from 'clsx';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { HiddenFields } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Criterion } from '@/lib/engine/board/task';
import { tick } from './criteria-actions';

interface Props {
  id: string;
  criteria: Criterion[];
  mayAccept: boolean;
  /** A member's name, who withdraws only their own. Null for a lead. */
  member: string | null;
}

export function Criteria({ id, criteria, mayAccept, member }: Props): ReactNode {
  const accepted = criteria.filter((each) => each.accepted).length;
  const hint = mayAccept && accepted < criteria.length ? ' Tick those that you have seen met.' : '';
  const rows = (
    <Rows ordered>
      {criteria.map((criterion) => {
        const { text, accepted, by, at } = criterion;
        return (
          <li key={text} className="flex items-start gap-2.5 px-3.5 py-2.5">
            {mayAccept && (!accepted || (by && by === (member ?? by))) ? (
              <Submit
                bare
                name={accepted ? 'withdraw' : 'accept'}
                value={text}
                aria-label={`${accepted ? 'Withdraw' : 'Accept'}: ${text}`}
                title={accepted ? 'Withdraw' : 'Accept'}
                className="group -m-2 rounded-md p-2 -outline-offset-4"
              >
                <Box accepted={accepted} />
              </Submit>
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
  );
  return (
    <Section
      id="criteria"
      title="Acceptance criteria"
      description={`${accepted} of ${criteria.length} accepted.${hint}`}
    >
      {mayAccept ? (
        <ActionForm action={tick} label="Accept" className="flex flex-col gap-2.5">
          <HiddenFields values={{ id }} />
          {rows}
        </ActionForm>
      ) : (
        rows
      )}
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
