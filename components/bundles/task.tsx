import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { InsideOnly, TextLink } from '@/components/ui/link';
import { Fact, Facts, Section } from '@/components/ui/section';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hrefs } from '@/lib/text/hrefs';
import { Criteria } from './criteria';
import { memberName } from './member-name';
import { Story, TicketLink } from './story';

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
      <Section
        id="task"
        title="The task"
        actions={
          <InsideOnly>
            <TextLink href={hrefs.task(id)}>Open the task</TextLink>
          </InsideOnly>
        }
      >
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
