import type { ReactNode } from 'react';
import { Reason } from '@/components/activity/parts';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { OutcomeMark } from '@/components/ui/outcome';
import { Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Entry } from '@/lib/engine/activity/act';
import type { Turn } from '@/lib/engine/consultations/consultation';
import { describeTurn, speakerOf } from '@/lib/engine/consultations/turns';
import type { RunSummary } from '@/lib/engine/runs/run-view';
import { listActivity } from '@/lib/operations/activity/list';
import { signatureOf } from '@/lib/operations/roles';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const ENTRIES_READ = 200;
const MOMENTS_SHOWN = 20;

interface Moment {
  key: string;
  at: string;
  actor: string;
  what: ReactNode;
  reason?: string | null;
}

const ofEntry = ({ id, at, actor, role, text, reason, note, forced }: Entry): Moment => ({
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

const ofRun = ({ id, started, actor, level, status }: RunSummary): Moment => ({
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

const ofTurn = (turn: Turn, index: number): Moment => ({
  key: `turn ${index}`,
  at: turn.at,
  actor: speakerOf(turn),
  what: describeTurn(turn).slice(speakerOf(turn).length + 1),
});

interface Props {
  id: string;
  runs: RunSummary[];
  /** What was said on the question that it stands for. */
  turns?: readonly Turn[];
}

/** What happened to a task, newest first. Runs come from their own records, which also hold those made elsewhere. */
export async function Timeline({ id, runs, turns = [] }: Props): Promise<ReactNode> {
  const loaded = await load(listActivity, { task: id, limit: ENTRIES_READ });
  const entries = loaded.ok
    ? loaded.value.entries.filter(({ kind, outcome }) => kind !== 'runs' && outcome !== 'failed')
    : [];
  const moments = [...entries.map(ofEntry), ...runs.map(ofRun), ...turns.map(ofTurn)].sort((a, b) =>
    b.at.localeCompare(a.at),
  );
  return (
    <Section
      id="timeline"
      title="Timeline"
      actions={<TextLink href={hrefs.activity({ task: id })}>All activity</TextLink>}
    >
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {loaded.ok && moments.length === 0 && (
        <EmptyLine>Its claims, runs and accepted criteria will appear here.</EmptyLine>
      )}
      <ol className="ml-1.5 border-l empty:hidden">
        {moments.slice(0, MOMENTS_SHOWN).map(({ key, at, actor, what, reason }) => (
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
