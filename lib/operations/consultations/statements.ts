import * as z from 'zod';
import { inTransaction } from '@/db/open';
import {
  type Consultation,
  riskSchema,
  type Shown,
  shownSchema,
  type Turn,
} from '@/lib/engine/consultations/consultation';
import { prose, shortLine } from '@/lib/engine/consultations/draft';
import { authorOf } from '@/lib/engine/consultations/turns';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';

const statement = z.object({ text: prose, task: taskInput.optional(), context: prose.optional() });
const audit = {
  intent: ({ task, text }: z.output<typeof statement>) => ({ task, subject: text.slice(0, 200) }),
  outcome: ({ id }: Shown) => ({ id }),
};

export const recordFact = defineOperation({
  name: 'ask.fact',
  summary: 'Record something that was verified, with its source, in place of a question',
  roles: MAY.work,
  action: 'record a fact',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: statement.extend({ source: shortLine }),
  output: shownSchema,
  api: { route: 'POST /facts', about: 'As `deck ask fact`.', body: ['text', 'source', 'task', 'context'] },
  audit,
  wording: { verb: ['record', 'recorded'], object: ({ subject }) => `the fact “${subject}”`, about: 'question' },
  run: (context, { source, ...said }) => state(context, said, 'answer', { kind: 'fact', source }),
});

export const proposeConstraint = defineOperation({
  name: 'ask.constrain',
  summary: 'Narrow the work to avoid a named risk. It stands unless a person vetoes it',
  roles: MAY.work,
  action: 'record a constraint',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: statement.extend({ task: taskInput, risk: riskSchema }),
  output: shownSchema,
  api: { route: 'POST /constraints', about: 'As `deck ask constrain`.', body: ['text', 'risk', 'task', 'context'] },
  audit,
  wording: { verb: ['propose', 'proposed'], object: ({ subject }) => `the constraint “${subject}”`, about: 'question' },
  run: (context, { risk, ...said }) => state(context, said, 'decide', { kind: 'constraint', risk }),
});

/** Files something that is its own answer. */
async function state(
  context: Context,
  said: z.output<typeof statement>,
  kind: Turn['kind'],
  fields: Partial<Consultation>,
): Promise<Shown> {
  const store = await Consultations.of(context);
  const [{ text }, { actor }, at] = [said, context, new Date().toISOString()];
  const turn = { kind, text, by: actor.name, recorded_by: null, role: rankOf(actor), at };
  const answered = {
    status: 'resolved' as const,
    answer: text,
    answered_by: authorOf(turn),
    answered_at: at,
    history: [turn],
  };
  return inTransaction(await context.records(), () =>
    store.add(context, {
      question: text,
      task: said.task ?? null,
      context: said.context ?? null,
      ...answered,
      ...fields,
    }),
  );
}
