import * as z from 'zod';
import { consultAdvisors, moderateCouncil } from '@/lib/operations/advisors/consult';
import { call } from '@/lib/operations/call';
import { runGates } from '@/lib/operations/gates/run';
import { mountTask, saveMount } from '@/lib/operations/mounts/mount';
import { unmountTask } from '@/lib/operations/mounts/unmount';
import { renderConsulted } from '@/lib/text/advisors';
import { renderRunEnd } from '@/lib/text/gates';
import { renderMount, renderSave, renderUnmount } from '@/lib/text/mounts';
import { confirms, defineTool, pick, type Tool, task } from './tool';

const DRY_RUN = 'Show what would happen, and change nothing.';

/** Over stdio alone: these spend the caller's money, or run commands and write files in their checkouts. No tool delegates. */
export const CHECKOUT_TOOLS: readonly Tool[] = [
  defineTool({
    name: 'advisor_ask',
    description:
      'Ask other models for a read-only opinion (one executor), a comparison or a council. The question and the named files leave the machine: use show_prompt first. The result is advice, never an answer to a consultation.',
    effect: 'writes',
    input: z.strictObject({
      ...consultAdvisors.input.shape,
      task: task.optional(),
      ...pick(consultAdvisors, { yes: confirms('ai_assist') }),
    }),
    run: async (context, input) => renderConsulted(await call(consultAdvisors, context, input)),
  }),
  defineTool({
    name: 'advisor_moderate',
    description:
      'Give your ruling on a round of a council that has no moderator. deck holds the next round if one is due.',
    effect: 'writes',
    input: z.strictObject({ ...moderateCouncil.input.shape, ...pick(moderateCouncil, { yes: confirms('ai_assist') }) }),
    run: async (context, input) => renderConsulted(await call(moderateCouncil, context, input)),
  }),
  defineTool({
    name: 'gate_run',
    description:
      "Run the team's checks over all that a task reaches, and record the evidence. Returns the first failed tests, or a few lines of output; gate_tests and gate_log have the rest. Any later edit makes the results stale.",
    effect: 'runs',
    input: z.strictObject({
      task,
      ...pick(runGates, {
        repos: "Cover these and all that they reach. By default, the task's reach.",
        stale: 'Run only what has no current pass.',
        base: 'Run on the base, without the change, to see which failures it has too.',
        fetch: 'Fetch the bases first.',
        only: 'Run only these gates.',
        keep_going: 'Run later gates after one has failed.',
        level: 'The highest rung. By default, the toggle gate_level.',
        why: "The person's reason for a level below the team's.",
      }),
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
      ...pick(mountTask, {
        repos: 'Start from these. By default, the scope or every repository.',
        agents: "Whose formats to write. By default, this machine's setting.",
        brief: 'What the task is about.',
        dry_run: DRY_RUN,
      }),
    }),
    run: async (context, input) => renderMount(await call(mountTask, context, input)),
  }),
  defineTool({
    name: 'save',
    description:
      'Carry your edits of mounted rules and skills back into their packs, for a person to review and commit. A conflict overwrites neither side.',
    effect: 'writes',
    input: z.strictObject({ task, ...pick(saveMount, { dry_run: DRY_RUN }) }),
    run: async (context, input) => renderSave(await call(saveMount, context, input)),
  }),
  defineTool({
    name: 'unmount',
    description: "Take a task's mounted files away; its bundle is not READY before. Edited files stay, so save first.",
    effect: 'writes',
    input: z.strictObject({ task, ...pick(unmountTask, { dry_run: DRY_RUN }) }),
    run: async (context, input) => renderUnmount(await call(unmountTask, context, input)),
  }),
];
