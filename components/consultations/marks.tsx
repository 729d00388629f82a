import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { type Status, StatusMark } from '@/components/ui/status';
import type { Shown, State } from '@/lib/engine/consultations/consultation';
import type { Summary } from '@/lib/engine/consultations/stages';

const STATES: Record<State, [Status, string]> = {
  open: ['unknown', 'Open'],
  delegated: ['pending', 'Delegated'],
  decided: ['caveat', 'Decided by the agent'],
  vetoed: ['blocked', 'Vetoed'],
  answered: ['passed', 'Answered'],
};

export function StateMark({ entry: { kind, state } }: { entry: Shown }): ReactNode {
  // The agent's word, which deck has not checked, so it is not green.
  if (kind === 'fact') return <Badge>Fact</Badge>;
  const [status, word] = STATES[state];
  return (
    <StatusMark status={status}>
      {kind === 'constraint' && state === 'decided' ? 'Proposed constraint' : word}
    </StatusMark>
  );
}

/** Only while it matters: until there is an answer. */
export function WeightBadge({ entry: { status, weight, kind } }: { entry: Shown }): ReactNode {
  if (status !== 'open' || kind !== 'question') return null;
  return <Badge tone={weight === 'blocking' ? 'bad' : 'neutral'}>{weight ?? 'not classified'}</Badge>;
}

const APPROVALS: Record<Summary['approval'], [Status, string]> = {
  not_needed: ['not_applicable', 'Needs no approval'],
  waiting: ['pending', 'Waits for approval'],
  approved: ['passed', 'Approved'],
  lapsed: ['stale', 'Changed since approval'],
  change_requested: ['caveat', 'Change requested'],
  stopped: ['blocked', 'Stopped'],
};

export function ApprovalMark({ approval }: { approval: Summary['approval'] }): ReactNode {
  const [status, word] = APPROVALS[approval];
  return (
    <StatusMark status={status} pill>
      {word}
    </StatusMark>
  );
}

export const STAGE_TITLES = { intent: 'Intent', spec: 'Spec' } as const;

/** The start of a text, for a title or a row. */
export function headOf(text: string, most = 160): string {
  const letters = [...text.replace(/\s+/g, ' ')];
  return letters.length > most ? `${letters.slice(0, most).join('')}…` : letters.join('');
}
