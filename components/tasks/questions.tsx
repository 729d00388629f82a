import type { ReactNode } from 'react';
import { headOf, StateMark, WeightBadge } from '@/components/questions/marks';
import { hrefs } from '@/components/ui/hrefs';
import { TextLink } from '@/components/ui/link';
import { Row, Rows, Section } from '@/components/ui/section';
import type { Shown } from '@/lib/engine/consultations/consultation';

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
