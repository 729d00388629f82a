import { askerOf, type ConsultationView, describeReply, offeredOptions } from '@/lib/engine/consultations/consultation';
import {
  describeStage,
  describeState,
  SUMMARY_PARTS,
  suggesterOf,
  type TaskStages,
} from '@/lib/engine/consultations/stages';
import type { askQuestion } from '@/lib/operations/consultations/new';
import type { searchSettled, showConsultation } from '@/lib/operations/consultations/show';
import type { askRound } from '@/lib/operations/consultations/stages';
import type { OutputOf } from '@/lib/operations/operation';
import { formatSource } from '@/lib/system/errors';
import { plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, section } from './format';

type Matches = OutputOf<typeof searchSettled>;
type Detail = OutputOf<typeof showConsultation>;

const truncate = (text: string, most: number): string =>
  plain(text).length > most ? `${plain(text).slice(0, most - 1)}…` : plain(text);
const indentedText = (text: string | null): string[] => text?.split('\n').map((line) => `  ${plain(line)}`) ?? [];

export function renderList(consultations: ConsultationView[]): string[] {
  if (consultations.length === 0) return ['None.'];
  return columns(
    consultations.map(({ id, kind, state, weight, task, _origin, question }) => [
      id,
      state,
      kind === 'question' ? (weight ?? 'unclassified') : kind,
      plain(task ?? '–'),
      _origin,
      truncate(question, 90),
    ]),
  );
}

export function renderConsultation(consultation: Detail): string[] {
  const { id, question, context, history, folded, recommendation, recommendation_reason, options } = consultation;
  const facts = [
    ['id', id],
    ['standing', describeState(consultation)],
    ['task', consultation.task && `${consultation.task}, at the ${consultation.stage ?? 'intent'} stage`],
    ['round', consultation.round],
    ['unblocks', consultation.decision],
    ['changes', consultation.affects.join(', ')],
    ['owner', consultation.owner],
    ['asked', `${consultation.asked_at}${consultation.asked_by ? ` by ${askerOf(consultation)}` : ''}`],
    ['on the board', consultation.deferred_to],
    ['kept in', consultation._origin === 'local' ? "this workspace's records" : consultation._path],
  ];
  return [
    paint('bold', plain(question)),
    ...columns(
      facts.flatMap(([name, value]) => (name && value ? [[name, plain(value)]] : [])),
      '  ',
    ),
    ...section(
      'Recommended',
      indentedText(recommendation && [recommendation, recommendation_reason].filter(Boolean).join(': ')),
    ),
    ...section(
      'Options',
      options.length > 0
        ? columns(
            offeredOptions(consultation).map(({ value, description }) => [plain(value), plain(description ?? '')]),
            '  ',
          )
        : [],
    ),
    ...section('Context', indentedText(context)),
    ...section(
      'History',
      history.length > 1 ? history.map((reply) => `  ${reply.at}  ${plain(describeReply(reply))}`) : [],
    ),
    ...section(
      'Folded',
      folded.map(({ kind, pack, file }) => `  as a ${kind}: ${file} in ${pack}`),
    ),
    ...renderSuggestion(consultation),
  ];
}

function renderSuggestion({ id, suggestion }: Detail): string[] {
  if (!suggestion) return [];
  return [
    '',
    `It might become a ${suggestion.as}, since ${suggestion.why}:`,
    paint('cyan', `  deck ask fold ${id} --as ${suggestion.as} --into PACK`),
  ];
}

export function renderUpdate(consultation: Detail): string[] {
  const earlier = consultation.history.at(-2);
  return [
    `${consultation.id}: ${plain(describeState(consultation))}`,
    ...(earlier?.kind === 'answer' ? [paint('dim', `Kept in its history: ${plain(describeReply(earlier))}`)] : []),
    ...(consultation.state === 'answered' ? renderSuggestion(consultation) : []),
  ];
}

function matchLines({ matches }: Matches): string[] {
  return matches.flatMap(({ kind, title, text, id, source }) => [
    `  ${kind.replace('_', ' ')}: ${truncate(title, 120)}  ${paint('dim', source ? formatSource(source) : (id ?? ''))}`,
    ...(text ? [`      ${truncate(text, 240)}`] : []),
  ]);
}

const unsearched = ({ problems }: Matches): string[] => listSection('Not searched', problems);

export function renderMatches(found: Matches): string[] {
  return [
    ...(found.matches.length > 0 ? matchLines(found) : ['Nothing that is written down matches.']),
    ...unsearched(found),
  ];
}

export function renderAsked(asked: OutputOf<typeof askQuestion>): string[] {
  const head = asked.already
    ? [
        `This was asked before, as ${asked.id}, so nothing was filed. Add --again to ask anew.`,
        `  ${plain(describeState(asked))}`,
      ]
    : [
        plain(`Filed ${asked.id} (${asked.weight})${asked.task ? ` for ${asked.task}` : ''}.`),
        paint('dim', `Go on with other work, or wait: deck ask wait ${asked.id}`),
      ];
  return [...head, ...section('This may have settled it already', matchLines(asked)), ...unsearched(asked)];
}

export const renderEntries = (entries: readonly ConsultationView[]): string[] =>
  entries.flatMap((entry) => [
    `  ${plain(entry.question)}  ${paint('dim', entry.id)}`,
    `      ${plain(describeState(entry))}`,
  ]);

export function renderRound({ round, task, stage, route, questions }: OutputOf<typeof askRound>): string[] {
  const count = plural(questions.length, 'question');
  const head = round
    ? `Filed ${count} for the ${stage} of ${task} (${route}), as ${round}.`
    : `The intent of ${task} has had its round. Kept ${count} open, for the spec to classify.`;
  return [
    head,
    ...renderEntries(questions),
    paint(
      'dim',
      round ? `Wait for the answers: deck ask wait ${round}` : 'Later: deck ask classify ID blocking|deferrable',
    ),
  ];
}

export function renderStageStatus({ task, stage, route, suggestion, summaries }: TaskStages): string[] {
  return [
    `${plain(task)} is at the ${stage} stage, ${route === 'highway' ? 'on the highway' : 'off-road'}.`,
    ...(suggestion ? [plain(`${suggesterOf(suggestion)} suggests off-road: ${suggestion.text}`)] : []),
    ...summaries.map((summary) => plain(describeStage(summary))),
  ];
}

export function renderStages(stages: TaskStages): string[] {
  const parts = stages.summaries.flatMap((summary) =>
    SUMMARY_PARTS.flatMap(([key, title]) => section(`${title} (${summary.stage})`, renderEntries(summary[key]))),
  );
  return [...renderStageStatus(stages), ...parts];
}
