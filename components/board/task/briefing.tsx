import type { ReactNode } from 'react';
import { Story, TicketLink } from '@/components/bundles/story';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Card, Fact, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Time } from '@/components/ui/time';
import type { Task } from '@/lib/engine/board/task';
import type { Outlook } from '@/lib/operations/board/outlook';
import { hrefs } from '@/lib/text/hrefs';

/** Whoever wrote the ticket wrote this, so it is never read as markup. */
export function Briefing({ task: { as_a, so_that, notes } }: { task: Task }): ReactNode {
  if (!as_a && !so_that && !notes) return null;
  return (
    <Section id="briefing" title="Briefing">
      <Card className="wrap-anywhere flex flex-col gap-2">
        <Story as_a={as_a} so_that={so_that} />
        {notes && <p className="max-h-[32rem] overflow-y-auto whitespace-pre-wrap print:max-h-none">{notes}</p>}
      </Card>
    </Section>
  );
}

export function TaskFacts({ outlook: { task, board, depends_on, awaited_by } }: { outlook: Outlook }): ReactNode {
  const { at, url, labels, decides, cached_at } = task;
  const link = (id: string): ReactNode => <TextLink href={hrefs.task(id)}>{id}</TextLink>;
  return (
    <dl className="flex flex-col gap-3 rounded-lg border bg-surface p-4">
      <Fact label="Board">
        <p>{board}</p>
        {at && <SourceRef source={at} />}
        {cached_at && (
          <p className="text-warn">
            Cached, as read <Time at={cached_at} />
          </p>
        )}
      </Fact>
      {url && (
        <Fact label="Ticket">
          <TicketLink url={url} />
        </Fact>
      )}
      {depends_on.length > 0 && (
        <Fact label="Depends on">
          {depends_on.map(({ id, done }) => (
            <p key={id}>
              {link(id)}{' '}
              <span className="text-muted">
                is {done ? 'done' : done === null ? 'on no board that could be read' : 'not done yet'}
              </span>
            </p>
          ))}
        </Fact>
      )}
      {awaited_by.length > 0 && (
        <Fact label="Awaited by">
          <span className="flex flex-wrap gap-x-3">
            {awaited_by.map((id) => (
              <span key={id}>{link(id)}</span>
            ))}
          </span>
        </Fact>
      )}
      {decides.length > 0 && <Fact label="Is to decide">{decides.join(', ')}</Fact>}
      {labels.length > 0 && (
        <Fact label="Labels">
          <span className="flex flex-wrap gap-1">
            {labels.map((label) => (
              <Badge key={label}>{label}</Badge>
            ))}
          </span>
        </Fact>
      )}
    </dl>
  );
}
