import type { ReactNode } from 'react';
import { CostSection } from '@/components/cost/section';
import { Measures } from '@/components/runs/measures';
import { RunSettings } from '@/components/runs/settings';
import { Problems } from '@/components/ui/error-state';
import { InsideOnly, TextLink } from '@/components/ui/link';
import { More, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hrefs } from '@/lib/text/hrefs';
import { Blockers, Caveats, Steps } from './blockers';
import { Change } from './change';
import { checkHref } from './claim';
import { BundleConsultations } from './consultations';
import { PullRequests } from './pulls';
import { BundleTask } from './task';
import { Verification } from './verification';

interface Props {
  bundle: Bundle;
  /** What the reader may do. Left out for a revision or a share link, where nothing can be changed. */
  may?: { waive: boolean; accept: boolean; mark: boolean };
}

/** All that follows the verdict. */
export function BundleSections({ bundle, may }: Props): ReactNode {
  const { task, verdict, measurements, decisions } = bundle;
  return (
    <>
      <Problems problems={bundle.warnings} />
      <Steps task={task.id} verdict={verdict} />
      <Blockers bundle={bundle} mayWaive={may?.waive ?? false} />
      <Caveats bundle={bundle} />
      <BundleTask task={task} mayAccept={may?.accept ?? false} />
      <PullRequests bundle={bundle} fixed={!may} />
      <Change bundle={bundle} mayMark={may?.mark ?? false} />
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
        <RunSettings settings={decisions.recorded} task={task.id} empty="None was recorded, so the defaults apply." />
      </Section>
      {decisions.owned.length > 0 && (
        <Section id="owned-decisions" title="Decisions that this task is to settle">
          <RunSettings settings={decisions.owned} task={task.id} />
        </Section>
      )}
      <BundleConsultations bundle={bundle} />
      <InsideOnly>
        <CostSection task={task.id} cost={bundle.cost} />
      </InsideOnly>
      <Sources sources={bundle.sources} />
    </>
  );
}

const SOURCES_IN_SIGHT = 16;

function Sources({ sources }: { sources: Bundle['sources'] }): ReactNode {
  return (
    <Section id="sources" title="Sources" description="Everything on this page is derived from these.">
      <SourceList sources={sources.slice(0, SOURCES_IN_SIGHT)} />
      {sources.length > SOURCES_IN_SIGHT && (
        <More label={`${sources.length - SOURCES_IN_SIGHT} more`}>
          <SourceList sources={sources.slice(SOURCES_IN_SIGHT)} />
        </More>
      )}
    </Section>
  );
}

function SourceList({ sources }: { sources: Bundle['sources'] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1.5 rounded-lg border bg-surface px-3.5 py-3">
      {sources.map(({ what, where, link: { source, run, task, repo = '' } }) => (
        <li key={`${what} ${where}`} className="wrap-anywhere grid items-baseline gap-x-4 sm:grid-cols-[2fr_3fr]">
          <span className="text-muted">{what}</span>
          {source ? (
            <SourceRef source={source} />
          ) : (
            <TextLink
              href={run ? hrefs.run(run) : task ? hrefs.task(task) : hrefs.repo(repo)}
              className="w-fit font-mono text-xs"
            >
              {where}
            </TextLink>
          )}
        </li>
      ))}
    </ul>
  );
}

export function BundleTitle({ id, title }: { id: string; title: string | undefined }): ReactNode {
  return (
    <>
      {id} {title && <span className="ml-1 font-normal">{title}</span>}
    </>
  );
}
