import * as z from 'zod';
import { History } from '@/lib/engine/change/history';
import { findCheckout } from '@/lib/engine/checkout/find';
import { checkoutsOf, Sites } from '@/lib/engine/checkout/sites';
import { readGates } from '@/lib/engine/gates/load';
import { impactsFromHistory, taskIdsIn } from '@/lib/engine/proposals/from-history';
import { commandHints, edgeHints, unitsToHint } from '@/lib/engine/setup/hints';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireOwnCheckouts } from './adopt';

const HINTS_SHOWN = 12;
const COMMITS_FOR_AN_ID = 5;

export const setupProgress = defineOperation({
  name: 'workspace.progress',
  summary: 'How far the set-up has come, and what the repositories suggest next',
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({ hints_for: z.enum(['edges', 'gate', 'run']).optional() }),
  output: z.object({
    /** Null until there is a descriptor. */
    collection: z.string().nullable(),
    in_git: z.boolean(),
    repos: z.array(z.string()),
    edges: z.number(),
    gates: z.array(z.string()),
    edge_hints: z.array(z.object({ from: z.string(), to: z.string(), why: z.string() })),
    command_hints: z.array(z.object({ command: z.string(), repos: z.array(z.string()) })),
    /** The id that the latest commits hold. */
    task_hint: z.string().nullable(),
  }),
  async run(context, { hints_for }) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    const { workspace, graph, warnings } = knowledge;
    const collection = workspace.descriptor.exists ? (workspace.packsRoots[0] ?? workspace.stateDir) : null;
    const units = hints_for ? unitsToHint(workspace, warnings) : [];
    const mined = hints_for === 'edges' ? (await impactsFromHistory(knowledge, graph.names)).edges : [];
    const links = [
      ...(hints_for === 'edges' ? edgeHints(units) : []),
      ...mined.map((edge) => ({ ...edge, why: edge.why.replace(/\n.*/s, '') })),
    ];
    const fresh = links.filter(({ from, to }) => !graph.path([from], to) && !graph.path([to], from));
    return {
      collection,
      in_git: collection !== null && findCheckout(collection) !== null,
      repos: [...graph.names],
      edges: graph.names.flatMap((name) => [...graph.impacts(name), ...graph.coupledTo([name])]).length,
      gates: knowledge.part(readGates).map(({ id }) => id),
      edge_hints: fresh
        .filter((edge) => edge === fresh.find(({ from, to }) => from === edge.from && to === edge.to))
        .slice(0, HINTS_SHOWN * 4),
      command_hints: hints_for === 'gate' ? commandHints(workspace.root, units).slice(0, HINTS_SHOWN) : [],
      task_hint: hints_for === 'run' ? await latestTaskId(context) : null,
    };
  },
});

async function latestTaskId({ knowledge, env }: Context): Promise<string | null> {
  const logs = checkoutsOf(new Sites(knowledge.workspace).all())
    .slice(0, HINTS_SHOWN)
    .map(async (checkout) => {
      const history = new History(checkout, env.vars);
      return (await history.resolve('HEAD')) ? history.latest(COMMITS_FOR_AN_ID) : [];
    });
  const commits = (await Promise.all(logs)).flat().sort((a, b) => b.at.localeCompare(a.at));
  return commits.flatMap(({ message }) => taskIdsIn(message))[0] ?? null;
}
