import * as z from 'zod';
import { consultAdvisors, moderateCouncil } from '@/lib/operations/advisors/consult';
import { listExecutors } from '@/lib/operations/advisors/executors';
import { listAdvice, showAdvice } from '@/lib/operations/advisors/runs';
import { call } from '@/lib/operations/call';
import { renderAdvice, renderAdviceList, renderConsulted, renderExecutors, renderHealth } from '@/lib/text/advisors';
import { defineTool, type Tool, task } from './tool';

const yes = z
  .boolean()
  .optional()
  .describe('Confirms the call where ai_assist is "ask". Give it only once the person has agreed.');

export const ADVICE_TOOL: Tool = defineTool({
  name: 'advisors',
  description:
    'The other models that may be consulted, their health, and what they were asked. With a run, its answers. Calls no model.',
  effect: 'reads',
  input: z.strictObject({ run: showAdvice.input.shape.id.optional() }),
  async run(context, { run }) {
    if (run) return renderAdvice(await call(showAdvice, context, { id: run }));
    const listed = await call(listExecutors, context, {});
    const health = listed.executors.length > 0 ? renderHealth(listed) : [];
    return [
      ...renderExecutors(listed),
      ...health,
      '',
      ...renderAdviceList(await call(listAdvice, context, { limit: 10 })),
    ];
  },
});

/** Over stdio alone, since they spend the caller's money and read the caller's files. No tool delegates. */
export const CONSULTING_TOOLS: readonly Tool[] = [
  defineTool({
    name: 'advisor_ask',
    description:
      'Ask other models for a read-only opinion (one executor), a comparison or a council. The question and the named files leave the machine: use show_prompt first. The result is advice, never an answer to a consultation.',
    effect: 'writes',
    input: z.strictObject({ ...consultAdvisors.input.shape, task: task.optional(), yes }),
    run: async (context, input) => renderConsulted(await call(consultAdvisors, context, input)),
  }),
  defineTool({
    name: 'advisor_moderate',
    description:
      'Give your ruling on a round of a council that has no moderator. deck holds the next round if one is due.',
    effect: 'writes',
    input: z.strictObject({ ...moderateCouncil.input.shape, yes }),
    run: async (context, input) => renderConsulted(await call(moderateCouncil, context, input)),
  }),
];
