import * as z from 'zod';
import { type ActDetails, clause } from '@/lib/engine/activity/wording';
import { type ConsultationReply, requireVersion, stateOf, withReply } from '@/lib/engine/consultations/consultation';
import { prose, shortLine } from '@/lib/engine/consultations/draft';
import { syncDeferredTask } from '@/lib/operations/board/deferred-task';
import type { Context } from '@/lib/operations/context';
import { type AuditNote, defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { decisionsUndoneBy, requireMayAnswer, requireMayUndo } from './permissions';
import { consultationDetail, consultationDetailSchema, consultationIdInput, quotedQuestion } from './show';

const replyInput = z.object({
  id: consultationIdInput,
  text: prose,
  who: shortLine.optional(),
  /** The `version` that the caller saw. With it, nothing that was said since is replaced unseen. */
  seen: z.number().int().optional(),
});
type ReplyRequest = Omit<z.output<typeof replyInput>, 'text'> & { text?: string | undefined };

const common = {
  runs: 'records',
  output: consultationDetailSchema,
  audit: {
    intent: ({ id, who }: ReplyRequest): AuditNote => ({ subject: id, onBehalfOf: who }),
    outcome: ({ id, task, question, history }: z.output<typeof consultationDetailSchema>) => ({
      id,
      task,
      question: question.slice(0, 200),
      text: history.at(-1)?.text,
    }),
  },
} as const;

const questionWithText = (act: ActDetails): string => quotedQuestion(act) + clause(': ', act.get('text').slice(0, 200));

export const resolveConsultation = defineOperation({
  ...common,
  name: 'ask.resolve',
  summary: 'Answer a question. An earlier answer is kept in its history',
  api: { route: 'POST /questions/{id}/resolve', about: 'As `deck ask resolve`.', body: ['text', 'who', 'seen'] },
  roles: MAY.judge,
  action: 'answer a question',
  input: replyInput,
  wording: { verb: ['answer', 'answered'], object: questionWithText, about: 'question' },
  run: (context, said) => addReply(context, 'answer', said),
});

export const delegateConsultation = defineOperation({
  ...common,
  name: 'ask.delegate',
  summary: 'Answer "you decide"',
  api: { route: 'POST /questions/{id}/delegate', about: 'As `deck ask delegate`.', body: ['text', 'who', 'seen'] },
  roles: MAY.judge,
  action: 'leave a decision to the agent',
  input: replyInput.partial({ text: true }),
  wording: { verb: ['leave', 'left'], object: (act) => `${quotedQuestion(act)} to the agent`, about: 'question' },
  run: (context, said) => addReply(context, 'delegate', said),
});

export const decideConsultation = defineOperation({
  ...common,
  name: 'ask.decide',
  summary: "Record the agent's decision on a delegated question, or what it did about a veto",
  api: { route: 'POST /questions/{id}/decide', about: 'As `deck ask decide`.', body: ['text', 'who', 'seen'] },
  roles: MAY.work,
  action: 'record a decision on a question',
  input: replyInput,
  wording: { verb: ['decide', 'decided'], object: questionWithText, about: 'question' },
  run: (context, said) => addReply(context, 'decide', said),
});

export const vetoConsultation = defineOperation({
  ...common,
  name: 'ask.veto',
  summary: "Overrule an agent's decision or constraint, by saying what is wanted instead",
  api: { route: 'POST /questions/{id}/veto', about: 'As `deck ask veto`.', body: ['text', 'who', 'seen'] },
  roles: MAY.judge,
  action: 'veto a decision',
  input: replyInput,
  wording: { verb: ['veto', 'vetoed'], object: (act) => `the decision on ${questionWithText(act)}`, about: 'question' },
  run: (context, said) => addReply(context, 'veto', said),
});

async function addReply(
  context: Context,
  kind: ConsultationReply['kind'],
  { id, text, who, seen }: ReplyRequest,
): Promise<z.input<typeof consultationDetailSchema>> {
  const [db, store] = [await context.records(), await ConsultationStore.of(context)];
  const found = store.require(id);
  if (kind !== 'decide') await requireMayAnswer(context, found);
  const { name } = context.actor;
  const reply = {
    kind,
    text: text ?? null,
    by: who ?? name,
    recorded_by: who && who !== name ? name : null,
    role: rankOf(context.actor),
    at: new Date().toISOString(),
  };
  const after = await store.update(found, (before) => {
    requireVersion(before, seen);
    const next = withReply(before, reply);
    requireMayUndo(context, db, decisionsUndoneBy(db, { ...found, ...before, state: stateOf(before) }, kind));
    return next;
  });
  await syncDeferredTask(context, after);
  return consultationDetail(after);
}
