import * as z from 'zod';
import { type EdgePlan, edgePlanSchema, planEdge } from '@/lib/engine/graph/edge-edit';
import { type EdgeRequest, edgeRequestSchema } from '@/lib/engine/graph/edge-rules';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation, type Operation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { readText, updateText } from '@/lib/system/files';

const input = edgeRequestSchema.omit({ action: true }).extend({
  dry_run: z.boolean().default(false),
  /** From a dry run or a preview. */
  effect: z.string().optional(),
});
const output = edgeRequestSchema.omit({ replace: true }).extend({ ...edgePlanSchema.shape, written: z.boolean() });

export const addEdge = edgeOperation('add', 'Declare that one repository impacts another, or that two are coupled');
export const removeEdge = edgeOperation('remove', 'Take away an edge, or a coupling from whichever side declares it');

function edgeOperation(action: EdgeRequest['action'], summary: string): Operation<typeof input, typeof output> {
  return defineOperation({
    name: `edges.${action}`,
    summary,
    roles: MAY.decide,
    runs: 'checkout',
    input,
    output,
    audit: {
      intent: ({ from, to, couple, dry_run }) => (dry_run ? null : { subject: from, detail: { to, couple } }),
      outcome: ({ replaced }) => ({ replaced }),
    },
    async run({ knowledge: { workspace } }, { dry_run, effect, ...given }) {
      requireDescriptor(workspace);
      const { file } = workspace.descriptor;
      const request = { ...given, action };
      let plan = granted(file, readText(file), request, effect);
      if (!dry_run) {
        // Again under the lock: two edges that are each harmless may make a cycle together.
        await updateText(file, (text) => {
          plan = granted(file, text, request, effect);
          return plan.text;
        });
      }
      return { ...request, ...plan, written: !dry_run };
    },
  });
}

function granted(file: string, text: string | null, request: EdgeRequest, effect: string | undefined): EdgePlan {
  const plan = planEdge(file, text ?? '', request);
  if ('error' in plan) throw plan.error;
  if (effect === undefined || effect === plan.effect) return plan;
  const message =
    'The edges have changed since the preview, and this would now have another effect. Nothing was written.';
  throw new DeckError('conflict', message, 'Read a new preview, then decide.', { file });
}
