import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { Row, Rows } from '@/components/ui/section';
import type { BoardQuestion } from '@/lib/engine/board/decisions';
import { hrefs } from '@/lib/text/hrefs';

export function DecisionList({ questions }: { questions: BoardQuestion[] }): ReactNode {
  return (
    <Rows empty="It waits for no decision.">
      {questions.map(({ id, question, stage }) => (
        <Row key={id} className="justify-between">
          <TextLink quiet href={hrefs.toggle(id)} className="wrap-anywhere">
            {question}
          </TextLink>
          <span className="text-faint text-xs">{[id, stage].filter(Boolean).join(' · ')}</span>
        </Row>
      ))}
    </Rows>
  );
}
