import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { planEdge } from '@/lib/engine/graph/edge-edit';
import { edgeRequestSchema } from '@/lib/engine/graph/edge-rules';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { updateText } from '@/lib/system/files';

export const addEdges = defineOperation({
  name: 'edges.add_all',
  summary: 'Declare several edges and couplings: all of them, or none',
  roles: MAY.decide,
  action: 'add edges',
  runs: 'checkout',
  input: z.object({ edges: z.array(edgeRequestSchema.omit({ action: true })).min(1, 'tick one at least') }),
  output: z.object({ file: z.string() }),
  audit: {
    intent: ({ edges }) => ({
      subject: 'edges',
      detail: { edges: edges.map(({ from, to, couple }) => `${from} ${couple ? '↔' : '→'} ${to}`) },
    }),
  },
  wording: { verb: ['add', 'added'], object: ({ get }) => `the edges${clause(' ', get('edges'))}` },
  async run({ knowledge: { workspace } }, { edges }) {
    requireDescriptor(workspace);
    const { file } = workspace.descriptor;
    await updateText(file, (before) =>
      edges.reduce((text, edge) => {
        const plan = planEdge(file, text, { ...edge, action: 'add' });
        if ('error' in plan) throw plan.error;
        return plan.text;
      }, before ?? ''),
    );
    return { file };
  },
});
