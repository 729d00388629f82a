import type { ReactNode } from 'react';
import { EdgesStep } from '@/components/setup/edges-step';
import { GateStep } from '@/components/setup/gate-step';
import { RepositoriesStep } from '@/components/setup/repositories-step';
import { RunStep } from '@/components/setup/run-step';
import { STEPS, type Step } from '@/components/setup/steps';
import { ErrorState } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Tabs } from '@/components/ui/tabs';
import { setupProgress } from '@/lib/operations/setup/guided';
import { load } from '@/lib/server/page';
import { hrefs, oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'Set-up' };

/** How far it has come is read from the files, so it can be left and taken up again. */
export default async function SetupPage({ searchParams }: PageProps<'/setup'>): Promise<ReactNode> {
  const query = await searchParams;
  const loaded = await load(setupProgress, {});
  const progress = loaded.ok ? loaded.value : null;
  const asked = (Object.keys(STEPS) as Step[]).find((each) => each === oneValue(query.step));
  const step = progress && (progress.described ? (asked ?? progress.next ?? 'run') : 'found');
  const tabs = Object.entries(STEPS).map(([id, label], index) => ({
    label: `${index + 1}. ${label}`,
    href: hrefs.setup({ step: id }),
    current: id === step,
  }));
  return (
    <Page>
      <div className="mx-auto flex w-full max-w-3xl flex-col gap-6">
        <PageHeader title="Set up deck" description="From your repositories to gates that pass, in four steps." />
        {!loaded.ok && <ErrorState error={loaded.error} />}
        {progress?.described && <Tabs label="Steps" tabs={tabs} />}
        {step === 'found' && <RepositoriesStep joined={'joined' in query} />}
        {step === 'edges' && <EdgesStep />}
        {step === 'gate' && (
          <GateStep id={oneValue(query.gate)} command={oneValue(query.command)} adding={'add' in query} />
        )}
        {step === 'run' && <RunStep asked={oneValue(query.task)} />}
      </div>
    </Page>
  );
}
