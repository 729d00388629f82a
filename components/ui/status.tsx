import clsx from 'clsx';
import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  Clock,
  GitCompareArrows,
  GitFork,
  GitPullRequestClosed,
  History,
  LoaderCircle,
  type LucideIcon,
  Minus,
  OctagonX,
  ShieldCheck,
  ShieldMinus,
  ShieldOff,
  SkipForward,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cell, RunStatus } from '@/lib/engine/runs/run-view';
import { TONE_SURFACE, TONE_TEXT, type Tone } from './tone';

/** Each status has a shape of its own, so none depends on colour. Only what was checked is green. */
export const STATUSES = {
  passed: { word: 'Passed', tone: 'good', icon: CircleCheck },
  failed: { word: 'Failed', tone: 'bad', icon: CircleX },
  blocked: { word: 'Blocked', tone: 'bad', icon: Ban },
  skipped: { word: 'Skipped', tone: 'neutral', icon: SkipForward },
  not_applicable: { word: 'Not applicable', tone: 'neutral', icon: Minus },
  not_attempted: { word: 'Not attempted', tone: 'neutral', icon: Circle },
  stale: { word: 'Stale', tone: 'warn', icon: History },
  missing: { word: 'Missing', tone: 'warn', icon: CircleDashed },
  running: { word: 'Running', tone: 'accent', icon: LoaderCircle },
  interrupted: { word: 'Interrupted', tone: 'warn', icon: CirclePause },
  waived: { word: 'Waived', tone: 'warn', icon: ShieldOff },
  caveat: { word: 'Caveat', tone: 'warn', icon: TriangleAlert },
  unknown: { word: 'Unknown', tone: 'warn', icon: CircleQuestionMark },
  weakened: { word: 'Weakened', tone: 'bad', icon: ShieldMinus },
  diverged: { word: 'Diverged', tone: 'bad', icon: GitFork },
  conflict: { word: 'Conflict', tone: 'bad', icon: GitPullRequestClosed },
  behind: { word: 'Behind', tone: 'warn', icon: GitCompareArrows },
  ready: { word: 'Ready', tone: 'good', icon: ShieldCheck },
  not_ready: { word: 'Not ready', tone: 'bad', icon: OctagonX },
  pending: { word: 'Pending', tone: 'neutral', icon: Clock },
} as const satisfies Record<string, { word: string; tone: Tone; icon: LucideIcon }>;

export type Status = keyof typeof STATUSES;

/** The shape alone, for a place where the word stands nearby. */
export function StatusIcon({ status, size = 14 }: { status: Status; size?: number }): ReactNode {
  const { icon: Icon, tone } = STATUSES[status];
  return (
    <Icon
      size={size}
      aria-hidden
      className={clsx(TONE_TEXT[tone], status === 'running' && 'motion-safe:animate-spin')}
    />
  );
}

interface StatusMarkProps {
  status: Status;
  pill?: boolean;
  /** Replaces the word, as in "3 passed". */
  children?: ReactNode;
}

export function StatusMark({ status, pill = false, children }: StatusMarkProps): ReactNode {
  const { word, tone } = STATUSES[status];
  return (
    <span
      data-status={status}
      className={clsx(
        'inline-flex items-center gap-1.5 whitespace-nowrap align-top font-medium',
        TONE_TEXT[tone],
        pill && ['rounded-full border py-px pr-2.5 pl-1.5', TONE_SURFACE[tone]],
      )}
    >
      <StatusIcon status={status} />
      {children ?? word}
    </span>
  );
}

export type Outcome = RunStatus | Cell['status'] | Status;

/** The outcomes that borrow another status's shape. */
const BORROWED = {
  queued: { status: 'pending', word: 'Queued' },
  current: { status: 'skipped', word: 'Still holds' },
  empty: { status: 'missing', word: 'Nothing ran' },
} as const satisfies Record<Exclude<Outcome, Status>, { status: Status; word: string }>;

export function statusOfOutcome(outcome: Outcome): { status: Status; word: string } {
  if (outcome === 'queued' || outcome === 'current' || outcome === 'empty') return BORROWED[outcome];
  return { status: outcome, word: STATUSES[outcome].word };
}

/** How a run, or one gate in it, came out. With `of`, it reads as "lint passed". */
export function OutcomeMark({ outcome, of, pill }: { outcome: Outcome; of?: string; pill?: boolean }): ReactNode {
  const { status, word } = statusOfOutcome(outcome);
  return (
    <StatusMark status={status} pill={pill}>
      {of ? `${of} ${word.toLowerCase()}` : word}
    </StatusMark>
  );
}
