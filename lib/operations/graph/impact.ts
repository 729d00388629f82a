import * as z from 'zod';
import { cycleProblem, danglingEdges, edgeSource, requireOrder } from '@/lib/engine/graph/edges';
import { orderedReach, orderUnits } from '@/lib/engine/graph/order';
import type { Knowledge } from '@/lib/engine/knowledge';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

const names = z.array(z.string());

export const reachSchema = z.object({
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
});
export type Reach = z.infer<typeof reachSchema>;

export const showImpact = defineOperation({
  name: 'graph.impact',
  summary: 'What a change to one repository reaches, in order',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string(), why: z.string().optional() }),
  output: z.object({ repo: z.string(), ...reachSchema.shape }),
  api: { route: 'GET /impact/{repo}', about: 'As `deck impact`.', query: ['why'] },
  run({ knowledge }, { repo, why }) {
    requireRepo(knowledge.workspace, repo);
    return { repo, ...impactOf(knowledge, [repo], why) };
  },
});

export function impactOf({ workspace, graph }: Knowledge, changed: readonly string[], why: string | undefined): Reach {
  const impacted = graph.reach(changed).slice(changed.length);
  const { order, cycles } = orderedReach(graph, changed);
  const scope = workspace.activeScope;
  const chain = why === undefined ? null : graph.path(changed, requireRepo(workspace, why).name);
  const edges = (chain ?? []).slice(1).map((to, index) => {
    const from = chain?.[index] ?? '';
    return { from, to, ...edgeSource(workspace, from, to) };
  });
  return {
    impacted,
    order,
    coupled: graph.coupledTo(changed),
    scope: scope?.name ?? null,
    outside_scope: scope ? order.filter((name) => !scope.repos.includes(name)) : [],
    build_targets: order.flatMap((name) => workspace.repos.get(name)?.buildTarget ?? []),
    downstream: impacted.filter((name) => graph.isDownstream(name)),
    cycles,
    problems: [
      ...danglingEdges(workspace, order, 'impacts'),
      ...danglingEdges(workspace, changed, 'couples'),
      ...cycles.map((cycle) => cycleProblem(workspace, cycle)),
    ],
    ...(why === undefined ? {} : { why: { repo: why, reached: chain !== null, edges } }),
  };
}

export const orderRepos = defineOperation({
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
