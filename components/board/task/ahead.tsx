import type { ReactNode } from 'react';
import { comparing } from '@/components/board/address';
import { QuestionList } from '@/components/board/questions';
import { SourceProblems } from '@/components/board/sources';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { More } from '@/components/ui/more';
import { Row, Rows, Section } from '@/components/ui/section';
import { StatusIcon, StatusMark } from '@/components/ui/status';
import { askBoard } from '@/lib/operations/board/ask-plan';
import type { Outlook } from '@/lib/operations/board/outlook';
import { listGates } from '@/lib/operations/gates/list';
import { load } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const COLLISIONS_LISTED = 8;

export function Collisions({ outlook: { task, collisions, sources, partial } }: { outlook: Outlook }): ReactNode {
  return (
    <Section id="collisions" title="Collisions" {...(collisions.length > 0 && { count: collisions.length })}>
      <SourceProblems sources={sources} />
      {collisions.length === 0 ? (
        <EmptyLine>
          {partial ? 'None among the tasks that could be read.' : 'It collides with no task that is held.'}
        </EmptyLine>
      ) : (
        <Rows>
          {collisions.slice(0, COLLISIONS_LISTED).map(({ task: other, holder, reason }) => (
            <li key={other} className="flex gap-2.5 px-3.5 py-2.5">
              <span className="pt-0.75">
                <StatusIcon status="caveat" />
              </span>
              <p className="wrap-anywhere min-w-0">
                <TextLink quiet href={hrefs.task(other)}>
                  {other}
                </TextLink>
                , which {holder ?? 'somebody'} holds: {reason}.{' '}
                <TextLink href={comparing({}, task.id, other)}>See why</TextLink>
              </p>
            </li>
          ))}
          {collisions.length > COLLISIONS_LISTED && (
            <Row className="text-muted">and {collisions.length - COLLISIONS_LISTED} more</Row>
          )}
        </Rows>
      )}
    </Section>
  );
}

export async function PendingDecisions({ id }: { id: string }): Promise<ReactNode> {
  const loaded = await load(askBoard, { task: id, freshness: 'recent' });
  const questions = loaded.ok ? loaded.value.questions : [];
  return (
    <Section
      id="decisions"
      title="Pending decisions"
      {...(questions.length > 0 && { count: questions.length })}
      actions={
        questions.length > 0 && (
          <TextLink href={hrefs.board({ view: 'decisions' })}>All that the board waits on</TextLink>
        )
      }
    >
      {!loaded.ok ? (
        <ErrorState error={loaded.error} />
      ) : questions.length === 0 ? (
        <EmptyLine>It waits for no decision.</EmptyLine>
      ) : (
        <QuestionList questions={questions} />
      )}
    </Section>
  );
}

/** What a run would do, for a task that has none yet. */
export async function GatesAhead({ id, repos }: { id: string; repos: string[] }): Promise<ReactNode> {
  const loaded = repos.length > 0 ? await load(listGates, { task: id, repos }) : null;
  if (!loaded?.ok) {
    return (
      <Section id="gates" title="Gates to pass">
        {loaded ? <ErrorState error={loaded.error} /> : <EmptyLine>They follow from its repositories.</EmptyLine>}
      </Section>
    );
  }
  const { level, gates, problems } = loaded.value;
  const rows = (chosen: typeof gates): ReactNode => (
    <Rows ordered>
      {chosen.map(({ id: gate, _pack, title, from_level, repos: where, status, reason }) => (
        <li
          key={`${_pack} ${gate}`}
          className="wrap-anywhere grid gap-x-3 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[5rem_1fr_1fr]"
        >
          <div>
            <Badge title="Rung">{from_level}</Badge>
          </div>
          <p className="font-medium">{title}</p>
          <p className="text-muted">
            {status === 'blocked' && <StatusMark status="blocked">Blocked:</StatusMark>}{' '}
            {status ? reason : where ? listOf(where) : 'Once for the whole change'}
          </p>
        </li>
      ))}
    </Rows>
  );
  const due = gates.filter(({ status }) => status !== 'skipped');
  const left = gates.filter(({ status }) => status === 'skipped');
  return (
    <Section id="gates" title="Gates to pass" count={due.length} description={`Up to the rung ${level}.`}>
      <Problems problems={problems} />
      {due.length > 0 ? (
        rows(due)
      ) : (
        <EmptyLine>No gate would run, so it could not become READY. Add one in a pack.</EmptyLine>
      )}
      {left.length > 0 && <More label={`${plural(left.length, 'gate')} would not run`}>{rows(left)}</More>}
    </Section>
  );
}
