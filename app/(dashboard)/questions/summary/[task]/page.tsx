import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApprovalMark, ConsultationPage, STAGE_TITLES } from '@/components/consultations/parts';
import { JudgeForm, RouteForm } from '@/components/consultations/stage-forms';
import { isEmpty, SummaryParts } from '@/components/consultations/summary';
import { ButtonLink, buttonClass } from '@/components/ui/button';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Markdown } from '@/components/ui/markdown';
import { Notice } from '@/components/ui/notice';
import { EmptyLine, Section } from '@/components/ui/section';
import { isBlocking } from '@/lib/engine/consultations/consultation';
import { suggesterOf } from '@/lib/engine/consultations/stages';
import { showStageForm } from '@/lib/operations/consultations/stages';
import { load, titleFromParams } from '@/lib/server/page';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

export const generateMetadata = titleFromParams<'task'>(({ task }) => `Stages of ${task}`);

const ROUTES = {
  highway: 'On the highway: blocking questions only, in one round for the intent and three for the spec.',
  'off-road': 'Off-road: any number of rounds, with design choices too, until the spec is approved.',
};

export default async function StagesPage({ params }: PageProps<'/questions/summary/[task]'>): Promise<ReactNode> {
  const task = idFromSegment((await params).task);
  const loaded = await load(showStageForm, { task });
  const title = `Stages of ${task}`;
  if (!loaded.ok) {
    return (
      <ConsultationPage title={title}>
        <ErrorState error={loaded.error} />
      </ConsultationPage>
    );
  }
  const { stage: current, route, suggestion, summaries, may_judge, may_route, ruled, problems } = loaded.value;
  return (
    <ConsultationPage
      title={title}
      description={`It is at the ${current} stage. ${ROUTES[route]}`}
      actions={
        <>
          {may_route && !suggestion && <RouteForm task={task} route={route} isSuggested={false} />}
          <ButtonLink href={hrefs.task(task)}>Task</ButtonLink>
          <ButtonLink href={hrefs.bundle(task)}>Bundle</ButtonLink>
        </>
      }
    >
      <Problems problems={problems} />
      {suggestion && (
        <Notice
          tone="accent"
          title={`${suggesterOf(suggestion)} suggests off-road`}
          action={may_route && <RouteForm task={task} route={route} isSuggested />}
        >
          <Markdown text={suggestion.text ?? ''} />
        </Notice>
      )}
      {summaries.map((summary, index) => {
        const { stage, approval, version, obstacles } = summary;
        const { approve, object } = ruled[index] ?? {};
        return (
          <Section
            key={stage}
            id={stage}
            title={STAGE_TITLES[stage]}
            actions={
              <>
                <ApprovalMark approval={approval} />
                <a href={`${hrefs.stages(task)}/${stage}.md`} download className={buttonClass({ size: 'small' })}>
                  <Download size={13} aria-hidden /> {stage}.md
                </a>
              </>
            }
          >
            {isEmpty(summary) ? (
              <EmptyLine>Nothing was asked at this stage.</EmptyLine>
            ) : (
              <SummaryParts summary={summary} />
            )}
            {may_judge && !isEmpty(summary) && (object ?? approve) && (
              <p className="text-muted print:hidden">{object ?? approve}</p>
            )}
            {may_judge &&
              !object &&
              (!isEmpty(summary) || (stage === 'spec' && route === 'off-road' && current === 'spec')) && (
                <JudgeForm
                  task={task}
                  stage={stage}
                  version={version}
                  mayApprove={approval !== 'approved' && obstacles.length === 0 && !approve}
                  isDue={approval !== 'not_needed' && !summary.open.some(isBlocking)}
                />
              )}
          </Section>
        );
      })}
    </ConsultationPage>
  );
}
