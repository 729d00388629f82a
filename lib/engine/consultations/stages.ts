import * as z from 'zod';
import { digest } from '@/lib/system/names';
import { plural } from '@/lib/system/words';
import { rankSchema, type Shown, STAGES, type Stage, shownSchema, stageSchema } from './consultation';
import { standingVeto } from './turns';

export const routeSchema = z.enum(['highway', 'off-road']);
export type Route = z.infer<typeof routeSchema>;

/** What a person, or for a suggestion an agent, said about a task's course. Append-only. */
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

const entries = z.array(shownSchema);
const saidSchema = stageEventSchema.omit({ covered: true });

/** The lists are in the order in which to read them: what the agent took upon itself comes first. */
export const summarySchema = z.object({
  stage: stageSchema,
  /** `not_needed`: the stage has no round. `lapsed`: what was approved has changed since. */
  approval: z.enum(['not_needed', 'waiting', 'approved', 'lapsed', 'change_requested', 'stopped']),
  verdict: saidSchema.nullable(),
  /** Each stop, and each request for a change that another person set aside, with the verdict that replaced it. */
  lifted: z.array(z.object({ was: saidSchema, by: saidSchema })).default([]),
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
export type Summary = z.infer<typeof summarySchema>;

export const courseSchema = z.object({
  task: z.string(),
  stage: stageSchema,
  route: routeSchema,
  /** An agent's suggestion to go off-road, until a person sets the route. */
  suggestion: saidSchema.nullable(),
  summaries: z.array(summarySchema),
});
export type Course = z.infer<typeof courseSchema>;

/** `all` are the task's consultations, and `events` are oldest first. */
export function courseOf(task: string, all: readonly Shown[], events: readonly StageEvent[]): Course {
  const isInSpec =
    events.some(({ kind }) => kind === 'approve') || all.some(({ stage, round }) => stage === 'spec' && round);
  const turn = routeEventOf(events);
  const suggestion =
    events.slice(turn ? events.indexOf(turn) : 0).findLast(({ kind }) => kind === 'suggest-off-road') ?? null;
  return {
    task,
    stage: isInSpec ? 'spec' : 'intent',
    route: turn?.kind === 'off-road' ? 'off-road' : 'highway',
    suggestion,
    summaries: STAGES.map((stage) => summaryOf(stage, all, events)),
  };
}

/** Approving the spec ends off-road. */
export const routeEventOf = (events: readonly StageEvent[]): StageEvent | undefined =>
  events.findLast(
    ({ kind, stage }) => kind === 'highway' || kind === 'off-road' || (kind === 'approve' && stage === 'spec'),
  );

const stageOf = ({ stage }: Shown): Stage => stage ?? 'intent';
const digestOf = ({ question, state, answer, weight }: Shown): string =>
  digest(JSON.stringify([question, state, answer, weight]));
const isDelegated = ({ kind, state }: Shown): boolean =>
  kind === 'question' && ['delegated', 'decided', 'vetoed'].includes(state);

/** An agent may repeat the very words that were approved and then vetoed, so a veto's time counts too. */
export const isCoveredBy = ({ covered, at }: StageEvent, entry: Shown): boolean =>
  covered[entry.id] === digestOf(entry) && (standingVeto(entry)?.at ?? '') <= at;

/** An entry that an approval has to have seen. A side question that is asked later lapses nothing. */
const isWeighty = (entry: Shown): boolean =>
  entry.round !== null || entry.kind === 'constraint' || entry.weight === 'blocking' || isDelegated(entry);

/** The spec rests on the intent, so its approval covers both. */
const under = (stage: Stage, all: readonly Shown[]): Shown[] =>
  all.filter((entry) => stage === 'spec' || stageOf(entry) === 'intent');

export function coverageOf(stage: Stage, all: readonly Shown[]): Record<string, string> {
  const covered = under(stage, all).filter((entry) => isWeighty(entry) || entry.status === 'resolved');
  return Object.fromEntries(covered.map((entry) => [entry.id, digestOf(entry)]));
}

function summaryOf(stage: Stage, all: readonly Shown[], events: readonly StageEvent[]): Summary {
  const own = all.filter((entry) => stageOf(entry) === stage);
  const rounds = new Set(own.flatMap(({ round }) => round ?? [])).size;
  // Approving the spec approves the intent under it once more.
  const isVerdict = (event: StageEvent): boolean =>
    event.kind === 'approve'
      ? event.stage === stage || event.stage === 'spec'
      : ['change', 'stop'].includes(event.kind) && event.stage === stage;
  const verdicts = events.filter(isVerdict);
  const verdict = verdicts.at(-1) ?? null;
  const vetoed = own.filter((entry) => standingVeto(entry) && !verdicts.some((event) => isCoveredBy(event, entry)));
  const isNeeded = rounds > 0 || vetoed.length > 0 || own.some(({ carried_over }) => carried_over);
  const vetoTimes = under(stage, all).flatMap((entry) => standingVeto(entry)?.at ?? []);
  const carried = stage === 'intent' ? all.filter(({ carried_over, state }) => carried_over && state === 'open') : [];
  return {
    stage,
    approval: approvalOf(verdict, under(stage, all), all, isNeeded),
    verdict,
    lifted: liftedAmong(verdicts),
    vetoed,
    obstacles: obstaclesOf(stage, under(stage, all)),
    version: digest(JSON.stringify(coverageOf(stage, all)) + vetoTimes.join()),
    rounds,
    delegated: own.filter(isDelegated),
    constraints: own.filter(({ kind }) => kind === 'constraint'),
    answers: own.filter(({ kind, state }) => kind === 'question' && state === 'answered'),
    facts: own.filter(({ kind }) => kind === 'fact'),
    open: [...own.filter(({ state }) => state === 'open'), ...carried],
  };
}

function liftedAmong(verdicts: readonly StageEvent[]): Summary['lifted'] {
  return verdicts.flatMap((was, index) => {
    const by = verdicts[index + 1];
    if (!by || was.kind === 'approve') return [];
    return was.by !== by.by || (was.kind === 'stop' && by.kind !== 'stop') ? [{ was, by }] : [];
  });
}

function approvalOf(
  verdict: StageEvent | null,
  covered: readonly Shown[],
  all: readonly Shown[],
  isNeeded: boolean,
): Summary['approval'] {
  if (verdict?.kind === 'stop') return 'stopped';
  if (verdict?.kind === 'change') return 'change_requested';
  if (!verdict) return isNeeded ? 'waiting' : 'not_needed';
  const hasChanged = (entry: Shown): boolean =>
    Object.hasOwn(verdict.covered, entry.id) ? !isCoveredBy(verdict, entry) : isWeighty(entry);
  // A published entry can be taken away, and its round with it.
  const ids = new Set(all.map(({ id }) => id));
  if (Object.keys(verdict.covered).some((id) => !ids.has(id))) return 'lapsed';
  return !covered.some(hasChanged) ? 'approved' : isNeeded ? 'lapsed' : 'not_needed';
}

function obstaclesOf(stage: Stage, all: readonly Shown[]): string[] {
  const count = (test: (entry: Shown) => boolean): number => all.filter(test).length;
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
