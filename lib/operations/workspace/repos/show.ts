import * as z from 'zod';
import { cycles } from '@/lib/engine/graph/components';
import { couplingSource, cycleProblem, danglingEdges, declaredLinks, edgeSource } from '@/lib/engine/graph/problems';
import { type UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

/** A stray one leads to no other repository, and is there to be removed. */
const links = z.array(z.object({ name: z.string(), source: sourceSchema, stray: z.boolean().default(false) }));
const checkoutSchema = z.enum(['own', 'shared', 'outside_git', 'absent', 'elsewhere']);

export const showRepo = defineOperation({
  name: 'repos.show',
  summary: 'What the descriptor says about one repository, with its edges in both directions',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ repo: z.string() }),
  output: z.object({
    name: z.string(),
    source: sourceSchema,
    path: z.string().nullable(),
    role: z.string().nullable(),
    remote_id: z.string().nullable(),
    build_target: z.string().nullable(),
    downstream: z.boolean(),
    /** On this machine. `shared` is a folder in a larger checkout; `elsewhere` is a team server's answer. */
    checkout: checkoutSchema,
    impacts: links,
    impacted_by: links,
    coupled: links,
    /** Through any number of edges, without itself. */
    reach: z.array(z.string()),
    upstream: z.array(z.string()),
    scopes: z.array(z.string()),
    /** The rest of the registry. */
    others: z.array(z.string()),
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /repos/{repo}', about: 'One repository, with its edges in both directions.' },
  run({ knowledge: { workspace, graph } }, { repo }) {
    const { path, role, remoteId, buildTarget, downstream } = requireRepo(workspace, repo);
    const reach = graph.reach([repo]);
    const strays = (kind: 'impacts' | 'couples'): z.input<typeof links> =>
      declaredLinks(workspace)
        .filter(({ from, couple, stray }) => stray && from === repo && couple === (kind === 'couples'))
        .map(({ to }) => ({ name: to, source: edgeSource(workspace, repo, to, kind), stray: true }));
    return {
      name: repo,
      source: workspace.descriptor.sourceOf(['repos', repo]),
      path,
      role,
      remote_id: remoteId,
      build_target: buildTarget,
      downstream,
      checkout: workspace.hosted ? ('elsewhere' as const) : checkoutOf(new UnitLocator(workspace).of(repo)),
      impacts: [
        ...graph.impacts(repo).map((name) => ({ name, source: edgeSource(workspace, repo, name) })),
        ...strays('impacts'),
      ],
      impacted_by: graph.impactedBy(repo).map((name) => ({ name, source: edgeSource(workspace, name, repo) })),
      coupled: [
        ...graph.coupledTo([repo]).map((name) => ({ name, source: couplingSource(workspace, repo, name) })),
        ...strays('couples'),
      ],
      reach: reach.slice(1),
      upstream: graph.upstream([repo]).slice(1),
      scopes: [...workspace.scopes.values()].filter(({ repos }) => repos.includes(repo)).map(({ name }) => name),
      others: graph.names.filter((name) => name !== repo),
      problems: [
        ...danglingEdges(workspace, reach, 'impacts'),
        ...danglingEdges(workspace, [repo], 'couples'),
        ...cycles(graph)
          .filter((cycle) => cycle.some((name) => reach.includes(name)))
          .map((cycle) => cycleProblem(workspace, cycle)),
      ],
    };
  },
});

function checkoutOf({ present, checkout, prefix }: UnitLocation): z.infer<typeof checkoutSchema> {
  if (!present) return 'absent';
  if (!checkout) return 'outside_git';
  return prefix ? 'shared' : 'own';
}
