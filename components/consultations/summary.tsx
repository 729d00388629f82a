import type { ReactNode } from 'react';
import { InsideLink } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { Notice } from '@/components/ui/notice';
import { Rows } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { ConsultationView } from '@/lib/engine/consultations/consultation';
import type { StageSummary } from '@/lib/engine/consultations/stages';
import { describeVerdict, SUMMARY_PARTS } from '@/lib/engine/consultations/stages';
import { hrefs } from '@/lib/text/hrefs';
import { CurrentAnswer, StateMark, WeightBadge } from './parts';

const NEXT_STEPS: Partial<Record<ConsultationView['state'], string>> = { open: 'Answer', decided: 'Review or veto' };

export const isEmpty = (summary: StageSummary): boolean =>
  summary.approval === 'not_needed' && SUMMARY_PARTS.every(([key]) => summary[key].length === 0);

/** A stage's entries, with what the agent took upon itself first, and then the last verdict. */
export function SummaryParts({ summary }: { summary: StageSummary }): ReactNode {
  const { verdict, obstacles, approval } = summary;
  return (
    <>
      {SUMMARY_PARTS.filter(([key]) => summary[key].length > 0).map(([key, title]) => (
        <div key={key} className="flex flex-col gap-1.5">
          <h3 className="font-medium text-muted">{title}</h3>
          <ConsultationList entries={summary[key]} />
        </div>
      ))}
      {summary.lifted.map(({ was }) => (
        <div key={was.at} className="wrap-anywhere text-muted">
          Earlier, <span className="font-medium text-ink">{was.by}</span> {describeVerdict(was.kind, 'it')}{' '}
          <Time at={was.at} />.{was.text && <Markdown text={was.text} className="mt-1 border-l-2 pl-3" />}
        </div>
      ))}
      {verdict && approval !== 'not_needed' && (
        <div className="wrap-anywhere text-muted">
          <span className="font-medium text-ink">{verdict.by}</span> {describeVerdict(verdict.kind, 'it')}{' '}
          <Time at={verdict.at} />
          {approval === 'lapsed' ? ', and it has changed since.' : '.'}
          {verdict.text && <Markdown text={verdict.text} className="mt-1 border-l-2 pl-3 text-ink" />}
        </div>
      )}
      {obstacles.length > 0 && approval !== 'not_needed' && (
        <Notice tone="warn" title="It cannot be approved yet">
          {obstacles.join(' ')}
        </Notice>
      )}
    </>
  );
}

export function ConsultationList({ entries }: { entries: readonly ConsultationView[] }): ReactNode {
  return (
    <Rows>
      {entries.map((entry) => (
        <li key={entry.id} className="flex flex-col gap-1.5 px-3.5 py-3">
          <Markdown text={entry.question} className="font-medium text-base" />
          <CurrentAnswer entry={entry} />
          <p className="flex flex-wrap items-center gap-2.5">
            <StateMark entry={entry} /> <WeightBadge entry={entry} />
            <InsideLink href={hrefs.question(entry.id)} className="ml-auto print:hidden">
              {NEXT_STEPS[entry.state] ?? 'Details'}
            </InsideLink>
          </p>
        </li>
      ))}
    </Rows>
  );
}
