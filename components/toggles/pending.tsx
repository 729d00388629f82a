import { CircleQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '@/components/ui/empty-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Question } from '@/lib/engine/toggles/pending';
import { hrefs } from '@/lib/text/hrefs';
import { AnswerForm } from './answer-form';
import { defaultAddress, openForm, unshadowed } from './form-state';
import { type ChoiceList, layersOf } from './layers-of';
import { ToggleList } from './list';
import type { Row } from './rows';
import { type View, viewFrom } from './view';

export function Pending({
  rows,
  questions,
  list,
  view,
}: {
  rows: Row[];
  questions: Question[];
  list: ChoiceList;
  view: View;
}): ReactNode {
  const empty = (
    <EmptyState icon={CircleQuestionMark} title="Nothing is pending here">
      A toggle whose value is <Code>ask</Code> waits here for an answer, once the toggles that it depends on allow it.
    </EmptyState>
  );
  const elsewhere = rows.flatMap(({ title, exceptions }) =>
    exceptions.filter(({ value }) => value === ASK).map((entry) => ({ title, ...entry })),
  );
  const asking = list.choices.filter(({ id }) => questions.some((question) => question.id === id));
  const address = unshadowed(defaultAddress(view, list.scope, list.may_write), list.machine ? asking : []);
  const form = openForm(view, address, list.choices);
  return (
    <>
      {list.may_write !== 'nothing' ? (
        <AnswerForm initial={form} questions={questions} layers={layersOf(list)} empty={empty} />
      ) : questions.length > 0 ? (
        <ToggleList
          groups={[{ title: 'Waiting for a member or a lead', rows: rows.filter(({ question }) => question) }]}
          view={view}
        />
      ) : (
        empty
      )}
      {elsewhere.length > 0 && (
        <Notice title="Left open elsewhere">
          {elsewhere.map(({ id, title, source, team, address }) => (
            <p key={`${id} ${source} ${team}`}>
              <TextLink href={hrefs.toggle(id, viewFrom(view, address))}>
                {title} in {source}
              </TextLink>
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}
