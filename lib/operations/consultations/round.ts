import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { aboutOf } from '@/lib/engine/activity/wording';
import { shownSchema, stageSchema } from '@/lib/engine/consultations/consultation';
import { fieldsOf } from '@/lib/engine/consultations/draft';
import { idFor } from '@/lib/engine/consultations/id';
import { admitRound, questionBox, questionBoxSchema, roundFileSchema } from '@/lib/engine/consultations/rounds';
import { routeSchema } from '@/lib/engine/consultations/stages';
import { teammateNamed } from '@/lib/operations/accounts/teammate';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { requireInFlight } from './blocking';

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
    questions: z.array(shownSchema),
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
    const [db, store] = [await context.records(), await Consultations.of(context)];
    const asked = drafts.map((draft) =>
      fieldsOf({ ...draft, owner: draft.owner && teammateNamed(context, db, draft.owner) }, 'blocking'),
    );
    // Counted and filed in one step, so that two agents cannot both have the last round.
    return inTransaction(db, () => {
      const course = store.course(task);
      const { stage, carriedOver } = admitRound(course, wanted, asked);
      const rounds = new Set(store.all().map(({ round }) => round));
      const round = carriedOver ? null : idFor(`round ${theme}`, new Date().toISOString(), (id) => rounds.has(id));
      const questions = asked.map((fields) => {
        const kept = carriedOver
          ? { carried_over: true, weight: fields.affects?.length ? ('blocking' as const) : null }
          : {};
        return store.add(context, { ...fields, task, stage, theme, round, ...kept });
      });
      return {
        round,
        task,
        stage: carriedOver ? course.stage : stage,
        route: course.route,
        questions,
        question_box: questionBox(round ? questions : []),
      };
    });
  },
});
