import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/activity';
import { findAdvisorRun, latestAdvisorRuns, putAdvisorRun } from '@/db/queries/advisors';
import { runWithOutcomeSchema, withOutcome } from '@/lib/engine/advisors/outcome';
import { type AdvisorRun, advisorRunSchema, isOpen, runIdInput, withCurrentStatus } from '@/lib/engine/advisors/run';
import { byCursor } from '@/lib/operations/api';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

export function storeRun(db: Db, run: AdvisorRun): void {
  putAdvisorRun(db, run);
  emitEvent(db, { kind: 'advisors.changed', subject: run.id, task: run.task });
}

export function requireRun(db: Db, id: string): AdvisorRun {
  const run = findAdvisorRun(db, id);
  if (run) return withCurrentStatus(run);
  throw new DeckError('not_found', `There is no advisor run "${id}".`, '"deck advisor runs" lists them.');
}

export const recordAdvice = defineOperation({
  name: 'advisors.record',
  summary: 'Take in how an advisor run stands',
  roles: MAY.work,
  action: 'record an advisor run',
  runs: 'records',
  upload: true,
  input: z.object({ run: advisorRunSchema }),
  output: z.object({}),
  outboxLabel: ({ run }) => `the advisor run ${run.id}`,
  async run({ records, remote, actor }, { run }) {
    const db = await records();
    const by = remote ? actor.name : run.by;
    return inTransaction(db, () => {
      const stored = findAdvisorRun(db, run.id);
      if (stored && stored.by !== by)
        throw new DeckError('forbidden', `This run is that of ${stored.by}.`, 'Start your own.');
      // What has ended stays as it ended.
      if (!stored || isOpen(stored)) storeRun(db, { ...run, by });
      return {};
    });
  },
});

export const listAdvice = defineOperation({
  name: 'advisors.runs',
  summary: 'What other models were asked, newest first',
  roles: MAY.read,
  runs: 'records',
  input: z.object({
    consultation: z.string().optional().describe('Only the advice on this question.'),
    page: z.number().int().min(1).default(1),
    limit: z.number().int().min(1).max(100).default(25),
  }),
  output: z.object({
    runs: z.array(runWithOutcomeSchema),
    next: z.number().nullable().describe('The following page.'),
  }),
  api: {
    route: 'GET /advice',
    about: 'As `deck advisor runs`.',
    nextPage: byCursor('page'),
    query: ['consultation', 'page', 'limit'],
  },
  async run({ records }, { consultation, page, limit }) {
    const runs = latestAdvisorRuns(await records(), limit + 1, (page - 1) * limit, consultation);
    return {
      runs: runs.slice(0, limit).map(withCurrentStatus).map(withOutcome),
      next: runs.length > limit ? page + 1 : null,
    };
  },
});

export const showAdvice = defineOperation({
  name: 'advisors.show',
  summary: 'One advisor run, with every answer',
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: runIdInput }),
  output: runWithOutcomeSchema,
  api: { route: 'GET /advice/{id}', about: 'As `deck advisor show`.' },
  run: async ({ records }, { id }) => withOutcome(requireRun(await records(), id)),
});
