import type { ReactNode } from 'react';
import { Story } from '@/components/bundles/task';
import { excerpt, StateMark, WeightBadge } from '@/components/consultations/parts';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { Card, ListSection, Row, Section } from '@/components/ui/section';
import type { Task } from '@/lib/engine/board/task';
import type { ConsultationView } from '@/lib/engine/consultations/consultation';
import { describeReply, repliesOf } from '@/lib/engine/consultations/consultation';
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

/** What was asked about a task, open questions first. Nothing while nobody has asked. */
export function TaskQuestions({ id, asked }: { id: string; asked: readonly ConsultationView[] }): ReactNode {
  const entries = asked.toSorted((a, b) => Number(b.status === 'open') - Number(a.status === 'open'));
  return (
    <ListSection id="questions" title="Questions" actions={<TextLink href={hrefs.stages(id)}>Stage summary</TextLink>}>
      {entries.map((entry) => (
        <Row key={entry.id} className="justify-between">
          <TextLink quiet href={hrefs.question(entry.id)} className="wrap-anywhere">
            {excerpt(entry.question)}
          </TextLink>
          <span className="flex items-center gap-2.5 text-xs">
            <WeightBadge entry={entry} /> <StateMark entry={entry} />
          </span>
        </Row>
      ))}
    </ListSection>
  );
}

/** The deferred question that a task stands for. It has no code, so this takes the place of criteria and gates. */
export function DeferredQuestion({ question }: { question: ConsultationView }): ReactNode {
  const isOpen = question.status === 'open';
  const last = repliesOf(question).at(-1);
  return (
    <Section id="question" title="Question" description={isOpen ? 'Its answer closes this task.' : undefined}>
      <div className="wrap-anywhere flex flex-col items-start gap-2.5 rounded-lg border bg-surface p-4">
        <StateMark entry={question} />
        <p className="font-medium">{excerpt(question.question)}</p>
        {last && <p className="whitespace-pre-line text-muted">{describeReply(last)}</p>}
        <ButtonLink href={hrefs.question(question.id)} variant={isOpen ? 'primary' : 'secondary'}>
          {isOpen ? 'Answer the question' : 'Open the question'}
        </ButtonLink>
      </div>
    </Section>
  );
}
