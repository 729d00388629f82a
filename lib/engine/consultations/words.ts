import { list, plain, section } from '@/lib/system/markdown';
import type { Shown } from './consultation';
import type { Summary } from './stages';
import { describeTurn } from './turns';

/** The wording that the terminal, Markdown and the pages share. */
export const APPROVAL_WORDS: Record<Summary['approval'], string> = {
  not_needed: 'needs no approval',
  waiting: 'waits for approval',
  approved: 'is approved',
  lapsed: 'has changed since it was approved',
  change_requested: 'has to be changed',
  stopped: 'was stopped',
};

export const RISK_WORDS: Record<NonNullable<Shown['risk']>, string> = {
  'data-loss': 'data loss',
  security: 'security',
  'breaks-result': 'breaking the requested result',
};

export const SUMMARY_PARTS = [
  ['delegated', 'Delegated decisions'],
  ['constraints', 'Proposed constraints'],
  ['answers', 'Answers'],
  ['facts', 'Verified facts'],
  ['open', 'Open questions'],
] as const;

export function describeApproval({ stage, approval, verdict }: Summary): string {
  const said = verdict && approval !== 'not_needed' ? ` (${verdict.by}${verdict.text ? `: ${verdict.text}` : ''})` : '';
  return `The ${stage} ${APPROVAL_WORDS[approval]}${said}.`;
}

/** With what stands in the way, where there is something to approve. */
export function describeStage(summary: Summary): string {
  return [describeApproval(summary), ...(summary.approval === 'not_needed' ? [] : summary.obstacles)].join(' ');
}

/** Where an entry stands, in one sentence. */
export function describeStanding({
  kind,
  state,
  weight,
  source,
  risk,
  history,
  answer,
  answered_by,
  question,
}: Shown): string {
  const last = history.at(-1);
  if (kind === 'fact' && answer === question) return `Source: ${source}`;
  if (state === 'open') return `Open, ${weight ?? 'not classified yet'}.`;
  if (risk && state === 'decided' && history.length === 1)
    return `Proposed by ${answered_by}, against ${RISK_WORDS[risk]}.`;
  return last && state !== 'answered' ? describeTurn(last) : `${answered_by ?? 'Somebody'} answered: ${answer}`;
}

export function summaryMarkdown(task: string, summary: Summary): string {
  const parts = SUMMARY_PARTS.flatMap(([key, title]) =>
    section(
      title,
      list(summary[key].map((entry) => `**${plain(entry.question)}** ${plain(describeStanding(entry))} (${entry.id})`)),
    ),
  );
  const head = [`# ${summary.stage === 'intent' ? 'Intent' : 'Spec'} of ${plain(task)}`, plain(describeStage(summary))];
  return `${[...head, ...(parts.length > 0 ? parts : ['Nothing was asked at this stage.'])].join('\n\n')}\n`;
}
