import { cache, type ReactNode } from 'react';
import { RunList } from '@/components/runs/list';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { listRuns } from '@/lib/operations/runs/show';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const RUNS_READ = 50;
const RUNS_SHOWN = 6;

const latestRuns = cache(() => load(listRuns, { limit: RUNS_READ }));

export async function RunningNow(): Promise<ReactNode> {
  const loaded = await latestRuns();
  const running = loaded.ok ? loaded.value.runs.filter(({ status }) => status === 'running') : [];
  if (running.length === 0) return null;
  return (
    <Section title="Running now" count={running.length}>
      <RunList runs={running} />
    </Section>
  );
}

export async function RecentRuns(): Promise<ReactNode> {
  const loaded = await latestRuns();
  const ended = loaded.ok ? loaded.value.runs.filter(({ status }) => status !== 'running') : [];
  if (loaded.ok && ended.length === 0) return null;
  return (
    <Section title="Recent runs" actions={<TextLink href={hrefs.runs()}>All runs</TextLink>}>
      {loaded.ok ? <RunList runs={ended.slice(0, RUNS_SHOWN)} /> : <ErrorState error={loaded.error} />}
    </Section>
  );
}
