import * as z from 'zod';
import { call } from '@/lib/operations/call';
import { runGates } from '@/lib/operations/gates/run';
import { reasonInput } from '@/lib/operations/inputs';
import { mountTask, saveMount } from '@/lib/operations/mounts/mount';
import { unmountTask } from '@/lib/operations/mounts/unmount';
import { renderRunEnd } from '@/lib/text/gates';
import { renderMount, renderSave, renderUnmount } from '@/lib/text/mounts';
import { CONSULTING_TOOLS } from './advisor-tools';
import { defineTool, repos, type Tool, task } from './tool';

const dry_run = z.boolean().optional().describe('Show what would happen, and change nothing.');

/** Over stdio alone: these run commands and write files in the caller's own checkouts. */
export const CHECKOUT_TOOLS: readonly Tool[] = [
  ...CONSULTING_TOOLS,
  defineTool({
    name: 'gate_run',
    description:
      "Run the team's checks over all that a task reaches, and record the evidence. Returns the output of what failed. Any later edit makes the results stale.",
    effect: 'runs',
    input: z.strictObject({
      task,
      repos: repos.describe("Cover these and all that they reach. By default, the task's reach."),
      stale: z.boolean().optional().describe('Run only what has no current pass.'),
      fetch: z.boolean().optional().describe('Fetch the bases first.'),
      only: z.array(z.string()).optional().describe('Run only these gates.'),
      keep_going: z.boolean().optional().describe('Run later gates after one has failed.'),
      level: z.string().optional().describe('The highest rung. By default, the toggle gate_level.'),
      why: reasonInput.optional().describe("The person's reason for a level below the team's."),
    }),
    run: async (context, input) =>
      renderRunEnd(await call(runGates, context, input), context.knowledge.location.stateDir),
  }),
  defineTool({
    name: 'mount',
    description:
      "Copy the team's rules and skills for a task to where agents read them. They load when an agent next starts, so read the files named if you need them now.",
    effect: 'writes',
    input: z.strictObject({
      task,
      repos: repos.describe('Start from these. By default, the scope or every repository.'),
      agents: mountTask.input.shape.agents.describe("Whose formats to write. By default, this machine's setting."),
      brief: mountTask.input.shape.brief.describe('What the task is about.'),
      dry_run,
    }),
    run: async (context, input) => renderMount(await call(mountTask, context, input)),
  }),
  defineTool({
    name: 'save',
    description:
      'Carry your edits of mounted rules and skills back into their packs, for a person to review and commit. A conflict overwrites neither side.',
    effect: 'writes',
    input: z.strictObject({ task, dry_run }),
    run: async (context, input) => renderSave(await call(saveMount, context, input)),
  }),
  defineTool({
    name: 'unmount',
    description: "Take a task's mounted files away; its bundle is not READY before. Edited files stay, so save first.",
    effect: 'writes',
    input: z.strictObject({ task, dry_run }),
    run: async (context, input) => renderUnmount(await call(unmountTask, context, input)),
  }),
];
