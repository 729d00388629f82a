import * as z from 'zod';
import { edgePlanSchema, planEdge } from '@/lib/engine/graph/edge-edit';
import { edgeRequestSchema } from '@/lib/engine/graph/edge-rules';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { readText } from '@/lib/system/files';
import { problemSchema } from '@/lib/system/problems';

export const previewEdge = defineOperation({
  name: 'edges.preview',
  summary: 'What adding or removing an edge would do, or why it is refused and what to do in its place',
  roles: MAY.decide,
  action: 'change an edge',
  runs: 'checkout',
  input: edgeRequestSchema,
  output: z.object({
    plan: edgePlanSchema.nullable(),
    refusal: problemSchema
      .extend({ cycle: z.array(z.string()).nullable(), offer: edgeRequestSchema.nullable() })
      .nullable(),
  }),
  run({ knowledge: { workspace } }, request) {
    requireDescriptor(workspace);
    const { file } = workspace.descriptor;
    const plan = planEdge(file, readText(file) ?? '', request);
    if (!('error' in plan)) return { plan, refusal: null };
    const { message, next, source } = plan.error;
    return { plan: null, refusal: { message, next, source, cycle: plan.cycle, offer: plan.offer } };
  },
});
