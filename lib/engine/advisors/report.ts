import { list, plain, section, table } from '@/lib/system/markdown';
import {
  answersOf,
  CALL_WORDS,
  fallbackInWords,
  participationInWords,
  RUN_WORDS,
  type RunWithOutcome,
  usageInWords,
} from './outcome';

const document = (blocks: string[]): string => `${blocks.join('\n\n')}\n`;
const bullets = (items: readonly string[]): string[] => list(items.map(plain));
const orNone = (blocks: string[]): string[] => (blocks.length > 0 ? blocks : ['None recorded.']);

function conclusionOf(run: RunWithOutcome): string[] {
  const { decision, confidence } = run.outcome;
  return [
    decision ? `${plain(decision)} (Confidence, as the model gave it: ${confidence}.)` : 'No conclusion was reached.',
    `**${RUN_WORDS[run.status]}.** ${participationInWords(run)} ${run.stopped ?? ''} This is advice, and nothing in it was verified.`,
    ...bullets(run.fallbacks.map(fallbackInWords)),
  ];
}

export function summaryMarkdown(run: RunWithOutcome): string {
  const material = run.outcome.disagreements.filter(({ material }) => material);
  return document([
    `# ${plain(run.question)}`,
    ...conclusionOf(run),
    ...section('Still disputed', bullets(material.map(({ topic }) => topic))),
    ...section('Verify first', bullets(run.outcome.verification.slice(0, 3))),
  ]);
}

export function reportMarkdown(run: RunWithOutcome): string {
  const { participants, agreements, disagreements, risks, verification, open_questions, usage } = run.outcome;
  const evidence = answersOf(run).flatMap(({ executor, role, position }) =>
    position
      ? [
          `### ${plain(`${executor} (${role})`)}`,
          plain(position.conclusion),
          ...table(
            ['Claim', 'Evidence'],
            position.claims.map(({ claim, evidence }) => [claim, evidence || 'None given']),
          ),
          ...bullets(position.assumptions.map((each) => `Assumes: ${each}`)),
          ...bullets(position.disagreements.map((each) => `Objects: ${each}`)),
        ]
      : [],
  );
  const disputes = disagreements.flatMap(({ topic, material, positions }) => [
    `### ${plain(topic)}${material ? '' : ' (not material)'}`,
    ...bullets(positions.map(({ advisor, stance }) => `${advisor}: ${stance}`)),
  ]);
  return document([
    `# ${plain(run.question)}`,
    ...section('Conclusion', conclusionOf(run)),
    ...section('Participants', [
      ...table(
        ['Executor', 'Provider', 'Role', 'Status'],
        participants.map(({ executor, provider, role, status }) => [executor, provider ?? 'unknown', role, status]),
      ),
      `Moderator: ${plain(run.moderator ?? 'the calling agent')}.`,
    ]),
    ...section('Evidence', orNone(evidence)),
    ...section('Agreements', orNone(bullets(agreements))),
    ...section('Disagreements', orNone(disputes)),
    ...section('Risks', orNone(bullets(risks))),
    ...section('Recommended verification', orNone(bullets(verification))),
    ...section('Open questions', bullets(open_questions)),
    ...section('Run trace', [
      ...table(
        ['Call', 'Round', 'Executor', 'Started', 'Ended', 'Result', 'Usage'],
        run.calls.map(({ id, round, executor, seat, started, ended, status, error, usage }) => [
          ...[id, round, seat ? executor : `${executor} (moderator)`, started, ended],
          [CALL_WORDS[status], error].filter(Boolean).join(': '),
          usageInWords(usage),
        ]),
      ),
      `In all: ${plain(usageInWords(usage))}.`,
    ]),
  ]);
}
