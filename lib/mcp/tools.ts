import * as z from 'zod';
import { isDone } from '@/lib/engine/board/task';
import { claimTask } from '@/lib/operations/board/claim';
import { finishTask } from '@/lib/operations/board/done';
import { nextTask } from '@/lib/operations/board/next';
import { listBoard } from '@/lib/operations/board/show';
import { showBrief } from '@/lib/operations/brief/show';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import { listGates } from '@/lib/operations/gates/list';
import { showImpact } from '@/lib/operations/graph/impact';
import { reasonInput } from '@/lib/operations/inputs';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { listToggles } from '@/lib/operations/toggles/list';
import { setToggle } from '@/lib/operations/toggles/set';
import { renderClaim, renderDone, renderList, renderNext } from '@/lib/text/board';
import { renderBrief } from '@/lib/text/brief';
import { renderBundle } from '@/lib/text/bundles';
import { renderPlan } from '@/lib/text/gates';
import { renderImpact, renderWhy } from '@/lib/text/graph';
import { renderChosen, renderExplanation, renderToggles } from '@/lib/text/toggles';
import { ADVICE_TOOL } from './advisor-tools';
import { ASK_TOOLS } from './ask-tools';
import { defineTool, repos, type Tool, task } from './tool';

const yes = z
  .boolean()
  .optional()
  .describe('Confirms the write where tracker_writes is "ask". Give it only once the person has agreed.');

/** What both transports serve. */
export const TOOLS: readonly Tool[] = [
  defineTool({
    name: 'brief',
    description:
      "Call this first. A task's goal, criteria, order of repositories, decisions in force, what to ask, gates and earlier answers.",
    effect: 'reads',
    input: z.strictObject({ task }),
    run: async (context, { task }) => renderBrief(await call(showBrief, context, { id: task })),
  }),
  defineTool({
    name: 'impact',
    description:
      'What a change to one repository reaches, in the order in which to change them. Call it before editing.',
    effect: 'reads',
    input: z.strictObject({
      repo: z.string().describe('The repository that changes.'),
      why: z.string().optional().describe('Another repository: show the edges by which the change reaches it.'),
    }),
    async run(context, input) {
      const reach = await call(showImpact, context, input);
      context.knowledge.warnings.push(...reach.problems);
      return reach.why ? renderWhy(input.repo, reach.why) : renderImpact([input.repo], reach);
    },
  }),
  defineTool({
    name: 'toggles',
    description:
      'The team\'s decisions, each with its value, who decided it and why. The value "ask" means that a person has to choose.',
    effect: 'reads',
    input: z.strictObject({
      id: z.string().optional().describe('One toggle, to explain with its values and their consequences.'),
      task: task.optional(),
      repo: z.string().optional().describe('Resolve for this repository.'),
    }),
    run: async (context, { id, ...viewpoint }) =>
      id === undefined
        ? renderToggles(await call(listToggles, context, viewpoint))
        : renderExplanation(await call(explainToggle, context, { id, ...viewpoint })),
  }),
  defineTool({
    name: 'toggle_set',
    description:
      "Record, for one task, the value that the person chose for a toggle. Never choose for them: the task's bundle shows the value and the reason.",
    effect: 'writes',
    input: z.strictObject({
      task,
      id: z.string().describe('The toggle.'),
      value: z.string(),
      why: reasonInput.describe("The person's reason."),
    }),
    run: async (context, input) => renderChosen(await call(setToggle, context, input)),
  }),
  defineTool({
    name: 'gate_list',
    description: 'The checks that would run, with their commands, and why each other one would not. Runs nothing.',
    effect: 'reads',
    input: z.strictObject({
      task: task.optional(),
      repos: repos.describe('Cover these and all that they reach. By default, the scope or every repository.'),
      level: z.string().optional().describe('The highest rung. By default, the toggle gate_level.'),
    }),
    async run(context, input) {
      const plan = await call(listGates, context, input);
      context.knowledge.warnings.push(...plan.problems);
      return renderPlan(plan);
    },
  }),
  defineTool({
    name: 'board',
    description:
      'The unfinished tasks with their holders, and the first free one that collides with no work under way.',
    effect: 'reads',
    input: z.strictObject({}),
    async run(context) {
      const board = await call(listBoard, context, {});
      const next = await call(nextTask, context, { freshness: 'recent' });
      const tasks = board.tasks.filter((each) => !isDone(each));
      return [...renderList({ ...board, tasks }), '', 'Next:', ...renderNext(next)];
    },
  }),
  defineTool({
    name: 'board_claim',
    description: 'Take a task for the person you act for, before working on it. Refused when somebody else holds it.',
    effect: 'writes',
    input: z.strictObject({ task, repos: repos.describe('Those that it changes, besides any that it declares.'), yes }),
    run: async (context, { task, ...rest }) => renderClaim(await call(claimTask, context, { id: task, ...rest })),
  }),
  defineTool({
    name: 'board_done',
    description: 'Close a task. Refused unless its bundle is READY, which needs a person to accept each criterion.',
    effect: 'writes',
    input: z.strictObject({ task, yes }),
    run: async (context, { task, yes }) => renderDone(await call(finishTask, context, { id: task, yes })),
  }),
  ...ASK_TOOLS,
  ADVICE_TOOL,
  defineTool({
    name: 'bundle',
    description:
      'Whether a task can merge: READY, or the blockers and the shortest way there. Call it before saying that work is finished, and pass on its caveats.',
    effect: 'reads',
    input: z.strictObject({ task }),
    async run(context, input) {
      const bundle = await call(showBundle, context, input);
      context.knowledge.warnings.push(...bundle.warnings);
      return renderBundle(bundle);
    },
  }),
];
