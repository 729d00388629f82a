import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { type Status, StatusMark } from '@/components/ui/status';
import type { Health } from '@/lib/engine/advisors/health';
import type { ShownRun } from '@/lib/engine/advisors/outcome';
import type { Run } from '@/lib/engine/advisors/run';
import { RUN_WORDS } from '@/lib/engine/advisors/words';

/** Advice is never green: that a model answered says nothing about the answer. */
const SHAPES: Record<Exclude<Run['status'], 'done'>, Status> = {
  queued: 'pending',
  running: 'running',
  waiting: 'pending',
  partial: 'caveat',
  failed: 'failed',
  cancelled: 'interrupted',
  interrupted: 'interrupted',
};

export function RunMarks({ run: { status, outcome, seats } }: { run: ShownRun }): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-center gap-2">
      {status === 'done' ? (
        <Badge>{RUN_WORDS.done}</Badge>
      ) : (
        <StatusMark status={SHAPES[status]}>{RUN_WORDS[status]}</StatusMark>
      )}
      {outcome.mode && seats.length > 1 && (
        <Badge tone={outcome.mode === 'multi-model' ? 'accent' : 'warn'}>{outcome.mode}</Badge>
      )}
    </span>
  );
}

const HEALTH: Record<Health['state'], [Status, string]> = {
  usable: ['passed', 'Usable'],
  untested: ['not_attempted', 'Untested'],
  failing: ['failed', 'Last call failed'],
  unusable: ['blocked', 'Unusable'],
};

export function HealthMark({ health: { state } }: { health: Health }): ReactNode {
  const [status, word] = HEALTH[state];
  return <StatusMark status={status}>{word}</StatusMark>;
}
