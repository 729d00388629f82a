import * as z from 'zod';
import { orderedReach } from '@/lib/engine/graph/order';
import { cycleProblem, danglingEdges, edgeSource } from '@/lib/engine/graph/problems';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

const names = z.array(z.string());

export const impact = defineOperation({
  name: 'graph.impact',
  summary: 'What a change to one repository reaches, in order',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string(), why: z.string().optional() }),
  output: z.object({
    repo: z.string(),
    impacted: names,
    order: names,
    coupled: names,
    scope: z.string().nullable(),
    outside_scope: names,
    build_targets: names,
    downstream: names,
    cycles: z.array(names),
    problems: z.array(problemSchema),
    why: z
      .object({
        repo: z.string(),
        reached: z.boolean(),
        edges: z.array(z.object({ from: z.string(), to: z.string(), ...sourceSchema.shape })),
      })
      .optional(),
  }),
  run({ knowledge: { workspace, graph } }, { repo, why }) {
    requireRepo(workspace, repo);
    const impacted = graph.reach([repo]).slice(1);
    const { order, cycles } = orderedReach(graph, [repo]);
    const scope = workspace.activeScope;
    const chain = why === undefined ? null : graph.path([repo], requireRepo(workspace, why).name);
    const edges = (chain ?? []).slice(1).map((to, index) => {
      const from = chain?.[index] ?? repo;
      return { from, to, ...edgeSource(workspace, from, to) };
    });
    return {
      repo,
      impacted,
      order,
      coupled: graph.coupledTo([repo]),
      scope: scope?.name ?? null,
      outside_scope: scope ? order.filter((name) => !scope.repos.includes(name)) : [],
      build_targets: order.flatMap((name) => workspace.repos.get(name)?.buildTarget ?? []),
      downstream: impacted.filter((name) => graph.isDownstream(name)),
      cycles,
      problems: [
        ...danglingEdges(workspace, order, 'impacts'),
        ...danglingEdges(workspace, [repo], 'couples'),
        ...cycles.map((cycle) => cycleProblem(workspace, cycle)),
      ],
      ...(why === undefined ? {} : { why: { repo: why, reached: chain !== null, edges } }),
    };
  },
});
