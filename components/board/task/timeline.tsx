import type { ReactNode } from 'react';
import { Reason } from '@/components/activity/parts';
import { Badge } from '@/components/ui/badge';
import { ErrorState } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { EmptyLine, Section } from '@/components/ui/section';
import { OutcomeMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { ActivityEntry } from '@/lib/engine/activity/wording';
import type { ConsultationReply } from '@/lib/engine/consultations/consultation';
import { describeReply, speakerOf } from '@/lib/engine/consultations/consultation';
import type { RunSummary } from '@/lib/engine/runs/run-view';
import { listActivity } from '@/lib/operations/activity/list';
import { signatureOf } from '@/lib/operations/roles';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const ENTRIES_READ = 200;
const ITEMS_SHOWN = 20;

interface TimelineItem {
  key: string;
  at: string;
  actor: string;
  what: ReactNode;
  reason?: string | null;
}

const ofEntry = ({ id, at, actor, role, text, reason, note, forced }: ActivityEntry): TimelineItem => ({
  key: `entry ${id}`,
  at,
  actor: signatureOf({ name: actor, role }),
  reason,
  what: (
    <>
      {text} {note} {forced && <Badge tone="warn">Forced</Badge>}
    </>
  ),
});

const ofRun = ({ id, started, actor, level, status }: RunSummary): TimelineItem => ({
  key: `run ${id}`,
  at: started,
  actor,
  what: (
    <>
      ran the gates at the level {level}.{' '}
      <Link href={hrefs.run(id)} className="rounded-xs hover:underline">
        <OutcomeMark outcome={status} />
      </Link>
    </>
  ),
});

const ofReply = (reply: ConsultationReply, index: number): TimelineItem => ({
  key: `reply ${index}`,
  at: reply.at,
  actor: speakerOf(reply),
  what: describeReply(reply).slice(speakerOf(reply).length + 1),
});

interface Props {
  id: string;
  runs: RunSummary[];
  /** What was said on the question that it stands for. */
  replies?: readonly ConsultationReply[];
}

/** What happened to a task, newest first. Runs come from their own records, which also hold those made elsewhere. */
export async function Timeline({ id, runs, replies = [] }: Props): Promise<ReactNode> {
  const loaded = await load(listActivity, { task: id, limit: ENTRIES_READ });
  const entries = loaded.ok
    ? loaded.value.entries.filter(({ kind, outcome }) => kind !== 'runs' && outcome !== 'failed')
    : [];
  const items = [...entries.map(ofEntry), ...runs.map(ofRun), ...replies.map(ofReply)].sort((a, b) =>
    b.at.localeCompare(a.at),
  );
  return (
    <Section
      id="timeline"
      title="Timeline"
      actions={<TextLink href={hrefs.activity({ task: id })}>All activity</TextLink>}
    >
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {loaded.ok && items.length === 0 && (
        <EmptyLine>Its claims, runs and accepted criteria will appear here.</EmptyLine>
      )}
      <ol className="ml-1.5 border-l empty:hidden">
        {items.slice(0, ITEMS_SHOWN).map(({ key, at, actor, what, reason }) => (
          <li key={key} className="relative flex justify-between gap-4 py-1.5 pl-4">
            <span aria-hidden className="absolute top-3 -left-1 size-1.75 rounded-full bg-line-strong" />
            <div className="wrap-anywhere flex min-w-0 flex-col gap-1">
              <p className="text-muted">
                <span className="font-medium text-ink">{actor}</span> {what}
              </p>
              {reason && <Reason>{reason}</Reason>}
            </div>
            <span className="text-faint">
              <Time at={at} />
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
