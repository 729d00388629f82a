import type { Bundle } from '@/lib/engine/bundles/schema';
import { VERDICT_WORDS } from '@/lib/engine/bundles/words';
import type { Consultation, Turn } from '@/lib/engine/consultations/consultation';
import { askerOf, describeTurn, earlierTurns, speakerOf } from '@/lib/engine/consultations/turns';
import type { Verdict } from '@/lib/engine/verdict/schema';
import type { Happening } from './happening';

const CAVEATS_TOLD = 5;

export function verdictChanged({ task, verdict }: Bundle, previous: Verdict['state'], address: string): Happening {
  const { state, ready, headline, blockers, qualifiers, heads } = verdict;
  return {
    topic: 'verdict.changed',
    at: new Date().toISOString(),
    task: task.id,
    summary: `${task.id} is ${VERDICT_WORDS[state]}, and was ${VERDICT_WORDS[previous]}`,
    lines: [
      task.title === task.id ? '' : task.title,
      headline,
      ...(ready ? qualifiers.slice(0, CAVEATS_TOLD) : []),
    ].filter(Boolean),
    url: `${address}/bundles/${encodeURIComponent(task.id)}`,
    data: {
      title: task.title,
      state,
      previous,
      ready,
      headline,
      heads,
      qualifiers,
      blockers: blockers.map(({ id }) => id),
    },
  };
}

/** A consultation's filing, then each turn. It only ever grows. Null stands for a step that needs nobody's eye. */
export function stepsOf(consultation: Consultation, address: string): (Happening | null)[] {
  const { id, task, kind, question, weight, owner, options, recommendation, asked_by, asked_at } = consultation;
  const on = task ? ` on ${task}` : '';
  const common = { task, url: `${address}/questions/${encodeURIComponent(id)}` };
  const data = { id, question, weight, owner };
  const asked: Happening = {
    ...common,
    topic: 'question.asked',
    at: asked_at,
    summary: `${askerOf(consultation) ?? 'Somebody'} asks ${owner ? `${owner} ` : ''}a ${weight === 'blocking' ? 'blocking ' : ''}question${on}`,
    lines: [question, ...options.map((option) => `• ${option}${option === recommendation ? ' (recommended)' : ''}`)],
    data: { ...data, options, recommendation, by: asked_by },
  };
  const said = (turn: Turn): Happening => ({
    ...common,
    topic: turn.kind === 'decide' ? 'decision.made' : 'question.answered',
    at: turn.at,
    summary: `${SUMMARIES[turn.kind](speakerOf(turn))}${on}`,
    lines: turn.text === question ? [question] : [question, describeTurn(turn)],
    data: { ...data, turn: turn.kind, text: turn.text, by: turn.by, role: turn.role },
  });
  return [
    // One that was carried over to the spec is not to be asked yet.
    kind === 'question' && !consultation.carried_over ? asked : null,
    ...earlierTurns(consultation).map((turn, index) => (kind === 'fact' && index === 0 ? null : said(turn))),
  ];
}

const SUMMARIES: Record<Turn['kind'], (who: string) => string> = {
  answer: (who) => `${who} answered a question`,
  delegate: (who) => `${who} left a question to the agent`,
  decide: (who) => `${who} made a decision that awaits a veto`,
  veto: (who) => `${who} vetoed a decision`,
};
