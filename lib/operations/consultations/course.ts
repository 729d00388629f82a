import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { appendStageEvent, stageEventsOf } from '@/db/queries/consultations';
import { stageSchema } from '@/lib/engine/consultations/consultation';
import { undoneByVerdict } from '@/lib/engine/consultations/overruled';
import { courseSchema, coverageOf, routeSchema, type StageEvent } from '@/lib/engine/consultations/stages';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { DeckError } from '@/lib/system/errors';
import { requireMayAnswer, requireMayUndo, routeRulings } from './authority';
import { requireInFlight } from './blocking';

const signed = ({ actor }: Context): Pick<StageEvent, 'by' | 'role'> => ({ by: actor.name, role: rankOf(actor) });

export const showCourse = defineOperation({
  name: 'ask.summary',
  summary: "A task's stage and route, and the summary of each stage",
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ task: taskInput }),
  output: courseSchema,
  api: { route: 'GET /stages/{task}', about: 'As `deck ask summary`.' },
  async run(context, { task }) {
    const store = await Consultations.of(context);
    context.knowledge.warnings.push(...store.problems);
    return store.course(task);
  },
});

const VERDICTS: Record<string, string> = { approve: 'an approval', change: 'a request for a change', stop: 'a stop' };

export const judgeStage = defineOperation({
  name: 'ask.judge',
  summary: 'Approve a stage, ask for a change, or stop the task',
  roles: MAY.judge,
  action: 'approve, change or stop a stage',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({
    task: taskInput,
    stage: stageSchema.optional(),
    verdict: z.enum(['approve', 'change', 'stop']),
    text: reasonInput.optional(),
    /** The `version` of the summary that was read. */
    seen: z.string().optional(),
  }),
  output: courseSchema.extend({ judged: stageSchema }),
  api: {
    route: 'POST /stages/{task}/verdict',
    about: 'As `deck ask approve`, `change` or `stop`.',
    body: ['verdict', 'stage', 'text', 'seen'],
  },
  audit: {
    intent: ({ task, verdict, text }) => ({ task, subject: task, detail: { verdict, text } }),
    outcome: ({ judged }) => ({ stage: judged }),
  },
  wording: {
    verb: ['record', 'recorded'],
    object: ({ get, task }) => `${VERDICTS[get('verdict')]} for the ${get('stage') || 'stage'} of ${task}`,
    about: 'bundle',
  },
  async run(context, { task, stage: wanted, verdict, text, seen }) {
    await requireMayAnswer(context, { task });
    if (verdict === 'change' && !text)
      throw new DeckError('invalid_input', 'A change needs words.', 'Say what you want instead.');
    if (verdict !== 'approve') await requireKnownTask(context, task, { begun: true });
    if (verdict !== 'approve') await requireInFlight(context, task);
    const [db, store] = [await context.records(), await Consultations.of(context)];
    return inTransaction(db, () => {
      const course = store.course(task);
      const [intent, spec] = course.summaries;
      // An intent that has lapsed is what waits, unless the spec needs a word too.
      const isIntentDue =
        intent?.approval !== 'approved' && intent?.approval !== 'not_needed' && spec?.approval === 'not_needed';
      const stage = wanted ?? (isIntentDue ? 'intent' : course.stage);
      const summary = stage === 'intent' ? intent : spec;
      requireMayUndo(context, db, undoneByVerdict(course, stage, verdict));
      if (verdict === 'approve') {
        if (store.all(task).length === 0 && summary?.approval === 'not_needed') {
          throw new DeckError(
            'refused',
            `Nothing was asked about ${task}.`,
            'A task with no rounds needs no approval.',
          );
        }
        if (seen !== undefined && seen !== summary?.version)
          throw new DeckError('conflict', `The ${stage} has changed since you read it.`, 'Read it again, then decide.');
        if (summary?.obstacles.length)
          throw new DeckError(
            'refused',
            `The ${stage} cannot be approved. ${summary.obstacles.join(' ')}`,
            '"deck ask summary" lists them.',
          );
      }
      const covered = verdict === 'approve' ? coverageOf(stage, store.all(task)) : {};
      appendStageEvent(db, task, { kind: verdict, stage, text: text ?? null, covered, ...signed(context) });
      return { ...store.course(task), judged: stage };
    });
  },
});

export const setRoute = defineOperation({
  name: 'ask.route',
  summary: 'Turn off-road on or off for a task, or as an agent suggest it',
  roles: MAY.work,
  action: "change a task's route",
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({
    task: taskInput,
    route: routeSchema,
    suggest: z.boolean().default(false),
    why: reasonInput.optional(),
  }),
  output: courseSchema,
  api: { route: 'POST /stages/{task}/off-road', about: 'As `deck ask route`.', body: ['route', 'suggest', 'why'] },
  form: true,
  audit: { intent: ({ task, route, suggest, why }) => ({ task, subject: task, detail: { route, suggest, why } }) },
  wording: {
    verb: ['name', 'named'],
    object: ({ get, task }) => `${get('route')} as ${get('suggest') ? 'a better' : 'the'} route for ${task}`,
    about: 'bundle',
  },
  async run(context, { task, route, suggest, why }) {
    if (suggest && (route !== 'off-road' || !why)) {
      throw new DeckError(
        'invalid_input',
        'A suggestion is for off-road, and has a reason.',
        'Write "off-road --suggest --why TEXT".',
      );
    }
    const [db, store] = [await context.records(), await Consultations.of(context)];
    if (!suggest) {
      await requireMayAnswer(context, { task });
      requireMayUndo(context, db, routeRulings(stageEventsOf(db, task)));
    }
    const event = {
      kind: suggest ? ('suggest-off-road' as const) : route,
      stage: store.course(task).stage,
      text: why ?? null,
    };
    appendStageEvent(db, task, { ...event, covered: {}, ...signed(context) });
    return store.course(task);
  },
});
