import clsx from 'clsx';
import type { ReactNode } from 'react';
import { type Status, StatusMark } from '@/components/ui/status';
import type { Blocker, Verdict } from '@/lib/engine/bundle/schema';
import { BLOCKER_WORDS, VERDICT_WORDS } from '@/lib/engine/bundle/words';

/** A waived blocker is not green: it was accepted, not checked. */
export const VERDICT_STATUS: Record<Verdict['state'], Status> = {
  ready: 'ready',
  ready_with_waivers: 'waived',
  pending: 'pending',
  not_ready: 'not_ready',
};

const BLOCKER_STATUS: Partial<Record<Blocker['kind'], Status>> = {
  failed: 'failed',
  stale: 'stale',
  missing: 'missing',
  no_evidence: 'missing',
  nothing_passed: 'missing',
  no_commit: 'missing',
  dirty: 'caveat',
  unreadable: 'unknown',
  pending: 'pending',
};

export function VerdictMark({ state }: { state: Verdict['state'] }): ReactNode {
  return (
    <StatusMark status={VERDICT_STATUS[state]} pill>
      <span className="text-xs leading-5">{VERDICT_WORDS[state]}</span>
    </StatusMark>
  );
}

export function BlockerMark({ kind, count = 1 }: { kind: Blocker['kind']; count?: number }): ReactNode {
  return (
    <StatusMark status={BLOCKER_STATUS[kind] ?? 'blocked'}>
      {BLOCKER_WORDS[kind]}
      {count > 1 && <span className="font-normal text-faint tabular-nums">×{count}</span>}
    </StatusMark>
  );
}

/** How many of the required checks have a current pass. */
export function Tally({
  passed,
  required,
  className,
}: {
  passed: number;
  required: number;
  className?: string;
}): ReactNode {
  if (required === 0) return <span className="text-muted">No check applies</span>;
  return (
    <span className={clsx('inline-flex items-center gap-2 whitespace-nowrap tabular-nums', className)}>
      <span aria-hidden className="h-1.5 w-14 overflow-hidden rounded-full bg-line-strong">
        <span className="block h-full bg-good" style={{ width: `${(100 * passed) / required}%` }} />
      </span>
      {passed} of {required} passed
    </span>
  );
}
