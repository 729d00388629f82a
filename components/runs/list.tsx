import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { OutcomeMark, statusOfOutcome } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import { cellSchema, type RunSummary } from '@/lib/engine/runs/run-view';
import { formatDuration, listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

export const MODE_WORDS: Record<RunSummary['mode'], string | null> = {
  full: null,
  only: 'chosen gates only',
  stale: 'stale checks only',
  base: 'on the base, without the change',
  imported: 'in the earlier deck; no bundle counts it',
};

/** A run on a base branch is filed under an id that nobody chose. */
export const taskInWords = (task: string): string => (task === NO_SESSION ? 'No task' : task);

/** "1 failed, 6 passed", worst first. */
export function countsInWords({ counts }: RunSummary): string {
  const counted = cellSchema.shape.status.options.filter((status) => counts[status]);
  const word = (status: (typeof counted)[number]): string =>
    status === 'current' ? 'not rerun' : statusOfOutcome(status).word.toLowerCase();
  return counted.map((status) => `${counts[status]} ${word(status)}`).join(', ') || 'No gate applied';
}

export const runDuration = ({ started, finished, mode }: RunSummary): string | null =>
  mode === 'imported'
    ? null
    : finished && formatDuration(Math.max(0, Date.parse(finished) - Date.parse(started)) / 1000);

export function RunList({ runs }: { runs: RunSummary[] }): ReactNode {
  return (
    <Rows>
      {runs.map((run) => (
        <li
          key={run.id}
          className="relative grid grid-cols-[1fr_auto] gap-x-4 gap-y-1 px-3.5 py-2.5 first:rounded-t-lg last:rounded-b-lg hover:bg-canvas md:grid-cols-[6.5rem_1fr_auto]"
        >
          <div>
            <OutcomeMark outcome={run.status} />
          </div>
          <div className="wrap-anywhere min-w-0 max-md:order-last max-md:col-span-2">
            <Link href={hrefs.run(run.id)} className="rounded-xs after:absolute after:inset-0">
              <span className="mr-1.5 font-semibold">{taskInWords(run.task)}</span> {countsInWords(run)}
            </Link>
            <p className="text-faint text-xs">
              {[
                `Up to ${run.level}`,
                MODE_WORDS[run.mode],
                listOf(run.covered_repos, 4),
                `by ${run.actor}${run.origin === 'ci' ? ' (CI)' : ''}`,
              ]
                .filter(Boolean)
                .join(' · ')}
            </p>
          </div>
          <div className="relative flex items-baseline gap-x-2 text-muted md:flex-col md:items-end">
            <Time at={run.started} />
            <span className="text-faint text-xs tabular-nums empty:hidden">{runDuration(run)}</span>
          </div>
        </li>
      ))}
    </Rows>
  );
}
