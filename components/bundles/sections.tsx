import type { ReactNode } from 'react';
import { CostSection } from '@/components/cost/section';
import { Measures } from '@/components/runs/measures';
import { RunSettings } from '@/components/runs/settings';
import { EmptyLine } from '@/components/ui/empty-state';
import { Problems } from '@/components/ui/error-state';
import { InsideOnly } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { Asked } from './asked';
import { Blockers } from './blockers';
import { Caveats } from './caveats';
import { Change } from './change';
import { checkHref } from './cite';
import { PullRequests } from './pulls';
import { Sources } from './sources';
import { Steps } from './steps';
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
        {decisions.recorded.length > 0 ? (
          <RunSettings settings={decisions.recorded} task={task.id} />
        ) : (
          <EmptyLine>None was recorded, so the defaults apply.</EmptyLine>
        )}
      </Section>
      {decisions.owned.length > 0 && (
        <Section id="owned-decisions" title="Decisions that this task is to settle">
          <RunSettings settings={decisions.owned} task={task.id} />
        </Section>
      )}
      <Asked bundle={bundle} />
      <InsideOnly>
        <CostSection task={task.id} cost={bundle.cost} />
      </InsideOnly>
      <Sources sources={bundle.sources} />
    </>
  );
}
