import * as z from 'zod';
import { agentOf } from '@/lib/engine/board/task';
import { list, plain, section } from '@/lib/system/markdown';
import { digest } from '@/lib/system/names';
import { plural } from '@/lib/system/words';
import {
  type ConsultationView,
  consultationViewSchema,
  describeReply,
  rankSchema,
  repliesOf,
  STAGES,
  type Stage,
  speakerOf,
  stageSchema,
  vetoBehindDecision,
  vetoedDecision,
} from './consultation';

export const routeSchema = z.enum(['highway', 'off-road']);
export type Route = z.infer<typeof routeSchema>;

/** What a person, or for a suggestion an agent, said about a task's stages or route. Append-only. */
export const stageEventSchema = z.object({
  kind: z.enum(['highway', 'off-road', 'suggest-off-road', 'approve', 'change', 'stop']),
  stage: stageSchema,
  text: z.string().nullable(),
  /** For an approval: a digest of each entry that it covered, by id. */
  covered: z.record(z.string(), z.string()),
  by: z.string(),
  role: rankSchema,
  at: z.string(),
});
export type StageEvent = z.infer<typeof stageEventSchema>;

const entries = z.array(consultationViewSchema);
const eventSummarySchema = stageEventSchema.omit({ covered: true });

/** The lists are in the order in which to read them: what the agent took upon itself comes first. */
const stageSummarySchema = z.object({
  stage: stageSchema,
  /** `not_needed`: the stage has no round. `lapsed`: what was approved has changed since. */
  approval: z.enum(['not_needed', 'waiting', 'approved', 'lapsed', 'change_requested', 'stopped']),
  verdict: eventSummarySchema.nullable(),
  /** Each stop, and each request for a change that another person set aside, with the verdict that replaced it. */
  lifted: z.array(z.object({ was: eventSummarySchema, by: eventSummarySchema })).default([]),
  /** The entries whose decision replies to a veto, and is not approved yet. */
  vetoed: entries.default([]),
  /** Why it cannot be approved now. */
  obstacles: z.array(z.string()),
  /** Changes with its content. A form carries it, so that nobody approves what they did not see. */
  version: z.string(),
  rounds: z.number(),
  delegated: entries,
  constraints: entries,
  answers: entries,
  facts: entries,
  open: entries,
});
export type StageSummary = z.infer<typeof stageSummarySchema>;

export const taskStagesSchema = z.object({
  task: z.string(),
  stage: stageSchema,
  route: routeSchema,
  /** An agent's suggestion to go off-road, until a person sets the route. */
  suggestion: eventSummarySchema.nullable(),
  summaries: z.array(stageSummarySchema),
});
export type TaskStages = z.infer<typeof taskStagesSchema>;

/** `all` are the task's consultations, and `events` are oldest first. */
export function stagesOf(task: string, all: readonly ConsultationView[], events: readonly StageEvent[]): TaskStages {
  const isInSpec =
    events.some(({ kind }) => kind === 'approve') || all.some(({ stage, round }) => stage === 'spec' && round);
  const routeEvent = routeEventOf(events);
  const suggestion =
    events.slice(routeEvent ? events.indexOf(routeEvent) : 0).findLast(({ kind }) => kind === 'suggest-off-road') ??
    null;
  return {
    task,
    stage: isInSpec ? 'spec' : 'intent',
    route: routeEvent?.kind === 'off-road' ? 'off-road' : 'highway',
    suggestion,
    summaries: STAGES.map((stage) => summaryOf(stage, all, events)),
  };
}

/** Approving the spec ends off-road. */
export const routeEventOf = (events: readonly StageEvent[]): StageEvent | undefined =>
  events.findLast(
    ({ kind, stage }) => kind === 'highway' || kind === 'off-road' || (kind === 'approve' && stage === 'spec'),
  );

const stageOf = ({ stage }: ConsultationView): Stage => stage ?? 'intent';
const digestOf = ({ question, state, answer, weight }: ConsultationView): string =>
  digest(JSON.stringify([question, state, answer, weight]));
const isDelegated = ({ kind, state }: ConsultationView): boolean =>
  kind === 'question' && ['delegated', 'decided', 'vetoed'].includes(state);

/** An agent may repeat the very words that were approved and then vetoed, so a veto's time counts too. */
export const isCoveredBy = ({ covered, at }: StageEvent, entry: ConsultationView): boolean =>
  covered[entry.id] === digestOf(entry) && (vetoBehindDecision(entry)?.at ?? '') <= at;

/** An entry that an approval has to have seen. A side question that is asked later lapses nothing. */
const needsApproval = (entry: ConsultationView): boolean =>
  entry.round !== null || entry.kind === 'constraint' || entry.weight === 'blocking' || isDelegated(entry);

/** The spec rests on the intent, so its approval covers both. */
const entriesUpTo = (stage: Stage, all: readonly ConsultationView[]): ConsultationView[] =>
  all.filter((entry) => stage === 'spec' || stageOf(entry) === 'intent');

export function coverageOf(stage: Stage, all: readonly ConsultationView[]): Record<string, string> {
  const covered = entriesUpTo(stage, all).filter((entry) => needsApproval(entry) || entry.status === 'resolved');
  return Object.fromEntries(covered.map((entry) => [entry.id, digestOf(entry)]));
}

function summaryOf(stage: Stage, all: readonly ConsultationView[], events: readonly StageEvent[]): StageSummary {
  const own = all.filter((entry) => stageOf(entry) === stage);
  const rounds = new Set(own.flatMap(({ round }) => round ?? [])).size;
  // Approving the spec approves the intent under it once more.
  const isVerdict = (event: StageEvent): boolean =>
    event.kind === 'approve'
      ? event.stage === stage || event.stage === 'spec'
      : ['change', 'stop'].includes(event.kind) && event.stage === stage;
  const verdicts = events.filter(isVerdict);
  const verdict = verdicts.at(-1) ?? null;
  const vetoed = own.filter(
    (entry) => vetoBehindDecision(entry) && !verdicts.some((event) => isCoveredBy(event, entry)),
  );
  const isNeeded = rounds > 0 || vetoed.length > 0 || own.some(({ carried_over }) => carried_over);
  const vetoTimes = entriesUpTo(stage, all).flatMap((entry) => vetoBehindDecision(entry)?.at ?? []);
  const carried = stage === 'intent' ? all.filter(({ carried_over, state }) => carried_over && state === 'open') : [];
  return {
    stage,
    approval: approvalOf(verdict, entriesUpTo(stage, all), all, isNeeded),
    verdict,
    lifted: liftedAmong(verdicts),
    vetoed,
    obstacles: obstaclesOf(stage, entriesUpTo(stage, all)),
    version: digest(JSON.stringify(coverageOf(stage, all)) + vetoTimes.join()),
    rounds,
    delegated: own.filter(isDelegated),
    constraints: own.filter(({ kind }) => kind === 'constraint'),
    answers: own.filter(({ kind, state }) => kind === 'question' && state === 'answered'),
    facts: own.filter(({ kind }) => kind === 'fact'),
    open: [...own.filter(({ state }) => state === 'open'), ...carried],
  };
}

function liftedAmong(verdicts: readonly StageEvent[]): StageSummary['lifted'] {
  return verdicts.flatMap((was, index) => {
    const by = verdicts[index + 1];
    if (!by || was.kind === 'approve') return [];
    return was.by !== by.by || (was.kind === 'stop' && by.kind !== 'stop') ? [{ was, by }] : [];
  });
}

function approvalOf(
  verdict: StageEvent | null,
  covered: readonly ConsultationView[],
  all: readonly ConsultationView[],
  isNeeded: boolean,
): StageSummary['approval'] {
  if (verdict?.kind === 'stop') return 'stopped';
  if (verdict?.kind === 'change') return 'change_requested';
  if (!verdict) return isNeeded ? 'waiting' : 'not_needed';
  const hasChanged = (entry: ConsultationView): boolean =>
    Object.hasOwn(verdict.covered, entry.id) ? !isCoveredBy(verdict, entry) : needsApproval(entry);
  // A published entry can be taken away, and its round with it.
  const ids = new Set(all.map(({ id }) => id));
  if (Object.keys(verdict.covered).some((id) => !ids.has(id))) return 'lapsed';
  return !covered.some(hasChanged) ? 'approved' : isNeeded ? 'lapsed' : 'not_needed';
}

function obstaclesOf(stage: Stage, all: readonly ConsultationView[]): string[] {
  const count = (test: (entry: ConsultationView) => boolean): number => all.filter(test).length;
  const vetoes = count(({ state }) => state === 'vetoed');
  const [blocking, unclassified] = ['blocking', null].map((wanted) =>
    stage === 'spec' ? count(({ state, weight }) => state === 'open' && weight === wanted) : 0,
  );
  return [
    vetoes && `The agent has not acted on ${plural(vetoes, 'veto', 'vetoes')}.`,
    blocking && `${plural(blocking, 'blocking question is', 'blocking questions are')} neither answered nor delegated.`,
    unclassified && `${plural(unclassified, 'question')} from the intent must be classified as blocking or deferrable.`,
  ].filter((obstacle) => typeof obstacle === 'string');
}

/** The wording that the terminal, Markdown and the pages share. */
export const APPROVAL_WORDS: Record<StageSummary['approval'], string> = {
  not_needed: 'needs no approval',
  waiting: 'waits for approval',
  approved: 'is approved',
  lapsed: 'has changed since it was approved',
  change_requested: 'has to be changed',
  stopped: 'was stopped',
};

export const RISK_WORDS: Record<NonNullable<ConsultationView['risk']>, string> = {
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

export function describeApproval({ stage, approval, verdict }: StageSummary): string {
  const said = verdict && approval !== 'not_needed' ? ` (${verdict.by}${verdict.text ? `: ${verdict.text}` : ''})` : '';
  return `The ${stage} ${APPROVAL_WORDS[approval]}${said}.`;
}

/** With what stands in the way, where there is something to approve. */
export function describeStage(summary: StageSummary): string {
  return [
    describeApproval(summary),
    ...(summary.approval === 'not_needed' ? [] : summary.obstacles),
    ...summary.lifted.map((each) => describeLifted(summary.stage, each)),
  ].join(' ');
}

const inBrackets = (text: string | null): string => (text ? ` (${text})` : '');
const VERDICT_VERBS: Record<string, string> = { approve: 'approved', change: 'asked for a change to', stop: 'stopped' };
export const describeVerdict = (kind: string, what: string): string => `${VERDICT_VERBS[kind]} ${what}`;

export const describeLifted = (stage: string, { was, by }: StageSummary['lifted'][number]): string =>
  `${was.by} ${describeVerdict(was.kind, `the ${stage}`)}${inBrackets(was.text)}, and ${by.by} then ${describeVerdict(by.kind, 'it')}${inBrackets(by.text)}.`;

/** Where an entry stands. A decision that replies to a veto comes with that veto. */
export function describeState(entry: ConsultationView): string {
  const { kind, state, weight, source, risk, answer, question } = entry;
  const replies = repliesOf(entry);
  const [last, veto] = [replies.at(-1), vetoBehindDecision(entry)];
  if (kind === 'fact' && answer === question) return `Source: ${source}`;
  if (state === 'open' || !last) return `Open, ${weight ?? 'not classified yet'}.`;
  if (risk && state === 'decided' && replies.length === 1)
    return `Proposed by ${speakerOf(last)}, against ${RISK_WORDS[risk]}.`;
  if (!veto) return describeReply(last);
  return `${speakerOf(veto)} vetoed “${vetoedDecision(entry, veto)?.text}”, and wants “${veto.text}”. Then ${describeReply(last)}`;
}

export function summaryMarkdown(task: string, summary: StageSummary): string {
  const parts = SUMMARY_PARTS.flatMap(([key, title]) =>
    section(
      title,
      list(summary[key].map((entry) => `**${plain(entry.question)}** ${plain(describeState(entry))} (${entry.id})`)),
    ),
  );
  const head = [`# ${summary.stage === 'intent' ? 'Intent' : 'Spec'} of ${plain(task)}`, plain(describeStage(summary))];
  return `${[...head, ...(parts.length > 0 ? parts : ['Nothing was asked at this stage.'])].join('\n\n')}\n`;
}

export const suggesterOf = ({ by, role }: NonNullable<TaskStages['suggestion']>): string =>
  role === 'agent' ? agentOf(by) : by;
