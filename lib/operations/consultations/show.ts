import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { searchTexts } from '@/db/search';
import type { ActDetails } from '@/lib/engine/activity/wording';
import { type ConsultationView, consultationViewSchema, versionOf } from '@/lib/engine/consultations/consultation';
import { prose } from '@/lib/engine/consultations/draft';
import { suggestFold, suggestionSchema } from '@/lib/engine/consultations/fold';
import { passageSchema, passagesOf } from '@/lib/engine/consultations/passages';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { LIMITS } from '@/lib/system/limits';
import { formatProblem } from '@/lib/system/problems';
import { decisionsUndoneBy, mayAnswer, refusalToUndo } from './permissions';

export const consultationIdInput = z.string().trim().min(1, 'give an id, or the end of one').max(200);

export const consultationDetailSchema = consultationViewSchema.extend({
  /** To send back as `seen`. */
  version: z.number(),
  /** What its answer might become. */
  suggestion: suggestionSchema.nullable(),
});

export const consultationDetail = (view: ConsultationView): z.infer<typeof consultationDetailSchema> => ({
  ...view,
  version: versionOf(view),
  suggestion: suggestFold(view),
});

export const showConsultation = defineOperation({
  name: 'ask.show',
  summary: 'One consultation, with all that was said',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: consultationIdInput }),
  output: consultationDetailSchema,
  api: { route: 'GET /questions/{id}', about: 'As `deck ask show`. Poll it, or listen to the events, to wait.' },
  async run(context, { id }) {
    const store = await ConsultationStore.of(context);
    context.knowledge.warnings.push(...store.problems);
    return consultationDetail(store.require(id));
  },
});

/** For a wording. */
export const quotedQuestion = ({ get, subject }: ActDetails): string => `“${get('question') || get('id') || subject}”`;

export const listConsultations = defineOperation({
  name: 'ask.list',
  summary: 'Consultations, oldest first, local ones before published',
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ status: z.enum(['open', 'resolved', 'all']).default('open'), task: taskInput.optional() }),
  output: z.array(consultationViewSchema),
  api: { route: 'GET /questions', about: 'As `deck ask list`.', list: true, query: ['status', 'task'] },
  async run(context, { status, task }) {
    const store = await ConsultationStore.of(context);
    context.knowledge.warnings.push(...store.problems);
    return store.all(task).filter((each) => status === 'all' || each.status === status);
  },
});

const POLL_MS = 300;
const SERVER_POLL_MS = 1000;

export const showAnswers = defineOperation({
  name: 'ask.answers',
  summary: 'A question, or each of a round, as it stands',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: consultationIdInput }),
  output: z.object({ questions: z.array(consultationViewSchema) }),
  run: async (context, { id }) => ({ questions: (await ConsultationStore.of(context)).requireSome(id) }),
});

export const waitForAnswer = defineOperation({
  name: 'ask.wait',
  summary: 'Return when a question, or each of a round, is answered or delegated',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ id: consultationIdInput, timeout: z.number().min(0).optional() }),
  output: z.object({ answered: z.boolean(), questions: z.array(consultationViewSchema) }),
  api: {
    route: 'GET /questions/{id}/wait',
    about: 'As `deck ask wait`, for less time than a proxy allows. Ask again while `answered` is false.',
    query: ['timeout'],
    input: z.object({
      id: consultationIdInput,
      timeout: z.number().min(0).max(LIMITS.waitSeconds).default(LIMITS.waitSeconds).describe('Seconds.'),
    }),
  },
  async run(context, { id, timeout }) {
    const deadline = Date.now() + (timeout ?? Infinity) * 1000;
    let whole = id;
    for (let isFirst = true; ; isFirst = false) {
      const { questions } = await call(showAnswers, context, { id: whole });
      // The whole id from here on: a question filed meanwhile could make the given end ambiguous.
      if (questions[0] && questions[0].round !== id) whole = questions[0].id;
      const open = questions.filter(({ state }) => state === 'open').length;
      if (open === 0 || Date.now() >= deadline || context.signal?.aborted) return { answered: open === 0, questions };
      if (isFirst)
        context.onProgress?.({ step: `Waiting for a person: ${open} of ${questions.length} open.`, state: 'note' });
      await sleep(context.team() ? SERVER_POLL_MS : POLL_MS);
    }
  },
});

export const matchesSchema = z.object({
  /** Best first. */
  matches: z.array(passageSchema),
  /** What could not be searched. */
  problems: z.array(z.string()),
});

const searchInput = z.object({
  query: prose,
  task: taskInput.optional(),
  /** A consultation to leave out. */
  except: z.string().optional(),
  limit: z.number().int().min(1).max(50).default(10),
});

export const searchSettled = defineOperation({
  name: 'ask.search',
  summary: 'Earlier answers, decided toggles, rules and written decisions that match',
  roles: MAY.read,
  runs: 'records',
  input: searchInput,
  output: matchesSchema,
  api: { route: 'GET /settled', about: 'As `deck ask search`.', query: ['query', 'task', 'limit'] },
  run: async (context, request) => findSettled(context, await ConsultationStore.of(context), request),
});

export function findSettled(
  { knowledge }: Context,
  store: ConsultationStore,
  { query, task, except, limit }: z.output<typeof searchInput>,
): z.input<typeof matchesSchema> {
  const problems = [...store.problems];
  const others = store.all().filter(({ id }) => id !== except);
  const passages = passagesOf(knowledge, others, task, problems);
  const texts = passages.map(({ title, text, also }) => ({ title, body: `${text} ${also ?? ''}` }));
  return {
    matches: searchTexts(texts, query, limit).flatMap((index) => passages[index] ?? []),
    problems: problems.map(formatProblem),
  };
}

const answerFormEntrySchema = consultationDetailSchema.extend({
  may_answer: z.boolean(),
  /** The lead's word that keeps the caller from it. */
  ruled: z.string().nullable(),
});
export type AnswerFormEntry = z.infer<typeof answerFormEntrySchema>;

export const showAnswerForm = defineOperation({
  name: 'ask.form',
  summary: "A round's questions or one consultation, and which of them the caller may answer",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: consultationIdInput }),
  output: z.array(answerFormEntrySchema),
  async run(context, { id }) {
    const entries = (await ConsultationStore.of(context)).requireSome(id);
    const db = await context.records();
    return Promise.all(
      entries.map(async (entry) => {
        const isTheirs = await mayAnswer(context, entry);
        const ruled = isTheirs ? refusalToUndo(context, db, decisionsUndoneBy(db, entry, 'answer')) : null;
        return { ...consultationDetail(entry), may_answer: isTheirs && !ruled, ruled };
      }),
    );
  },
});
