import { agentOf } from '@/lib/engine/board/task';
import { list, plain, section } from '@/lib/system/markdown';
import type { Shown } from './consultation';
import type { Course, Summary } from './stages';
import { describeTurn, earlierTurns, speakerOf, standingVeto, vetoedBy } from './turns';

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
  return [
    describeApproval(summary),
    ...(summary.approval === 'not_needed' ? [] : summary.obstacles),
    ...summary.lifted.map((each) => describeLifted(summary.stage, each)),
  ].join(' ');
}

const inBrackets = (text: string | null): string => (text ? ` (${text})` : '');
const VERDICT_VERBS: Record<string, string> = { approve: 'approved', change: 'asked for a change to', stop: 'stopped' };
export const describeVerdict = (kind: string, what: string): string => `${VERDICT_VERBS[kind]} ${what}`;

export const describeLifted = (stage: string, { was, by }: Summary['lifted'][number]): string =>
  `${was.by} ${describeVerdict(was.kind, `the ${stage}`)}${inBrackets(was.text)}, and ${by.by} then ${describeVerdict(by.kind, 'it')}${inBrackets(by.text)}.`;

/** Where an entry stands. A decision that replies to a veto comes with that veto. */
export function describeStanding(entry: Shown): string {
  const { kind, state, weight, source, risk, answer, question } = entry;
  const turns = earlierTurns(entry);
  const [last, veto] = [turns.at(-1), standingVeto(entry)];
  if (kind === 'fact' && answer === question) return `Source: ${source}`;
  if (state === 'open' || !last) return `Open, ${weight ?? 'not classified yet'}.`;
  if (risk && state === 'decided' && turns.length === 1)
    return `Proposed by ${speakerOf(last)}, against ${RISK_WORDS[risk]}.`;
  if (!veto) return describeTurn(last);
  return `${speakerOf(veto)} vetoed “${vetoedBy(entry, veto)?.text}”, and wants “${veto.text}”. Then ${describeTurn(last)}`;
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

export const suggesterOf = ({ by, role }: NonNullable<Course['suggestion']>): string =>
  role === 'agent' ? agentOf(by) : by;
