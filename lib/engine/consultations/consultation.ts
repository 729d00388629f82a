import * as z from 'zod';
import { agentOf } from '@/lib/engine/board/task';
import { DeckError } from '@/lib/system/errors';

export const STAGES = ['intent', 'spec'] as const;
export const stageSchema = z.enum(STAGES);
export type Stage = z.infer<typeof stageSchema>;

export const weightSchema = z.enum(['blocking', 'design', 'deferrable']);
export type Weight = z.infer<typeof weightSchema>;

/** A question whose answer changes one of these is blocking. */
export const concernSchema = z.enum(['scope', 'security', 'persistence', 'integration', 'architecture', 'acceptance']);
/** The only grounds on which an agent may propose a constraint. */
export const riskSchema = z.enum(['data-loss', 'security', 'breaks-result']);

const text = z.string().nullable().default(null);

/** As whom somebody spoke. An admin is a lead. Null where that was not recorded. */
export const rankSchema = z.enum(['agent', 'member', 'lead']).nullable().default(null);
export type Rank = NonNullable<z.infer<typeof rankSchema>>;

/** One thing that somebody said. Replies are only ever added, so a changed answer keeps the earlier one. */
const replySchema = z.object({
  kind: z.enum(['answer', 'delegate', 'decide', 'veto']),
  text,
  by: text,
  /** The credential's name, where `by` is a name given in the call. */
  recorded_by: text,
  role: rankSchema,
  at: z.string(),
});
export type ConsultationReply = z.infer<typeof replySchema>;

/** As stored, and as published in a pack. Files of the earlier tool have only the keys up to `folded`. */
export const consultationSchema = z.object({
  id: z.string().regex(/^\w[\w.-]*$/, 'an id of letters, digits and dashes'),
  status: z.enum(['open', 'resolved']),
  question: z.string(),
  task: z.coerce.string().nullable().default(null),
  context: text,
  options: z.array(z.string()).default([]),
  asked_at: z.string(),
  asked_in: text,
  asked_by: text,
  answer: text,
  answered_at: text,
  answered_by: text,
  folded: z
    .array(z.object({ kind: z.enum(['rule', 'toggle', 'gate']), pack: z.string(), file: z.string(), at: z.string() }))
    .default([]),
  /** A `fact` was verified in place of asking. A `constraint` is an agent's proposal, which stands unless vetoed. */
  kind: z.enum(['question', 'fact', 'constraint']).default('question'),
  /** Null for a question that came past the intent's limit, until the spec classifies it. */
  weight: weightSchema.nullable().default('design'),
  /** As whom it was asked, and who gave it its weight. */
  asked_as: rankSchema,
  weighed: z.object({ by: z.string(), role: rankSchema }).nullable().default(null),
  affects: z.array(concernSchema).default([]),
  /** What the answer unblocks. */
  decision: text,
  owner: text,
  /** By option. */
  descriptions: z.record(z.string(), z.string()).default({}),
  recommendation: text,
  recommendation_reason: text,
  /** Where a fact was verified. */
  source: text,
  risk: riskSchema.nullable().default(null),
  stage: stageSchema.nullable().default(null),
  round: text,
  theme: text,
  /** It came in an intent round past the limit, and so belongs to the spec. */
  carried_over: z.boolean().default(false),
  /** The board task that stands for a deferred question. */
  deferred_to: text,
  history: z.array(replySchema).default([]),
});
export type Consultation = z.infer<typeof consultationSchema>;

/** `delegated`: the agent may decide, and has not yet. `decided`: it has, and a person can veto that. */
const stateSchema = z.enum(['open', 'delegated', 'decided', 'vetoed', 'answered']);
export type ConsultationState = z.infer<typeof stateSchema>;

export const consultationViewSchema = consultationSchema.extend({
  state: stateSchema,
  /** `local`, or the pack that holds it. */
  _origin: z.string(),
  _path: z.string(),
});
export type ConsultationView = z.infer<typeof consultationViewSchema>;

/** From `status` first, which is all that a person who edits a published file will change. */
export function stateOf({ status, answer, history }: Consultation): ConsultationState {
  const { kind: last, text: said } = history.at(-1) ?? {};
  if (status === 'resolved') return last === 'decide' && said === answer ? 'decided' : 'answered';
  return last === 'delegate' ? 'delegated' : last === 'veto' ? 'vetoed' : 'open';
}

export const isBlocking = ({ status, weight }: Consultation): boolean => status === 'open' && weight === 'blocking';

/** The options, the recommended one first. */
export function offeredOptions({
  options,
  descriptions,
  recommendation,
}: Consultation): { value: string; description: string | null; recommended: boolean }[] {
  const offered = options.map((value) => ({
    value,
    description: Object.hasOwn(descriptions, value) ? (descriptions[value] ?? null) : null,
    recommended: value === recommendation,
  }));
  return offered.sort((a, b) => Number(b.recommended) - Number(a.recommended));
}

/** An answer fits in every state. */
type RestrictedReply = Exclude<ConsultationReply['kind'], 'answer'>;

const STATES_OPEN_TO: Record<RestrictedReply, readonly ConsultationState[]> = {
  delegate: ['open', 'answered'],
  decide: ['delegated', 'decided', 'vetoed'],
  veto: ['decided', 'vetoed'],
};

const REFUSALS: Record<RestrictedReply, (id: string) => [string, string]> = {
  delegate: (id) => ['It is with the agent already.', `To overrule the agent, run "deck ask veto ${id} TEXT".`],
  decide: (id) => [
    'Nobody has delegated this, so an agent cannot answer it.',
    `Wait for a person: "deck ask wait ${id}".`,
  ],
  veto: (id) => ['No decision of an agent stands here.', `To answer it, run "deck ask resolve ${id} TEXT".`],
};

/** The consultation after somebody has had their say. */
export function withReply(before: Consultation, reply: ConsultationReply): Consultation {
  if (reply.kind !== 'answer' && !STATES_OPEN_TO[reply.kind].includes(stateOf(before)))
    throw new DeckError('conflict', ...REFUSALS[reply.kind](before.id));
  if (before.kind !== 'question' && reply.kind === 'delegate') {
    throw new DeckError('refused', `This is a ${before.kind}, not a question.`, 'There is nothing to delegate.');
  }
  const history = [...repliesOf(before), reply];
  if (reply.kind === 'answer' || reply.kind === 'decide') {
    return {
      ...before,
      history,
      status: 'resolved',
      answer: reply.text,
      answered_at: reply.at,
      answered_by: authorOf(reply),
    };
  }
  return { ...before, history, status: 'open', answer: null, answered_at: null, answered_by: null };
}

/** An answer that was typed into a published file is in no history yet, and must not be lost. */
export function repliesOf({ history, answer, answered_at, answered_by, asked_at }: Consultation): ConsultationReply[] {
  if (answer === null || history.at(-1)?.text === answer) return history;
  return [
    ...history,
    { kind: 'answer', text: answer, by: answered_by, recorded_by: null, role: null, at: answered_at ?? asked_at },
  ];
}

/** Changes whenever somebody has had their say. A form carries it, so that it cannot overwrite what it never showed. */
export const versionOf = (consultation: Consultation): number => repliesOf(consultation).length;

const REPLY_VERBS: Record<ConsultationReply['kind'], string> = {
  answer: 'answered',
  delegate: 'left it to the agent',
  decide: 'decided',
  veto: 'vetoed that',
};

/** Only an agent decides, whichever credential it has. */
export const authorOf = ({ kind, by, role }: ConsultationReply): string | null =>
  kind === 'decide' || role === 'agent' ? agentOf(by) : by;

/** With whoever put the words into another's mouth. */
export const speakerOf = (reply: ConsultationReply): string =>
  `${authorOf(reply) ?? 'Somebody'}${reply.recorded_by ? ` (recorded by ${reply.recorded_by})` : ''}`;

export const askerOf = ({ asked_by, asked_as }: Consultation): string | null =>
  asked_as === 'agent' ? agentOf(asked_by) : asked_by;

export const describeReply = (reply: ConsultationReply): string =>
  `${speakerOf(reply)} ${REPLY_VERBS[reply.kind]}${reply.text ? `: ${reply.text}` : '.'}`;

/** The veto to which the agent's present decision replies. deck cannot tell whether it follows it; a person can. */
export function vetoBehindDecision(consultation: Consultation): ConsultationReply | undefined {
  const said = consultation.history.findLast(({ kind }) => kind !== 'decide');
  return said?.kind === 'veto' && stateOf(consultation) === 'decided' ? said : undefined;
}

/** The decision that a veto overruled. */
export const vetoedDecision = ({ history }: Consultation, veto: ConsultationReply): ConsultationReply | undefined =>
  history.slice(0, history.indexOf(veto)).findLast(({ kind }) => kind === 'decide');

export function requireVersion(consultation: Consultation, seen: number | undefined): void {
  const last = repliesOf(consultation).at(-1);
  if (seen === undefined || seen === versionOf(consultation) || !last) return;
  throw new DeckError(
    'conflict',
    `Somebody was quicker. ${describeReply(last)}`,
    'Read it, and send yours again if it should replace theirs.',
  );
}
