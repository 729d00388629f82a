import { isSamePerson } from '@/lib/engine/board/task';
import type { Consultation, ConsultationReply, ConsultationView, Rank, Stage } from './consultation';
import { repliesOf, vetoBehindDecision } from './consultation';
import { describeVerdict, isCoveredBy, type StageEvent, type TaskStages } from './stages';

/** Something that a person said, and that stands. Whoever undoes it needs their rank. */
export interface PriorDecision {
  by: string;
  role: Rank | null;
  /** What they did, such as "stopped it". */
  did: string;
}

const REPLY_PHRASES = {
  answer: 'answered this',
  delegate: 'left this to the agent',
  veto: 'vetoed a decision on this',
};

function decisionOfReply({ kind, by, recorded_by, role }: ConsultationReply): PriorDecision[] {
  const name = recorded_by ?? by;
  return kind === 'decide' || name === null ? [] : [{ by: name, role, did: REPLY_PHRASES[kind] }];
}

/** What a new reply on a consultation would undo. */
export function undoneByReply(
  entry: ConsultationView,
  kind: ConsultationReply['kind'],
  events: readonly StageEvent[],
): PriorDecision[] {
  const approvals = events
    .filter((event) => entry.status === 'resolved' && isCoveredBy(event, entry))
    .map(({ by, role, stage }) => ({ by, role, did: `approved the ${stage} with this as it stands` }));
  // A decision is what a delegation or a veto asks for.
  if (kind === 'decide') return approvals;
  const said = entry.state === 'decided' ? vetoBehindDecision(entry) : entry.history.at(-1);
  return [...(said ? decisionOfReply(said) : []), ...approvals];
}

/** What a new verdict on a stage would undo. Approving the spec approves the intent too. */
export function undoneByVerdict({ summaries }: TaskStages, stage: Stage, kind: StageEvent['kind']): PriorDecision[] {
  const reached = summaries.filter((each) => each.stage === stage || (kind === 'approve' && stage === 'spec'));
  return reached.flatMap(({ stage: its, approval, verdict, vetoed }) => {
    const stands = approval === 'approved' ? its === stage : approval === 'stopped' || approval === 'change_requested';
    const vetoes = kind === 'approve' ? vetoed.flatMap((entry) => vetoBehindDecision(entry) ?? []) : [];
    return [
      ...(verdict && stands ? [{ ...verdict, did: describeVerdict(verdict.kind, `the ${its}`) }] : []),
      ...vetoes.flatMap(decisionOfReply).map((veto) => ({ ...veto, did: `vetoed a decision in the ${its}` })),
    ];
  });
}

/** Each answer or veto that another person's word replaced, with that word. */
export function replacedReplies(consultation: Consultation): [ConsultationReply, ConsultationReply][] {
  const said = repliesOf(consultation).filter(({ kind, role }) => kind !== 'decide' && role !== 'agent');
  const nameOf = ({ by, recorded_by }: ConsultationReply): string => recorded_by ?? by ?? '';
  return said.flatMap((reply, index): [ConsultationReply, ConsultationReply][] => {
    const next = said[index + 1];
    return next && reply.kind !== 'delegate' && !isSamePerson(nameOf(reply), nameOf(next)) ? [[reply, next]] : [];
  });
}
