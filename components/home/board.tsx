import { cache, type ReactNode } from 'react';
import { Moves } from '@/components/board/moves';
import { Holder, MOVES, MoveButton, Reach, Waits } from '@/components/board/parts';
import { SourceProblems } from '@/components/board/sources';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Row, Rows, Section } from '@/components/ui/section';
import type { Card } from '@/lib/operations/board/cards';
import { claimTask } from '@/lib/operations/board/claim';
import { glanceAtBoard } from '@/lib/operations/board/glance';
import { load, may } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

/** Asks the trackers, which is how the overview learns of tickets that were closed there. */
export const boardGlance = cache(() => load(glanceAtBoard, { freshness: 'recent' }));

export async function OnTheBoard(): Promise<ReactNode> {
  const loaded = await boardGlance();
  // What stops this is a fault of the whole workspace, which the first section shows.
  if (!loaded.ok || loaded.value.sources.length === 0) return null;
  const { held, held_total, next, sources, partial } = loaded.value;
  const isEmpty = sources.every(({ count }) => count === 0);
  const mayWork = await may(claimTask);
  return (
    <Section
      title="On the board"
      description="Who holds what, and the first free task that collides with none of it."
      actions={<TextLink href={hrefs.board()}>The whole board</TextLink>}
    >
      <SourceProblems sources={sources} />
      <Moves id={MOVES}>
        <Rows>
          {held.map((card) => (
            <TaskRow key={card.id} card={card} lead={<Holder card={card} />} />
          ))}
          {held_total > held.length && (
            <Row>
              <TextLink href={hrefs.board({ view: 'table', status: 'held' })}>All {held_total} that are held</TextLink>
            </Row>
          )}
          {next ? (
            <TaskRow
              card={next}
              lead={<Badge tone="accent">Free next</Badge>}
              action={mayWork && <MoveButton card={next} />}
            />
          ) : (
            <Row className="text-muted">
              {isEmpty
                ? 'The board has no task yet.'
                : `No task is free${partial ? ' among those that could be read' : ''}.`}
              {isEmpty && mayWork && sources.some(({ writable }) => writable) && (
                <TextLink href={hrefs.newTask()}>Add one</TextLink>
              )}
            </Row>
          )}
        </Rows>
      </Moves>
    </Section>
  );
}

function TaskRow({ card, lead, action }: { card: Card; lead: ReactNode; action?: ReactNode }): ReactNode {
  return (
    <li className="grid grid-cols-[1fr_auto] items-start gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[10rem_1fr_auto]">
      <div className="flex min-w-0 max-sm:col-span-2">{lead}</div>
      <div className="flex min-w-0 flex-col gap-1">
        <p className="wrap-anywhere">
          <TextLink quiet href={hrefs.task(card.id)} className="mr-2">
            <span className="mr-1 font-semibold">{card.id}</span> <span className="font-normal">{card.title}</span>
          </TextLink>{' '}
          <Reach card={card} />
        </p>
        <Waits card={card} />
      </div>
      <div className="-my-1 flex">{action}</div>
    </li>
  );
}
