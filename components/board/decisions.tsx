import type { ReactNode } from 'react';
import type { BoardView } from '@/lib/operations/board/view';
import { QuestionList } from './questions';

export function Decisions({ board }: { board: BoardView }): ReactNode {
  return <QuestionList questions={board.pending_decisions} />;
}
