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

export function HealthMark({ health: { state } }: { health: Health }): ReactNode {
  if (state === 'usable') return <StatusMark status="passed">Usable</StatusMark>;
  return state === 'untested' ? (
    <StatusMark status="not_attempted">Untested</StatusMark>
  ) : (
    <StatusMark status="blocked">Unusable</StatusMark>
  );
}
