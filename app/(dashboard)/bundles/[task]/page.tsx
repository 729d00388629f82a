import { FileText } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Asked } from '@/components/bundles/asked';
import { Blockers } from '@/components/bundles/blockers';
import { Caveats } from '@/components/bundles/caveats';
import { Change } from '@/components/bundles/change';
import { checkHref } from '@/components/bundles/cite';
import { PullRequests } from '@/components/bundles/pulls';
import { Sources } from '@/components/bundles/sources';
import { Steps } from '@/components/bundles/steps';
import { BundleTask } from '@/components/bundles/task';
import { VerdictCard } from '@/components/bundles/verdict';
import { Verification } from '@/components/bundles/verification';
import { WaiveForm } from '@/components/bundles/waiver-forms';
import { Measures } from '@/components/checks/measures';
import { Settings } from '@/components/checks/settings';
import { ButtonLink, buttonClass } from '@/components/ui/button';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { hrefs, idFromSegment, oneValue, type SearchParams } from '@/components/ui/hrefs';
import { Page, PageHeader } from '@/components/ui/page';
import { PrintButton } from '@/components/ui/print-button';
import { Section } from '@/components/ui/section';
import { acceptCriterion } from '@/lib/operations/board/accept';
import { markUnchanged } from '@/lib/operations/board/no-change';
import { showBundle } from '@/lib/operations/bundles/show';
import { waive } from '@/lib/operations/bundles/waive';
import { load, may } from '@/lib/server/page';

interface Props {
  params: Promise<{ task: string }>;
  searchParams: Promise<SearchParams>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Bundle of ${(await params).task}` };
}

export default async function BundlePage({ params, searchParams }: Props): Promise<ReactNode> {
  const id = idFromSegment((await params).task);
  const loaded = await load(showBundle, { task: id, freshness: 'recent' });
  const trail = [{ label: 'Bundles', href: hrefs.bundles() }];
  const runs = <ButtonLink href={hrefs.runs({ task: id })}>Runs</ButtonLink>;
  if (!loaded.ok) {
    return (
      <Page>
        <PageHeader title={id} trail={trail} description="There is no verdict until this is mended." actions={runs} />
        <ErrorState error={loaded.error} />
      </Page>
    );
  }
  const bundle = loaded.value;
  const { task, verdict, measurements, decisions } = bundle;
  const mayWaive = !bundle.frozen && (await may(waive));
  const mayAccept = !bundle.frozen && (await may(acceptCriterion));
  const mayMark = !bundle.frozen && (await may(markUnchanged));
  const query = await searchParams;
  const [waiving, inputs] = [oneValue(query.waive), oneValue(query.inputs)];
  return (
    <Page>
      <PageHeader
        trail={trail}
        title={
          <>
            {task.id} {task.title && <span className="ml-1 font-normal">{task.title}</span>}
          </>
        }
        actions={
          <>
            <ButtonLink href={hrefs.task(task.id)}>Task</ButtonLink>
            {runs}
            <a href={`/api/v1${hrefs.bundle(task.id)}/markdown`} className={buttonClass()}>
              <FileText size={14} aria-hidden /> Markdown
            </a>
            <PrintButton />
          </>
        }
      />
      <VerdictCard bundle={bundle} mayWaive={mayWaive} />
      {mayWaive && waiving && inputs && (
        <WaiveForm
          key={waiving}
          task={task.id}
          blocker={waiving}
          inputs={inputs}
          why={verdict.blockers.find((blocker) => blocker.id === waiving)?.why}
        />
      )}
      <Problems problems={bundle.warnings} />
      <Steps verdict={verdict} />
      <Blockers bundle={bundle} mayWaive={mayWaive} />
      <Caveats bundle={bundle} />
      <BundleTask task={task} mayAccept={mayAccept} />
      <PullRequests bundle={bundle} />
      <Change bundle={bundle} mayMark={mayMark} />
      <Verification bundle={bundle} />
      <Measures
        note={measurements.refusal}
        taken={measurements.taken.map((taken) => ({
          ...taken,
          href: checkHref(taken.run, taken.check),
          failed: taken.gate_status === 'failed',
        }))}
      />
      <Section id="decisions" title="Decisions" description="What people chose that bears on this change, and why.">
        {decisions.recorded.length > 0 ? (
          <Settings settings={decisions.recorded} task={task.id} />
        ) : (
          <EmptyLine>None was recorded, so the defaults apply.</EmptyLine>
        )}
      </Section>
      {decisions.owned.length > 0 && (
        <Section id="owned-decisions" title="Decisions that this task is to settle">
          <Settings settings={decisions.owned} task={task.id} />
        </Section>
      )}
      <Asked bundle={bundle} />
      <Sources sources={bundle.sources} />
    </Page>
  );
}
