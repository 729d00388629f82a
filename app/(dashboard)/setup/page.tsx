import type { ReactNode } from 'react';
import { EdgesStep, FoundStep, GateStep, RunStep } from '@/components/setup/steps';
import { ErrorState } from '@/components/ui/error-state';
import { hrefs, oneValue, type SearchParams } from '@/components/ui/hrefs';
import { Page, PageHeader } from '@/components/ui/page';
import { Tabs } from '@/components/ui/tabs';
import { setupProgress } from '@/lib/operations/setup/progress';
import { load } from '@/lib/server/page';

export const metadata = { title: 'Set-up' };

const STEPS = { found: '1. Repositories', edges: '2. Edges', gate: '3. Gate', run: '4. Run' };

/** How far it has come is read from the files, so it can be left and taken up again. */
export default async function SetupPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const query = await searchParams;
  const asked = (['edges', 'gate', 'run'] as const).find((each) => each === oneValue(query.step));
  const loaded = await load(setupProgress, { hints_for: asked });
  const progress = loaded.ok ? loaded.value : null;
  const step = (progress?.collection && asked) || 'found';
  const tabs = Object.entries(STEPS).map(([id, label]) => ({
    label,
    href: hrefs.setup({ step: id }),
    current: id === step,
  }));
  return (
    <Page>
      <div className="mx-auto flex w-full max-w-3xl flex-col gap-6">
        <PageHeader title="Set up deck" description="From your repositories to a first verdict, in four steps." />
        {!loaded.ok && <ErrorState error={loaded.error} />}
        {progress?.collection && <Tabs label="Steps" tabs={tabs} />}
        {progress && step === 'found' && <FoundStep progress={progress} />}
        {progress && step === 'edges' && <EdgesStep progress={progress} />}
        {progress && step === 'gate' && <GateStep progress={progress} chosen={oneValue(query.command)} />}
        {progress && step === 'run' && <RunStep progress={progress} task={oneValue(query.task)} />}
      </div>
    </Page>
  );
}
