import * as z from 'zod';
import { inTransaction } from '@/db/open';
import {
  authorOf,
  type Consultation,
  type ConsultationReply,
  type ConsultationView,
  consultationViewSchema,
  riskSchema,
} from '@/lib/engine/consultations/consultation';
import { consultationFields, prose, questionDraftSchema, shortLine } from '@/lib/engine/consultations/draft';
import { teammateNamed } from '@/lib/operations/accounts/person';
import { call } from '@/lib/operations/call';
import { type Context, withoutTeam } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { ConsultationStore, LOCAL } from '@/lib/operations/shared/consultation-store';
import { addToOutbox } from '@/lib/operations/team/outbox';
import { isUnreachable } from '@/lib/services/team-client';
import { collectProblem } from '@/lib/system/problems';
import { recordTaskCommits, requireInFlight, taskToBlock } from './blocking';
import { findSettled, matchesSchema } from './show';

const MATCHES_SHOWN = 5;
/** Signs count: "C++" is not "C#", nor "> 5" "< 5". */
const normalizeQuestion = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[?!.,؟](?=\s|$)/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();

export const askQuestion = defineOperation({
  name: 'ask.new',
  summary: 'Write a question down for a person, and show what may have settled it already',
  roles: MAY.work,
  action: 'ask a question',
  runs: 'records',
  needsTask: ({ task, late }) => (late ? undefined : task),
  input: questionDraftSchema.extend({
    task: taskInput.optional(),
    again: z.boolean().default(false),
    /** When it was asked, which gives its id. Sent twice with one time, it is filed once. */
    asked_at: z.iso.datetime().optional(),
    /** It was filed while the team server was out of reach, so it is kept whatever it names. */
    late: z.boolean().default(false),
  }),
  /** `already`: the same question was there, so that one is returned and none was filed. */
  output: consultationViewSchema.extend({ already: z.boolean(), ...matchesSchema.shape }),
  api: {
    route: 'POST /questions',
    about: 'As `deck ask new`.',
    body: [
      'question',
      'task',
      'context',
      'decision',
      'owner',
      'options',
      'recommendation',
      'why',
      'weight',
      'affects',
      'again',
    ],
  },
  audit: {
    intent: ({ task, question }) => ({ task, subject: question.slice(0, 200) }),
    outcome: ({ id, weight, already }) => ({ id, weight, already }),
  },
  wording: { verb: ['ask', 'asked'], object: ({ subject }) => `“${subject}”`, about: 'question' },
  async run(context, { task, again, asked_at, late, ...draft }) {
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    const ownerOf = (who: string): string => teammateNamed(context, db, who);
    const named = draft.owner;
    const owner = named && (late ? (collectProblem([], () => ownerOf(named)) ?? undefined) : ownerOf(named));
    const fields = {
      ...consultationFields({ ...draft, owner }, 'design'),
      task: task ?? null,
      ...(asked_at && { asked_at }),
    };
    if (fields.weight === 'blocking' && !late) await requireInFlight(context, fields.task);
    // A person's published answer is the team's. An open question serves only its own task, and must block no less.
    const serves = (earlier: ConsultationView): boolean =>
      earlier.status === 'resolved'
        ? earlier.task === fields.task || (earlier._origin !== LOCAL && earlier.state === 'answered')
        : earlier.task === fields.task && (earlier.weight === 'blocking' || fields.weight !== 'blocking');
    const filed = inTransaction(db, () => {
      const same = store
        .all()
        .filter(
          (earlier) =>
            earlier.kind === 'question' && normalizeQuestion(earlier.question) === normalizeQuestion(draft.question),
        );
      const resent = same.find((earlier) => earlier.asked_at === asked_at && earlier.asked_by === context.actor.name);
      const twin = resent ?? (again ? undefined : same.find(serves));
      return { ...(twin ?? store.add(context, fields)), already: twin !== undefined };
    });
    return {
      ...filed,
      ...findSettled(context, store, { query: draft.question, task, except: filed.id, limit: MATCHES_SHOWN }),
    };
  },
});

export const fileQuestion = defineOperation({
  name: 'ask.file',
  summary: 'Ask a question. While the team server cannot be reached it is kept here, and sent later',
  roles: askQuestion.roles,
  action: 'ask a question',
  runs: 'checkout',
  input: askQuestion.input.omit({ late: true }),
  output: askQuestion.output,
  async run(context, draft) {
    const isBlocking = draft.weight === 'blocking' || draft.affects.length > 0;
    const task = draft.task ?? (isBlocking ? await taskToBlock(context) : undefined);
    const [team, question] = [context.team(), { ...draft, task, asked_at: new Date().toISOString() }];
    const noted = async <Filed extends ConsultationView>(filed: Filed): Promise<Filed> => {
      if (isBlocking && filed.task !== null) await recordTaskCommits(context, filed.task);
      return filed;
    };
    try {
      return await noted(await call(askQuestion, context, question));
    } catch (error) {
      if (!team || !isUnreachable(error)) throw error;
      const kept = await call(askQuestion, withoutTeam(context), question);
      // `again`, or the server might answer with another's question, and the id that was printed would name nothing.
      const outboxEntry = {
        subject: `the question ${kept.id}`,
        operation: askQuestion.name,
        input: { ...question, again: true, late: true, asked_at: kept.asked_at },
      };
      await addToOutbox(context, team, outboxEntry);
      return noted(kept);
    }
  },
});

const statementInput = z.object({ text: prose, task: taskInput.optional(), context: prose.optional() });
const statementAudit = {
  intent: ({ task, text }: z.output<typeof statementInput>) => ({ task, subject: text.slice(0, 200) }),
  outcome: ({ id }: ConsultationView) => ({ id }),
};

export const recordFact = defineOperation({
  name: 'ask.fact',
  summary: 'Record something that was verified, with its source, in place of a question',
  roles: MAY.work,
  action: 'record a fact',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: statementInput.extend({ source: shortLine }),
  output: consultationViewSchema,
  api: { route: 'POST /facts', about: 'As `deck ask fact`.', body: ['text', 'source', 'task', 'context'] },
  audit: statementAudit,
  wording: { verb: ['record', 'recorded'], object: ({ subject }) => `the fact “${subject}”`, about: 'question' },
  run: (context, { source, ...said }) => fileStatement(context, said, 'answer', { kind: 'fact', source }),
});

export const proposeConstraint = defineOperation({
  name: 'ask.constrain',
  summary: 'Narrow the work to avoid a named risk. It stands unless a person vetoes it',
  roles: MAY.work,
  action: 'record a constraint',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: statementInput.extend({ task: taskInput, risk: riskSchema }),
  output: consultationViewSchema,
  api: { route: 'POST /constraints', about: 'As `deck ask constrain`.', body: ['text', 'risk', 'task', 'context'] },
  audit: statementAudit,
  wording: { verb: ['propose', 'proposed'], object: ({ subject }) => `the constraint “${subject}”`, about: 'question' },
  run: (context, { risk, ...said }) => fileStatement(context, said, 'decide', { kind: 'constraint', risk }),
});

/** Files something that is its own answer. */
async function fileStatement(
  context: Context,
  said: z.output<typeof statementInput>,
  kind: ConsultationReply['kind'],
  fields: Partial<Consultation>,
): Promise<ConsultationView> {
  const store = await ConsultationStore.of(context);
  const [{ text }, { actor }, at] = [said, context, new Date().toISOString()];
  const reply = { kind, text, by: actor.name, recorded_by: null, role: rankOf(actor), at };
  const answered = {
    status: 'resolved' as const,
    answer: text,
    answered_by: authorOf(reply),
    answered_at: at,
    history: [reply],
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
