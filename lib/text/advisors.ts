import type * as z from 'zod';
import { NONE_DECLARED } from '@/lib/engine/advisors/executors';
import {
  CALL_WORDS,
  fallbackInWords,
  KIND_WORDS,
  lastCallPerSeat,
  participationInWords,
  RUN_WORDS,
  type RunWithOutcome,
  usageInWords,
} from '@/lib/engine/advisors/outcome';
import type { adviceResultSchema } from '@/lib/operations/advisors/consult';
import type { listExecutors, pickExecutor } from '@/lib/operations/advisors/executors';
import type { previewSchema } from '@/lib/operations/advisors/prepare';
import type { listAdvice } from '@/lib/operations/advisors/runs';
import type { OutputOf } from '@/lib/operations/operation';
import { oneLine } from '@/lib/system/words';
import { columns, headerRow, paint, plain, plainLines, section } from './format';

type Listed = OutputOf<typeof listExecutors>;

const NONE = [`${NONE_DECLARED.message} ${NONE_DECLARED.next}`];
const bullets = (items: readonly string[]): string[] => items.map((item) => `  - ${plain(item)}`);

export function renderExecutors({ executors, ai_assist }: Listed): string[] {
  if (executors.length === 0) return NONE;
  const rows = executors.map(({ name, adapter, provider, model, modes, read_only, budget, health }) =>
    [
      name,
      adapter,
      provider ?? 'unknown',
      model ?? 'its default',
      modes.join(','),
      read_only,
      budget,
      health.state,
    ].map(plain),
  );
  const head = headerRow('name', 'adapter', 'provider', 'model', 'modes', 'read-only', 'budget', 'health');
  return [...columns([head, ...rows]), '', `ai_assist is ${ai_assist}.`];
}

export function renderHealth({ executors, ai_assist }: Listed): string[] {
  if (executors.length === 0) return NONE;
  const marks = {
    usable: paint('green', 'OK'),
    untested: '..',
    failing: paint('yellow', '!!'),
    unusable: paint('red', 'XX'),
  };
  return [
    ...columns(
      executors.map(({ name, health: { state, why, next } }) => [
        marks[state],
        name,
        plain(`${state}: ${why}. ${next ?? ''}`),
      ]),
    ),
    ...(ai_assist === 'off' ? ['', 'ai_assist is off, so none of them is called.'] : []),
  ];
}

export const renderPick = ({ chosen, why, weighed }: OutputOf<typeof pickExecutor>): string[] => [
  chosen ? `${paint('bold', chosen)}: ${plain(why)}` : why,
  ...columns(
    weighed.map(({ name, matched, passed_over }) => [
      name,
      plain(passed_over ? `passed over: ${passed_over}` : matched.join(', ') || 'no keyword'),
    ]),
    '  ',
  ),
];

export function renderAdviceList({ runs, next }: OutputOf<typeof listAdvice>): string[] {
  if (runs.length === 0) return ['No model has been asked yet.'];
  const rows = runs.map(({ id, kind, status, outcome, question }) => [
    id,
    kind,
    status,
    outcome.mode ?? '',
    oneLine(question).slice(0, 60),
  ]);
  return [...columns(rows), ...(next ? [`There are more: add --page ${next}.`] : [])];
}

export function renderAdvice(run: RunWithOutcome): string[] {
  const { decision, confidence, agreements, disagreements, risks, verification, open_questions, usage } = run.outcome;
  const answers = lastCallPerSeat(run).flatMap(({ executor, provider, role, status, error, text, position }) =>
    section(plain(`${executor} (${[provider ?? 'unknown provider', role].filter(Boolean).join(', ')})`), [
      ...(error ? [`  ${CALL_WORDS[status]}: ${plain(error)}`] : []),
      ...(position || text ? plainLines(position?.conclusion ?? text, '  ') : []),
    ]),
  );
  const disputes = disagreements.map(
    ({ topic, positions }) => `${topic}: ${positions.map(({ advisor, stance }) => `${advisor}: ${stance}`).join('; ')}`,
  );
  return [
    `${KIND_WORDS[run.kind]} ${run.id}: ${RUN_WORDS[run.status].toLowerCase()}. ${participationInWords(run)} ${run.stopped ?? ''}`.trimEnd(),
    ...run.fallbacks.map((each) => plain(fallbackInWords(each))),
    ...section(`Conclusion (its confidence: ${confidence})`, decision ? plainLines(decision, '  ') : []),
    ...answers,
    ...section('Agreements', bullets(agreements)),
    ...section('Disagreements', bullets(disputes)),
    ...section('Risks', bullets(risks)),
    ...section('Verify', bullets(verification)),
    ...section('Open questions', bullets(open_questions)),
    ...section('What it left changed', run.diff === null ? [] : plainLines(run.diff || 'Nothing.')),
    '',
    paint('dim', `A model's words, not verified. ${usageInWords(usage)}.`),
  ];
}

export const renderPrompts = ({ disclosure, prompts }: z.infer<typeof previewSchema>): string[] => [
  'Nothing was sent.',
  ...disclosure,
  ...prompts.flatMap(({ executor, prompt }) => section(`For ${executor}`, plainLines(prompt))),
];

export function renderConsulted(consulted: z.infer<typeof adviceResultSchema>): string[] {
  const { run, folder, to_moderate } = consulted;
  if (!run) return renderPrompts(consulted);
  if (!to_moderate) return [...renderAdvice(run), `Its files are in ${folder}.`];
  return [
    `Council ${run.id} waits for your ruling. ${participationInWords(run)}`,
    '',
    ...plainLines(to_moderate),
    '',
    `Give it to "deck advisor moderate ${run.id} FILE", with "-" for stdin.`,
  ];
}
