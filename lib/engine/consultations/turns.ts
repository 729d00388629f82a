import { agentOf } from '@/lib/engine/board/task';
import { DeckError } from '@/lib/system/errors';
import { type Consultation, type State, stateOf, type Turn } from './consultation';

const ALLOWED: Record<Turn['kind'], readonly State[]> = {
  answer: ['open', 'delegated', 'decided', 'vetoed', 'answered'],
  delegate: ['open', 'answered'],
  decide: ['delegated', 'decided', 'vetoed'],
  veto: ['decided', 'vetoed'],
};

const REFUSALS: Record<Turn['kind'], (id: string) => [string, string]> = {
  answer: (id) => ['', id],
  delegate: (id) => ['It is with the agent already.', `To overrule the agent, run "deck ask veto ${id} TEXT".`],
  decide: (id) => [
    'Nobody has delegated this, so an agent cannot answer it.',
    `Wait for a person: "deck ask wait ${id}".`,
  ],
  veto: (id) => ['No decision of an agent stands here.', `To answer it, run "deck ask resolve ${id} TEXT".`],
};

/** The consultation after somebody has had their say. */
export function withTurn(before: Consultation, turn: Turn): Consultation {
  if (!ALLOWED[turn.kind].includes(stateOf(before))) throw new DeckError('conflict', ...REFUSALS[turn.kind](before.id));
  if (before.kind !== 'question' && turn.kind === 'delegate') {
    throw new DeckError('refused', `This is a ${before.kind}, not a question.`, 'There is nothing to delegate.');
  }
  const history = [...earlierTurns(before), turn];
  if (turn.kind === 'answer' || turn.kind === 'decide') {
    return {
      ...before,
      history,
      status: 'resolved',
      answer: turn.text,
      answered_at: turn.at,
      answered_by: authorOf(turn),
    };
  }
  return { ...before, history, status: 'open', answer: null, answered_at: null, answered_by: null };
}

/** An answer that was typed into a published file has no turn yet, and must not be lost. */
export function earlierTurns({ history, answer, answered_at, answered_by, asked_at }: Consultation): Turn[] {
  if (answer === null || history.at(-1)?.text === answer) return history;
  return [
    ...history,
    { kind: 'answer', text: answer, by: answered_by, recorded_by: null, role: null, at: answered_at ?? asked_at },
  ];
}

/** Changes whenever somebody has had their say. A form carries it, so that it cannot overwrite what it never showed. */
export const versionOf = (consultation: Consultation): number => earlierTurns(consultation).length;

const SAID: Record<Turn['kind'], string> = {
  answer: 'answered',
  delegate: 'left it to the agent',
  decide: 'decided',
  veto: 'vetoed that',
};

/** Only an agent decides, whichever credential it has. */
export const authorOf = ({ kind, by, role }: Turn): string | null =>
  kind === 'decide' || role === 'agent' ? agentOf(by) : by;

/** With whoever put the words into another's mouth. */
export const speakerOf = (turn: Turn): string =>
  `${authorOf(turn) ?? 'Somebody'}${turn.recorded_by ? ` (recorded by ${turn.recorded_by})` : ''}`;

export const askerOf = ({ asked_by, asked_as }: Consultation): string | null =>
  asked_as === 'agent' ? agentOf(asked_by) : asked_by;

export const describeTurn = (turn: Turn): string =>
  `${speakerOf(turn)} ${SAID[turn.kind]}${turn.text ? `: ${turn.text}` : '.'}`;

/** The veto to which the agent's present decision replies. deck cannot tell whether it follows it; a person can. */
export function standingVeto(consultation: Consultation): Turn | undefined {
  const said = consultation.history.findLast(({ kind }) => kind !== 'decide');
  return said?.kind === 'veto' && stateOf(consultation) === 'decided' ? said : undefined;
}

/** The decision that a veto overruled. */
export const vetoedBy = ({ history }: Consultation, veto: Turn): Turn | undefined =>
  history.slice(0, history.indexOf(veto)).findLast(({ kind }) => kind === 'decide');

export function requireVersion(consultation: Consultation, seen: number | undefined): void {
  const last = earlierTurns(consultation).at(-1);
  if (seen === undefined || seen === versionOf(consultation) || !last) return;
  throw new DeckError(
    'conflict',
    `Somebody was quicker. ${describeTurn(last)}`,
    'Read it, and send yours again if it should replace theirs.',
  );
}
