import clsx from 'clsx';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { HiddenFields } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { InsideLink } from '@/components/ui/link';
import { Fact, Facts, Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Criterion, Task } from '@/lib/engine/board/task';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { rankOf } from '@/lib/operations/roles';
import { pageContext } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { tickCriterion } from './actions';

/** What the board asks for. A task on no board has no such section. */
export async function BundleTask({
  task,
  mayAccept,
}: {
  task: Bundle['task'];
  mayAccept: boolean;
}): Promise<ReactNode> {
  const member = mayAccept ? await memberName() : null;
  if (!task.on_board) return null;
  const { id, status, assignee, url, as_a, so_that, criteria, from_cache } = task;
  return (
    <>
      <Section id="task" title="The task" actions={<InsideLink href={hrefs.task(id)}>Open the task</InsideLink>}>
        <Facts>
          <Fact label="Status">
            {status} {from_cache && <Badge tone="warn">cached</Badge>}
          </Fact>
          <Fact label="Assignee">{assignee ?? 'Nobody'}</Fact>
          {(as_a || so_that) && (
            <Fact label="Purpose">
              <Story as_a={as_a} so_that={so_that} />
            </Fact>
          )}
          {url && (
            <Fact label="Ticket">
              <TicketLink url={url} />
            </Fact>
          )}
        </Facts>
      </Section>
      {criteria.length > 0 && <Criteria id={id} criteria={criteria} mayAccept={mayAccept} member={member} />}
    </>
  );
}

interface CriteriaProps {
  id: string;
  criteria: Criterion[];
  mayAccept: boolean;
  /** A member's name, who withdraws only their own. Null for a lead. */
  member: string | null;
}

export function Criteria({ id, criteria, mayAccept, member }: CriteriaProps): ReactNode {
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
                <TickBox accepted={accepted} />
              </Submit>
            ) : (
              <TickBox accepted={accepted} />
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
        <ActionForm action={tickCriterion} label="Accept" className="flex flex-col gap-2.5">
          <HiddenFields values={{ id }} />
          {rows}
        </ActionForm>
      ) : (
        rows
      )}
    </Section>
  );
}

function TickBox({ accepted }: { accepted: boolean }): ReactNode {
  const classes = accepted
    ? 'border-accent bg-accent text-on-accent'
    : 'border-faint text-transparent group-hover:text-faint';
  return (
    <span aria-hidden className={clsx('mt-px grid size-4.5 shrink-0 place-items-center rounded border', classes)}>
      <Check size={13} strokeWidth={3} />
    </span>
  );
}

export function Story({ as_a, so_that }: Pick<Task, 'as_a' | 'so_that'>): ReactNode {
  if (!as_a && !so_that) return null;
  return (
    <p>
      {as_a && (
        <>
          <span className="text-faint">As a</span> {as_a}
        </>
      )}
      {so_that && (
        <>
          <span className="text-faint">{as_a ? ', so that' : 'So that'}</span> {so_that}
        </>
      )}
    </p>
  );
}

export function TicketLink({ url }: { url: string }): ReactNode {
  if (!/^https?:\/\//i.test(url)) return url;
  return (
    <a href={url} rel="noreferrer" className="text-accent underline decoration-accent/35 underline-offset-3">
      {url.replace(/^https?:\/\//i, '')}
    </a>
  );
}

/** Whose word alone the reader may take back. Null for a lead, who may take back anybody's. */
export async function memberName(): Promise<string | null> {
  const { actor } = await pageContext();
  return rankOf(actor) === 'lead' ? null : actor.name;
}
