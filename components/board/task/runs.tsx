import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { BlockerMarks, Tally, VerdictMark } from '@/components/bundles/marks';
import { RunList } from '@/components/runs/list';
import { Command } from '@/components/ui/command';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { MessageLine } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { RunSummary } from '@/lib/engine/runs/run-view';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const RUNS_SHOWN = 5;

interface Props {
  id: string;
  /** Null while there is nothing to judge. */
  bundle: Loaded<Bundle> | null;
  done: boolean;
}

export function BundleSummary({ id, bundle, done }: Props): ReactNode {
  if (bundle && !bundle.ok) return <ErrorState error={bundle.error} />;
  const frame = 'wrap-anywhere flex flex-col items-start gap-2 rounded-lg border bg-surface p-4';
  if (!bundle) {
    return (
      <section aria-label="Bundle" className={frame}>
        <StatusMark status="not_attempted">No run</StatusMark>
        <p className="text-muted">
          {done
            ? 'It was closed without one, so nothing was verified.'
            : 'Nothing is verified until its gates have run.'}
        </p>
        {!done && <Command>{`deck gate run --task ${quote(id)}`}</Command>}
      </section>
    );
  }
  const { verdict, verification, frozen } = bundle.value;
  return (
    <section aria-label="Bundle" className={frame}>
      <div className="flex w-full flex-wrap items-center justify-between gap-2">
        <VerdictMark {...verdict} frozen={frozen} />
        <TextLink href={hrefs.bundle(id)}>Open the bundle</TextLink>
      </div>
      <MessageLine text={verdict.headline} />
      <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs empty:hidden">
        <BlockerMarks blockers={verdict.blockers} />
      </p>
      <Tally {...verification} />
      {verdict.reported && (
        <p className="text-faint text-xs">
          Code seen <Time at={verdict.reported} />
        </p>
      )}
    </section>
  );
}

export function TaskRuns({ id, runs }: { id: string; runs: RunSummary[] }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <Section id="runs" title="Runs" actions={<TextLink href={hrefs.runs({ task: id })}>All runs</TextLink>}>
      <RunList runs={runs.slice(0, RUNS_SHOWN)} />
    </Section>
  );
}
