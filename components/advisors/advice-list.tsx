import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { InlineMarkdown } from '@/components/ui/markdown';
import { Rows } from '@/components/ui/section';
import { type Status, StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { RunWithOutcome } from '@/lib/engine/advisors/outcome';
import { KIND_WORDS, RUN_WORDS } from '@/lib/engine/advisors/outcome';
import type { AdvisorRun } from '@/lib/engine/advisors/run';
import { listOf, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const adviceOf = ({ outcome, kind, calls }: RunWithOutcome): string =>
  outcome.decision ?? (kind === 'ask' ? (calls.at(-1)?.error ?? calls.at(-1)?.text) : null) ?? '';

const executorsOf = ({ outcome: { participants }, seats }: RunWithOutcome): string[] =>
  unique((participants.length > 0 ? participants : seats).map(({ executor }) => executor));

/** `gist` shows what was advised in place of what was asked, for a page that has the question already. */
export function AdviceList({ runs, gist = false }: { runs: RunWithOutcome[]; gist?: boolean }): ReactNode {
  return (
    <Rows>
      {runs.map((run) => (
        <li key={run.id} className="flex flex-col gap-1 px-3.5 py-2.5">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <TextLink quiet href={hrefs.advice(run.id)}>
              {KIND_WORDS[run.kind]} from {listOf(executorsOf(run))}
            </TextLink>
            <RunMarks run={run} />
            <span className="ml-auto text-muted">
              {run.by}, <Time at={run.started} />
            </span>
          </div>
          <p className="wrap-anywhere line-clamp-3 text-muted">
            <InlineMarkdown text={gist ? adviceOf(run) : run.question} />
          </p>
        </li>
      ))}
    </Rows>
  );
}

/** Advice is never green: that a model answered says nothing about the answer. */
const RUN_STATUSES: Record<Exclude<AdvisorRun['status'], 'done'>, Status> = {
  queued: 'pending',
  running: 'running',
  waiting: 'pending',
  partial: 'caveat',
  failed: 'failed',
  cancelled: 'interrupted',
  interrupted: 'interrupted',
};

export function RunMarks({ run: { status, outcome, seats } }: { run: RunWithOutcome }): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-center gap-2">
      {status === 'done' ? (
        <Badge>{RUN_WORDS.done}</Badge>
      ) : (
        <StatusMark status={RUN_STATUSES[status]}>{RUN_WORDS[status]}</StatusMark>
      )}
      {outcome.mode && seats.length > 1 && (
        <Badge tone={outcome.mode === 'multi-model' ? 'accent' : 'warn'}>{outcome.mode}</Badge>
      )}
    </span>
  );
}
