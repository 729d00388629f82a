import type { ReactNode } from 'react';
import { AdviceOnQuestion } from '@/components/advisors/on-question';
import { AnswerForm } from '@/components/consultations/answer-form';
import { ConsultationPage } from '@/components/consultations/parts';
import { Question, TaskReach } from '@/components/consultations/question';
import { Triage } from '@/components/consultations/triage';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Time } from '@/components/ui/time';
import { askerOf } from '@/lib/engine/consultations/consultation';
import { showAnswerForm } from '@/lib/operations/consultations/show';
import { load } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

export const metadata = { title: 'Question' };

const TITLES = { question: 'Question', fact: 'Verified fact', constraint: 'Proposed constraint' };

export default async function QuestionPage({ params }: PageProps<'/questions/[id]'>): Promise<ReactNode> {
  const id = idFromSegment((await params).id);
  const loaded = await load(showAnswerForm, { id });
  const entries = loaded.ok ? loaded.value : [];
  const [first] = entries;
  if (!first)
    return <ConsultationPage title="Question">{!loaded.ok && <ErrorState error={loaded.error} />}</ConsultationPage>;
  const { kind, round, theme, task, stage, asked_at, decision } = first;
  const isRound = round === id;
  return (
    <ConsultationPage
      title={(isRound ? theme : decision) ?? TITLES[kind]}
      trail={round && !isRound ? [{ label: theme ?? 'Round', href: hrefs.question(round) }] : []}
      description={
        <>
          {isRound ? `${plural(entries.length, 'question')} for the ${stage ?? 'intent'}, from` : 'From'}{' '}
          {askerOf(first) ?? 'an agent'}, <Time at={asked_at} />
        </>
      }
    >
      {task && <TaskReach task={task} />}
      <AnswerForm
        key={id}
        mayAnswer={entries.some(({ may_answer }) => may_answer)}
        isDue={entries.some(({ may_answer, state }) => may_answer && state === 'open')}
      >
        {entries.map((entry, index) => (
          <Question key={entry.id} entry={entry} place={isRound ? `${index + 1} of ${entries.length}` : undefined} />
        ))}
      </AnswerForm>
      {!isRound && kind === 'question' && <AdviceOnQuestion id={first.id} isOpen={first.status === 'open'} />}
      {!isRound && <Triage entry={first} />}
      {task && round && entries.every(({ state }) => state !== 'open') && (
        <ButtonLink href={hrefs.stages(task, {}, stage ?? undefined)} className="sm:w-fit">
          Review the {stage ?? 'intent'}
        </ButtonLink>
      )}
    </ConsultationPage>
  );
}
