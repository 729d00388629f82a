import { isSamePerson } from '@/lib/engine/board/task';
import type { Consultation, Rank, Shown, Stage, Turn } from './consultation';
import { type Course, isCoveredBy, type StageEvent } from './stages';
import { earlierTurns, standingVeto } from './turns';
import { describeVerdict } from './words';

/** Something that a person said, and that stands. Whoever undoes it needs their rank. */
export interface Ruling {
  by: string;
  role: Rank | null;
  /** What they did, such as "stopped it". */
  did: string;
}

const TURNS = { answer: 'answered this', delegate: 'left this to the agent', veto: 'vetoed a decision on this' };

function ofTurn({ kind, by, recorded_by, role }: Turn): Ruling[] {
  const name = recorded_by ?? by;
  return kind === 'decide' || name === null ? [] : [{ by: name, role, did: TURNS[kind] }];
}

/** What a new turn on a consultation would undo. */
export function undoneByTurn(entry: Shown, kind: Turn['kind'], events: readonly StageEvent[]): Ruling[] {
  const approvals = events
    .filter((event) => entry.status === 'resolved' && isCoveredBy(event, entry))
    .map(({ by, role, stage }) => ({ by, role, did: `approved the ${stage} with this as it stands` }));
  // A decision is what a delegation or a veto asks for.
  if (kind === 'decide') return approvals;
  const said = entry.state === 'decided' ? standingVeto(entry) : entry.history.at(-1);
  return [...(said ? ofTurn(said) : []), ...approvals];
}

/** What a new verdict on a stage would undo. Approving the spec approves the intent too. */
export function undoneByVerdict({ summaries }: Course, stage: Stage, kind: StageEvent['kind']): Ruling[] {
  const reached = summaries.filter((each) => each.stage === stage || (kind === 'approve' && stage === 'spec'));
  return reached.flatMap(({ stage: its, approval, verdict, vetoed }) => {
    const stands = approval === 'approved' ? its === stage : approval === 'stopped' || approval === 'change_requested';
    const vetoes = kind === 'approve' ? vetoed.flatMap((entry) => standingVeto(entry) ?? []) : [];
    return [
      ...(verdict && stands ? [{ ...verdict, did: describeVerdict(verdict.kind, `the ${its}`) }] : []),
      ...vetoes.flatMap(ofTurn).map((veto) => ({ ...veto, did: `vetoed a decision in the ${its}` })),
    ];
  });
}

/** Each answer or veto that another person's word replaced, with that word. */
export function replacedTurns(consultation: Consultation): [Turn, Turn][] {
  const said = earlierTurns(consultation).filter(({ kind, role }) => kind !== 'decide' && role !== 'agent');
  const nameOf = ({ by, recorded_by }: Turn): string => recorded_by ?? by ?? '';
  return said.flatMap((turn, index): [Turn, Turn][] => {
    const next = said[index + 1];
    return next && turn.kind !== 'delegate' && !isSamePerson(nameOf(turn), nameOf(next)) ? [[turn, next]] : [];
  });
}
