import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { InlineMarkdown } from '@/components/ui/markdown';
import { Rows } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { ShownRun } from '@/lib/engine/advisors/outcome';
import { KIND_WORDS } from '@/lib/engine/advisors/words';
import { listOf, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { RunMarks } from './marks';

const adviceOf = ({ outcome, kind, calls }: ShownRun): string =>
  outcome.decision ?? (kind === 'ask' ? (calls.at(-1)?.error ?? calls.at(-1)?.text) : null) ?? '';

/** `gist` shows what was advised in place of what was asked, for a page that has the question already. */
export function RunList({ runs, gist = false }: { runs: ShownRun[]; gist?: boolean }): ReactNode {
  return (
    <Rows>
      {runs.map((run) => (
        <li key={run.id} className="flex flex-col gap-1 px-3.5 py-2.5">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <TextLink quiet href={hrefs.advice(run.id)}>
              {KIND_WORDS[run.kind]} from{' '}
              {listOf(
                unique(
                  (run.outcome.participants.length > 0 ? run.outcome.participants : run.seats).map(
                    ({ executor }) => executor,
                  ),
                ),
              )}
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
