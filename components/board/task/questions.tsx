import type { ReactNode } from 'react';
import { headOf, StateMark, WeightBadge } from '@/components/consultations/marks';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { Row, Rows, Section } from '@/components/ui/section';
import type { Shown } from '@/lib/engine/consultations/consultation';
import { describeTurn, earlierTurns } from '@/lib/engine/consultations/turns';
import { hrefs } from '@/lib/text/hrefs';

/** What was asked about a task, open questions first. Nothing while nobody has asked. */
export function TaskQuestions({ id, asked }: { id: string; asked: readonly Shown[] }): ReactNode {
  const entries = asked.toSorted((a, b) => Number(b.status === 'open') - Number(a.status === 'open'));
  if (entries.length === 0) return null;
  return (
    <Section
      id="questions"
      title="Questions"
      count={entries.length}
      actions={<TextLink href={hrefs.stages(id)}>Stage summary</TextLink>}
    >
      <Rows>
        {entries.map((entry) => (
          <Row key={entry.id} className="justify-between">
            <TextLink quiet href={hrefs.question(entry.id)} className="wrap-anywhere">
              {headOf(entry.question)}
            </TextLink>
            <span className="flex items-center gap-2.5 text-xs">
              <WeightBadge entry={entry} /> <StateMark entry={entry} />
            </span>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

/** The deferred question that a task stands for. It has no code, so this takes the place of criteria and gates. */
export function DeferredQuestion({ question }: { question: Shown }): ReactNode {
  const isOpen = question.status === 'open';
  const last = earlierTurns(question).at(-1);
  return (
    <Section id="question" title="Question" description={isOpen ? 'Its answer closes this task.' : undefined}>
      <div className="wrap-anywhere flex flex-col items-start gap-2.5 rounded-lg border bg-surface p-4">
        <StateMark entry={question} />
        <p className="font-medium">{headOf(question.question)}</p>
        {last && <p className="whitespace-pre-line text-muted">{describeTurn(last)}</p>}
        <ButtonLink href={hrefs.question(question.id)} variant={isOpen ? 'primary' : 'secondary'}>
          {isOpen ? 'Answer the question' : 'Open the question'}
        </ButtonLink>
      </div>
    </Section>
  );
}
