import * as z from 'zod';
import { orderUnits } from '@/lib/engine/graph/order';
import { requireOrder } from '@/lib/engine/graph/problems';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';

export const order = defineOperation({
  name: 'graph.order',
  summary: 'The given repositories, each after those that impact it',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repos: z.array(z.string()).min(1, 'name at least one repository') }),
  output: z.object({ order: z.array(z.string()) }),
  api: { route: 'GET /order', about: 'As `deck order`.', query: ['repos'] },
  run({ knowledge: { workspace, graph } }, { repos }) {
    for (const name of repos) requireRepo(workspace, name);
    return { order: requireOrder(workspace, orderUnits(graph, repos)) };
  },
});
