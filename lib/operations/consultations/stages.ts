import path from 'node:path';
import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { appendStageEvent, stageEventsOf } from '@/db/queries/consultations';
import { aboutOf } from '@/lib/engine/activity/wording';
import { consultationViewSchema, stageSchema } from '@/lib/engine/consultations/consultation';
import { consultationFields } from '@/lib/engine/consultations/draft';
import { undoneByVerdict } from '@/lib/engine/consultations/prior-decisions';
import { admitRound, questionBox, questionBoxSchema, roundFileSchema } from '@/lib/engine/consultations/rounds';
import {
  coverageOf,
  routeSchema,
  type StageEvent,
  summaryMarkdown,
  taskStagesSchema,
} from '@/lib/engine/consultations/stages';
import { teammateNamed } from '@/lib/operations/accounts/person';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { reasonInput, taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { ConsultationStore, newConsultationId } from '@/lib/operations/shared/consultation-store';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema, planText } from '@/lib/system/file-plan';
import { problemSchema } from '@/lib/system/problems';
import { requireInFlight } from './blocking';
import { mayAnswer, refusalToUndo, requireMayAnswer, requireMayUndo, routeDecisions } from './permissions';

const authorFields = ({ actor }: Context): Pick<StageEvent, 'by' | 'role'> => ({ by: actor.name, role: rankOf(actor) });

export const showStageSummaries = defineOperation({
  name: 'ask.summary',
  summary: "A task's stage and route, and the summary of each stage",
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ task: taskInput }),
  output: taskStagesSchema,
  api: { route: 'GET /stages/{task}', about: 'As `deck ask summary`.' },
  async run(context, { task }) {
    const store = await ConsultationStore.of(context);
    context.knowledge.warnings.push(...store.problems);
    return store.stagesOf(task);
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
  output: taskStagesSchema.extend({ judged: stageSchema }),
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
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    return inTransaction(db, () => {
      const stages = store.stagesOf(task);
      const [intent, spec] = stages.summaries;
      // An intent that has lapsed is what waits, unless the spec needs a word too.
      const isIntentDue =
        intent?.approval !== 'approved' && intent?.approval !== 'not_needed' && spec?.approval === 'not_needed';
      const stage = wanted ?? (isIntentDue ? 'intent' : stages.stage);
      const summary = stage === 'intent' ? intent : spec;
      requireMayUndo(context, db, undoneByVerdict(stages, stage, verdict));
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
      appendStageEvent(db, task, { kind: verdict, stage, text: text ?? null, covered, ...authorFields(context) });
      return { ...store.stagesOf(task), judged: stage };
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
  output: taskStagesSchema,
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
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    if (!suggest) {
      await requireMayAnswer(context, { task });
      requireMayUndo(context, db, routeDecisions(stageEventsOf(db, task)));
    }
    const event = {
      kind: suggest ? ('suggest-off-road' as const) : route,
      stage: store.stagesOf(task).stage,
      text: why ?? null,
    };
    appendStageEvent(db, task, { ...event, covered: {}, ...authorFields(context) });
    return store.stagesOf(task);
  },
});

export const askRound = defineOperation({
  name: 'ask.round',
  summary: "File up to four questions on one theme, within the limits of the task's route",
  roles: MAY.work,
  action: 'ask a round of questions',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: roundFileSchema.extend({ task: taskInput }),
  output: z.object({
    /** Null when the intent has had its round, and the questions were kept for the spec. */
    round: z.string().nullable(),
    task: z.string(),
    stage: stageSchema,
    route: routeSchema,
    questions: z.array(consultationViewSchema),
    /** Empty for questions that were only kept: they are not to be asked now. */
    question_box: questionBoxSchema,
  }),
  api: { route: 'POST /stages/{task}/rounds', about: 'As `deck ask round`.', body: ['theme', 'stage', 'questions'] },
  audit: {
    intent: ({ task, theme }) => ({ task, subject: theme }),
    outcome: ({ round, stage, questions }) => ({ round, stage, questions: questions.length }),
  },
  wording: {
    verb: ['file', 'filed'],
    object: ({ subject, task }) => `a round on “${subject}” for ${task}`,
    about: (act) => (act.get('round') ? { kind: 'question', id: act.get('round') } : aboutOf('bundle', act)),
  },
  async run(context, { task, stage: wanted, theme, questions: drafts }) {
    await requireInFlight(context, task);
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    const asked = drafts.map((draft) =>
      consultationFields({ ...draft, owner: draft.owner && teammateNamed(context, db, draft.owner) }, 'blocking'),
    );
    // Counted and filed in one step, so that two agents cannot both have the last round.
    return inTransaction(db, () => {
      const stages = store.stagesOf(task);
      const { stage, carriedOver } = admitRound(stages, wanted, asked);
      const rounds = new Set(store.all().map(({ round }) => round));
      const round = carriedOver
        ? null
        : newConsultationId(`round ${theme}`, new Date().toISOString(), (id) => rounds.has(id));
      const questions = asked.map((fields) => {
        const kept = carriedOver
          ? { carried_over: true, weight: fields.affects?.length ? ('blocking' as const) : null }
          : {};
        return store.add(context, { ...fields, task, stage, theme, round, ...kept });
      });
      return {
        round,
        task,
        stage: carriedOver ? stages.stage : stage,
        route: stages.route,
        questions,
        question_box: questionBox(round ? questions : []),
      };
    });
  },
});

export const exportSummaries = defineOperation({
  name: 'ask.export',
  summary: "Write a task's summaries as intent.md and spec.md",
  // It takes a path on the caller's machine.
  roles: MAY.administer,
  action: "write a task's summaries to files",
  runs: 'checkout',
  input: z.object({ task: taskInput, dir: z.string().min(1), force: z.boolean().default(false) }),
  output: z.object({ files: z.array(fileChangeSchema) }),
  async run(context, { task, dir, force }) {
    const { summaries } = await call(showStageSummaries, context, { task });
    const folder = resolvePath(context.env, context.env.cwd, dir);
    const files = summaries.map((summary) =>
      planText(path.join(folder, `${summary.stage}.md`), summaryMarkdown(task, summary), true),
    );
    const other = files.find(({ change }) => change === 'overwritten');
    if (other && !force)
      throw new DeckError(
        'conflict',
        'This file holds other text.',
        'Add --force to replace it, or choose another folder.',
        { file: other.file },
      );
    await applyFiles(files);
    return { files };
  },
});

export const showStageForm = defineOperation({
  name: 'ask.stages',
  summary: "A task's summaries, and whether the caller may judge them",
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ task: taskInput }),
  output: taskStagesSchema.extend({
    may_judge: z.boolean(),
    may_route: z.boolean(),
    /** For each stage, the lead's word that keeps the caller from an approval, and from a change or a stop. */
    ruled: z.array(z.object({ approve: z.string().nullable(), object: z.string().nullable() })),
    problems: z.array(problemSchema),
  }),
  async run(context, { task }) {
    const [db, store] = [await context.records(), await ConsultationStore.of(context)];
    const [stages, may_judge] = [store.stagesOf(task), await mayAnswer(context, { task })];
    const ruled = stages.summaries.map(({ stage }) => ({
      approve: refusalToUndo(context, db, undoneByVerdict(stages, stage, 'approve')),
      object: refusalToUndo(context, db, undoneByVerdict(stages, stage, 'stop')),
    }));
    const may_route = may_judge && !refusalToUndo(context, db, routeDecisions(stageEventsOf(db, task)));
    return { ...stages, may_judge, may_route, ruled, problems: store.problems };
  },
});
