import * as z from 'zod';
import { stateOf, type Turn } from '@/lib/engine/consultations/consultation';
import { prose, shortLine } from '@/lib/engine/consultations/draft';
import { requireVersion, withTurn } from '@/lib/engine/consultations/turns';
import { followQuestion } from '@/lib/operations/board/deferred-task';
import type { Context } from '@/lib/operations/context';
import { type AuditNote, defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { requireMayAnswer, requireMayUndo, rulingsOn } from './authority';
import { detailSchema, idInput, inDetail } from './show';

const input = z.object({
  id: idInput,
  text: prose,
  who: shortLine.optional(),
  /** The `version` that the caller saw. With it, nothing that was said since is replaced unseen. */
  seen: z.number().int().optional(),
});
type Said = Omit<z.output<typeof input>, 'text'> & { text?: string | undefined };

const common = {
  runs: 'records',
  output: detailSchema,
  audit: {
    intent: ({ id, who }: Said): AuditNote => ({ subject: id, onBehalfOf: who }),
    outcome: ({ id, task, question, history }: z.output<typeof detailSchema>) => ({
      id,
      task,
      question: question.slice(0, 200),
      text: history.at(-1)?.text,
    }),
  },
} as const;

export const resolveConsultation = defineOperation({
  ...common,
  name: 'ask.resolve',
  summary: 'Answer a question. An earlier answer is kept in its history',
  roles: MAY.judge,
  input,
  run: (context, said) => say(context, 'answer', said),
});

export const delegateConsultation = defineOperation({
  ...common,
  name: 'ask.delegate',
  summary: 'Answer "you decide"',
  roles: MAY.judge,
  input: input.partial({ text: true }),
  run: (context, said) => say(context, 'delegate', said),
});

export const decideConsultation = defineOperation({
  ...common,
  name: 'ask.decide',
  summary: "Record the agent's decision on a delegated question, or what it did about a veto",
  roles: MAY.work,
  input,
  run: (context, said) => say(context, 'decide', said),
});

export const vetoConsultation = defineOperation({
  ...common,
  name: 'ask.veto',
  summary: "Overrule an agent's decision or constraint, by saying what is wanted instead",
  roles: MAY.judge,
  input,
  run: (context, said) => say(context, 'veto', said),
});

async function say(
  context: Context,
  kind: Turn['kind'],
  { id, text, who, seen }: Said,
): Promise<z.input<typeof detailSchema>> {
  const [db, store] = [await context.records(), await Consultations.of(context)];
  const found = store.require(id);
  if (kind !== 'decide') await requireMayAnswer(context, found);
  const { name } = context.actor;
  const turn = {
    kind,
    text: text ?? null,
    by: who ?? name,
    recorded_by: who && who !== name ? name : null,
    role: rankOf(context.actor),
    at: new Date().toISOString(),
  };
  const after = await store.update(found, (before) => {
    requireVersion(before, seen);
    const next = withTurn(before, turn);
    requireMayUndo(context, db, rulingsOn(db, { ...found, ...before, state: stateOf(before) }, kind));
    return next;
  });
  await followQuestion(context, after);
  return inDetail(after);
}
