import type { ReactNode } from 'react';
import { Row, Rows } from '@/components/ui/section';
import type { BoardQuestion } from '@/lib/engine/board/decisions';

export function QuestionList({ questions }: { questions: BoardQuestion[] }): ReactNode {
  return (
    <Rows>
      {questions.map(({ id, question, stage }) => (
        <Row key={id} className="justify-between">
          <span className="wrap-anywhere">{question}</span>
          <span className="text-faint text-xs">{[id, stage].filter(Boolean).join(' · ')}</span>
        </Row>
      ))}
    </Rows>
  );
}
