import type { ReactNode } from 'react';
import type { Cell, RunStatus } from '@/lib/engine/runs/run-view';
import { STATUSES, type Status, StatusMark } from './status';

export type Outcome = RunStatus | Cell['status'] | Status;

/** The outcomes that borrow another status's shape. */
const BORROWED = {
  queued: { status: 'pending', word: 'Queued' },
  current: { status: 'skipped', word: 'Still holds' },
  empty: { status: 'missing', word: 'Nothing ran' },
} as const satisfies Record<Exclude<Outcome, Status>, { status: Status; word: string }>;

export function lookOf(outcome: Outcome): { status: Status; word: string } {
  if (outcome === 'queued' || outcome === 'current' || outcome === 'empty') return BORROWED[outcome];
  return { status: outcome, word: STATUSES[outcome].word };
}

/** How a run, or one gate in it, came out. With `of`, it reads as "lint passed". */
export function OutcomeMark({ outcome, of, pill }: { outcome: Outcome; of?: string; pill?: boolean }): ReactNode {
  const { status, word } = lookOf(outcome);
  return (
    <StatusMark status={status} pill={pill}>
      {of ? `${of} ${word.toLowerCase()}` : word}
    </StatusMark>
  );
}
