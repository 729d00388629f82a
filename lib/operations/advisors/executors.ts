import { hostname } from 'node:os';
import * as z from 'zod';
import { latestAdvisorRuns } from '@/db/queries/advisors';
import { taskNotes } from '@/db/queries/board';
import {
  chooseExecutor,
  type Executor,
  type ExecutorHealth,
  GUARANTEES,
  guaranteesSchema,
  healthOf,
  healthSchema,
  missingRequirement,
  readExecutors,
} from '@/lib/engine/advisors/executors';
import { TaskFinder } from '@/lib/engine/board/finder';
import { prose } from '@/lib/engine/consultations/draft';
import { ADAPTERS, MODES } from '@/lib/engine/packs/schemas/executors';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { probeServer } from '@/lib/services/executors/openai';
import { sourceSchema } from '@/lib/system/problems';
import { aiAssistSetting } from './prepare';

const RUNS_READ = 100;
const text = z.string().nullable();

/** From what this machine has, and how its own last calls went. Nothing is run. */
export async function healthFinder({ records, env }: Context): Promise<(executor: Executor) => ExecutorHealth> {
  const calls = latestAdvisorRuns(await records(), RUNS_READ)
    .filter(({ machine }) => machine === hostname())
    .flatMap((run) => run.calls.toReversed())
    .filter(
      ({ status, cause }) =>
        status !== 'running' && status !== 'cancelled' && cause !== 'missing' && cause !== 'no_key',
    );
  return (executor) => {
    const last = calls.find((call) => call.executor === executor.name && call.model === executor.model);
    return healthOf(executor, env, last);
  };
}

const executorListSchema = z.object({
  ai_assist: z.string(),
  executors: z.array(
    z.object({
      name: z.string(),
      adapter: z.enum(ADAPTERS),
      provider: text,
      model: text,
      role: text,
      modes: z.array(z.enum(MODES)).readonly(),
      timeout: z.number(),
      keywords: z.array(z.string()),
      fallback: z.string().optional(),
      ...guaranteesSchema.shape,
      health: healthSchema,
      source: sourceSchema.nullable(),
    }),
  ),
});

async function describeExecutors(context: Context, probe: boolean): Promise<z.input<typeof executorListSchema>> {
  const { env, knowledge } = context;
  const ai_assist = aiAssistSetting(context).value;
  const known = await healthFinder(context);
  const executors = [...knowledge.part(readExecutors).values()].map(async (executor) => {
    const isProbed =
      probe && ai_assist !== 'off' && executor.adapter === 'openai' && !missingRequirement(executor, env);
    const health = (isProbed && (await probeServer(executor, env.vars))) || known(executor);
    return { ...executor, ...GUARANTEES[executor.adapter], health };
  });
  return { ai_assist, executors: await Promise.all(executors) };
}

export const listExecutors = defineOperation({
  name: 'advisors.list',
  summary: 'The declared executors, what each enforces, and its health as far as is known',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({}),
  output: executorListSchema,
  api: { route: 'GET /executors', about: 'As `deck advisor list`, on the server.' },
  run: (context) => describeExecutors(context, false),
});

export const checkExecutors = defineOperation({
  name: 'advisors.doctor',
  summary: 'Why an executor is unusable. It asks each HTTP server for its models, and calls none',
  roles: MAY.work,
  action: 'check the executors',
  runs: 'checkout',
  input: z.object({}),
  output: executorListSchema,
  run: (context) => describeExecutors(context, true),
});

export const pickExecutor = defineOperation({
  name: 'advisors.pick',
  summary: 'Which executor routing would choose, and why. It runs nothing',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ task: prose.describe('The work in words, or the id of a task on the board.') }),
  output: z.object({
    chosen: text,
    why: z.string(),
    weighed: z.array(z.object({ name: z.string(), matched: z.array(z.string()), passed_over: text })),
  }),
  api: { route: 'GET /executors/pick', about: 'As `deck advisor pick`.', query: ['task'] },
  async run(context, { task: given }) {
    const { knowledge } = context;
    const known = await healthFinder(context);
    const task = /\s/.test(given)
      ? null
      : new TaskFinder(knowledge).find(given, taskNotes(await context.records(), given)).task;
    const words = [given, task?.title, ...(task?.labels ?? []), ...(task?.repos ?? [])].join(' ');
    return chooseExecutor(words, [...knowledge.part(readExecutors).values()], (executor) => {
      const { state, why } = known(executor);
      return state === 'unusable' ? why : null;
    });
  },
});
