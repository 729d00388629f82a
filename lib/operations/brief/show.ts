import * as z from 'zod';
import { Conflicts } from '@/lib/engine/board/conflicts';
import { boardQuestionSchema, pendingDecisionsOfTask } from '@/lib/engine/board/decisions';
import { criterionSchema, newTask, taskSchema } from '@/lib/engine/board/task';
import { type BundleFacts, gatherFacts } from '@/lib/engine/bundles/facts';
import { consultationViewSchema, stageSchema } from '@/lib/engine/consultations/consultation';
import { passageSchema } from '@/lib/engine/consultations/passages';
import { describeStage, routeSchema, stagesOf } from '@/lib/engine/consultations/stages';
import { settingsWithEnforcement } from '@/lib/engine/gates/enforcement';
import { Knowledge } from '@/lib/engine/knowledge';
import { enforcedSchema, settingSchema, Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { RUN_CHECKOUTS, type UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { listBoard, taskOutlook } from '@/lib/operations/board/show';
import { taskState } from '@/lib/operations/bundles/task-state';
import { call } from '@/lib/operations/call';
import { searchSettled } from '@/lib/operations/consultations/show';
import type { Context } from '@/lib/operations/context';
import { listGates } from '@/lib/operations/gates/list';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { formatProblem } from '@/lib/system/problems';
import { groupsOf, unique } from '@/lib/system/words';
import { checkoutSchema, checkoutsOfTask, failureSchema, failuresOf, lookAtCheckouts } from './work';

const RELATED_SHOWN = 3;
const names = z.array(z.string());

const briefSchema = z.object({
  id: z.string(),
  /** Null when no board that could be read has it. */
  task: taskSchema.nullable(),
  criteria: z.array(criterionSchema),
  /** What it names or has changed, and all that this reaches, in the order in which to change them. */
  order: names,
  downstream: names,
  /** Those of `order` that are there by a coupling alone. */
  coupled: names,
  checkouts: z.array(checkoutSchema),
  /** Null on a team server. */
  root: z.string().nullable(),
  waits_for: names,
  decisions: z.array(settingSchema.extend({ id: z.string(), repo: z.string().nullable(), enforced: enforcedSchema })),
  to_ask: z.array(boardQuestionSchema),
  /** Null when they cannot be planned. `problems` then says why. */
  gates: z
    .object({
      level: z.string(),
      required: z.array(
        z.object({
          id: z.string(),
          from_level: z.string(),
          repos: names,
          /** Each runs in the folders of its `repos`, or with none in the root. */
          commands: z.array(z.object({ command: z.string(), repos: names })),
          blocked: z.string().nullable(),
        }),
      ),
    })
    .nullable(),
  failures: z.array(failureSchema),
  stage: stageSchema,
  route: routeSchema,
  /** How each stage that needs an approval stands. */
  approvals: names,
  consultations: z.array(consultationViewSchema),
  /** Answers from outside the task that match its title. */
  related: z.array(passageSchema),
  problems: names,
});
export type Brief = z.infer<typeof briefSchema>;

export const showBrief = defineOperation({
  name: 'brief.show',
  summary: 'What an agent needs to begin a task: goal, criteria, folders, decisions, questions, gates and failures',
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({ id: taskInput.optional() }),
  output: briefSchema,
  api: { route: 'GET /tasks/{id}/brief' },
  async run(context, input) {
    const id = input.id ?? context.knowledge.session;
    const state = await taskState(context, id, 'live');
    const { records, locator } = await lookAtCheckouts(context.knowledge, state.records, state.otherTasks);
    const facts = gatherFacts(context.knowledge, records);
    const { knowledge, consultations } = facts;
    const { graph } = knowledge;
    const order = facts.reach.reached;
    const board = await call(listBoard, context, { freshness: 'recent' });
    const outlook = facts.board.task && (await call(taskOutlook, context, { id, freshness: 'recent' }));
    const task = outlook?.task ?? null;
    const problems = [
      ...board.problems,
      ...consultations.unread.map(({ problem }) => formatProblem(problem)),
      ...(task?.unknown_repos ?? []).map((name) => `The task names ${name}, which the descriptor does not have.`),
    ];
    // A team server has no file of the agent's machine, and knows its choices from the last run alone.
    const toggles = knowledge.location.hosted ? facts.toggles : new Toggles(knowledge, toggleContextOf(knowledge, id));
    const { stage, route, summaries } = stagesOf(id, consultations.entries, consultations.events);
    const asking = task ?? newTask({ id, source: '', repos: order });
    return {
      id,
      task,
      criteria: task?.criteria ?? [],
      order,
      downstream: order.filter((name) => graph.isDownstream(name)),
      coupled: facts.reach.coupled,
      checkouts: checkoutsOfTask(facts, locator),
      root: knowledge.location.hosted ? null : locator.root,
      waits_for: outlook?.depends_on.filter(({ done }) => !done).map((other) => other.id) ?? [],
      decisions: settingsWithEnforcement(toggles, order),
      // From this machine's choices, which a team server lacks.
      to_ask: await pendingDecisionsOfTask(knowledge, asking, board.tasks, new Conflicts(graph)),
      gates: await gatesOf({ ...context, knowledge: inWorkingCopies(knowledge, locator) }, facts, problems),
      failures: state.isFrozen ? [] : failuresOf(facts),
      stage,
      route,
      approvals: summaries.filter(({ approval }) => approval !== 'not_needed').map(describeStage),
      consultations: [...consultations.entries],
      related: await relatedAnswers(context, facts, problems),
      problems: unique(problems),
    };
  },
});

/** A command that names a folder has to name the task's worktree, wherever the agent stands. */
const inWorkingCopies = (knowledge: Knowledge, { chosen }: UnitLocator): Knowledge =>
  chosen.length === 0
    ? knowledge
    : new Knowledge({ ...knowledge.env, vars: { ...knowledge.env.vars, [RUN_CHECKOUTS]: chosen.join(':') } });

/** An undecided level refuses the plan, and is the very thing that the brief has to tell. */
async function gatesOf(context: Context, { task, reach }: BundleFacts, problems: string[]): Promise<Brief['gates']> {
  try {
    const plan = await call(listGates, context, {
      task,
      repos: reach.reached.filter((name) => !reach.coupled.includes(name)),
    });
    problems.push(...plan.problems.map(formatProblem));
    const required = plan.gates
      .filter(({ status }) => status !== 'skipped')
      .map(({ id, from_level, repos = [], checks }) => {
        const blocked = checks.find(({ status }) => status === 'blocked')?.reason ?? null;
        const runnable = checks.flatMap(({ status, command, repo }) =>
          status !== 'skipped' && command ? { command, repo } : [],
        );
        const commands = groupsOf(runnable, ({ command }) => command).map((same) => ({
          command: same[0].command,
          repos: same.flatMap(({ repo }) => repo ?? []),
        }));
        return { id, from_level, repos, commands, blocked };
      });
    return { level: plan.level, required };
  } catch (error) {
    if (!isDeckError(error)) throw error;
    problems.push(formatProblem(error));
    return null;
  }
}

async function relatedAnswers(context: Context, facts: BundleFacts, problems: string[]): Promise<Brief['related']> {
  const query = facts.board.task?.title.trim().slice(0, LIMITS.consultationLength);
  if (!query) return [];
  const found = await call(searchSettled, context, { query, limit: 50 });
  problems.push(...found.problems);
  const own = new Set(facts.consultations.entries.map(({ id }) => id));
  return found.matches.filter(({ kind, id }) => kind === 'answer' && !own.has(id ?? '')).slice(0, RELATED_SHOWN);
}
