import { CircleQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { AnswerForm } from '@/components/toggles/answer-form';
import { layersOf } from '@/components/toggles/choice-list';
import { defaultAddress, openForm } from '@/components/toggles/form-state';
import { SavedNotice } from '@/components/toggles/notices';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Code } from '@/components/ui/text';
import type { BoardView } from '@/lib/operations/board/view';
import { listChoices } from '@/lib/operations/toggles/choices';
import { load } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { DecisionList } from './decision-list';

interface Props {
  board: BoardView;
  scope: string | undefined;
  /** The changes that the last answers made. */
  saved: string[];
}

/** All that the board waits to have decided, in one form. */
export async function Decisions({ board, scope, saved }: Props): Promise<ReactNode> {
  const loaded = await load(listChoices, { repo: null }, scope);
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const list = loaded.value;
  const empty = (
    <EmptyState
      icon={CircleQuestionMark}
      title={`No task ${board.partial ? 'that could be read ' : ''}waits for a decision`}
    >
      A toggle whose value is <Code>ask</Code> appears here while it bears on an unfinished task.
    </EmptyState>
  );
  if (list.may_write === 'nothing')
    return board.pending_decisions.length > 0 ? <DecisionList questions={board.pending_decisions} /> : empty;
  const view = { scope: board.scope ?? scope };
  const questions = board.pending_decisions.map(({ blocks, ...question }) => ({
    ...question,
    note: `Awaited by ${listOf(blocks, 3)}`,
  }));
  const form = openForm(view, defaultAddress(view, list.scope, list.may_write), list.choices);
  return (
    <>
      <SavedNotice numbers={saved} list={list} />
      <AnswerForm
        key={String([scope, saved])}
        initial={{ ...form, page: 'board' }}
        questions={questions}
        layers={layersOf(list)}
        empty={empty}
      />
    </>
  );
}
