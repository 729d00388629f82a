import type { ReactNode } from 'react';
import { ApprovalMark, excerpt, STAGE_TITLES } from '@/components/consultations/parts';
import { ConsultationList, isEmpty, SummaryParts } from '@/components/consultations/summary';
import { InsideLink, TextLink } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { Rows, Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hrefs } from '@/lib/text/hrefs';

/** What was asked about the task, and the answers behind its gates and toggles. */
export function BundleConsultations({ bundle: { task, questions, course, citations } }: { bundle: Bundle }): ReactNode {
  return (
    <>
      {course?.summaries
        .filter((summary) => !isEmpty(summary))
        .map((summary) => (
          <Section
            key={summary.stage}
            id={summary.stage}
            title={STAGE_TITLES[summary.stage]}
            actions={
              <>
                <ApprovalMark approval={summary.approval} />
                <InsideLink href={hrefs.stages(task.id, {}, summary.stage)}>Review</InsideLink>
              </>
            }
          >
            <SummaryParts summary={summary} />
          </Section>
        ))}
      {!course && questions.length > 0 && (
        <Section
          id="questions"
          title="Questions"
          count={questions.length}
          actions={<InsideLink href={hrefs.stages(task.id)}>Review</InsideLink>}
        >
          <ConsultationList entries={questions} />
        </Section>
      )}
      {citations.length > 0 && (
        <Section
          id="citations"
          title="From earlier answers"
          description="Gates and toggles that were folded from a consultation."
        >
          <Rows>
            {citations.map(({ kind, id, consultation, question, answer, answered_by, decided }) => (
              <li key={`${kind} ${id}`} className="wrap-anywhere flex flex-col gap-1 px-3.5 py-3">
                <p>
                  The {kind} <Code>{id}</Code> comes from{' '}
                  {question === null ? (
                    <>
                      <Code>{consultation}</Code>, which is not published.
                    </>
                  ) : (
                    <>
                      {answered_by
                        ? `the ${decided ? 'decision' : 'answer'} of ${answered_by} ${decided ? 'on' : 'to'} `
                        : 'the question '}
                      <TextLink href={hrefs.question(consultation)}>{excerpt(question)}</TextLink>
                    </>
                  )}
                </p>
                {answer && <Markdown text={answer} className="border-l-2 pl-3 text-muted" />}
              </li>
            ))}
          </Rows>
        </Section>
      )}
    </>
  );
}
