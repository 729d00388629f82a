import * as z from 'zod';
import { searchTexts } from '@/db/search';
import { prose } from '@/lib/engine/consultations/draft';
import { passageSchema, passagesOf } from '@/lib/engine/consultations/passages';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { formatProblem } from '@/lib/system/problems';

export const matchesSchema = z.object({
  /** Best first. */
  matches: z.array(passageSchema),
  /** What could not be searched. */
  problems: z.array(z.string()),
});

const input = z.object({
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
  input,
  output: matchesSchema,
  api: { route: 'GET /settled', about: 'As `deck ask search`.', query: ['query', 'task', 'limit'] },
  run: async (context, request) => findSettled(context, await Consultations.of(context), request),
});

export function findSettled(
  { knowledge }: Context,
  store: Consultations,
  { query, task, except, limit }: z.output<typeof input>,
): z.input<typeof matchesSchema> {
  const problems = [...store.problems];
  const passages = passagesOf(
    knowledge,
    store.all().filter(({ id }) => id !== except),
    task,
    problems,
  );
  const texts = passages.map(({ title, text, also }) => ({ title, body: `${text} ${also ?? ''}` }));
  return {
    matches: searchTexts(texts, query, limit).flatMap((index) => passages[index] ?? []),
    problems: problems.map(formatProblem),
  };
}
