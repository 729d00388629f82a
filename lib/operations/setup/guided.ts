import path from 'node:path';
import * as z from 'zod';
import { hasPassedRun } from '@/db/queries/runs';
import { declaredLinks, linkSchema } from '@/lib/engine/graph/edges';
import { commandOf, covers, readGates, sourceOf } from '@/lib/engine/packs/gates';
import { impactsFromHistory } from '@/lib/engine/proposals/from-history';
import { acyclicEdgeHints, commandHints, edgeHintSchema } from '@/lib/engine/setup/guided/hints';
import { findCandidates, planRepositoriesStep, suggestCollection } from '@/lib/engine/setup/guided/repositories';
import { layoutSchema } from '@/lib/engine/setup/layouts/discover';
import { applySetup } from '@/lib/engine/setup/new-collection';
import { ownGates } from '@/lib/engine/setup/own-gates';
import { call } from '@/lib/operations/call';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { discover } from './discover';
import { requireOwnCheckouts } from './own-checkouts';

const names = z.array(z.string());
const STEP = { roles: MAY.administer, runs: 'checkout', input: noInput } as const;

export const setupProgress = defineOperation({
  ...STEP,
  name: 'workspace.progress',
  summary: 'How far the set-up has come',
  action: 'open the guided set-up',
  /** `next` is null once gates have passed here. */
  output: z.object({ described: z.boolean(), next: z.enum(['found', 'edges', 'gate', 'run']).nullable() }),
  async run(context) {
    requireOwnCheckouts(context);
    const { knowledge } = context;
    const { workspace } = knowledge;
    const { repos, packsRoots, descriptor } = workspace;
    if (!descriptor.exists || repos.size === 0) return { described: false, next: 'found' as const };
    const next = async (): Promise<'found' | 'edges' | 'gate' | 'run' | null> => {
      if (knowledge.part(readGates).length > 0) return hasPassedRun(await context.records()) ? null : 'run';
      if (packsRoots.length === 0) return 'found';
      return repos.size > 1 && declaredLinks(workspace).length === 0 ? 'edges' : 'gate';
    };
    return { described: true, next: await next() };
  },
});

export const reposToChoose = defineOperation({
  ...STEP,
  name: 'workspace.candidates',
  summary: 'The repositories that the set-up offers, and where it would put the collection',
  action: 'open the guided set-up',
  output: z.object({
    layouts: z.array(layoutSchema),
    repos: z.array(
      z.object({
        name: z.string(),
        path: z.string(),
        ticked: z.boolean(),
        present: z.boolean(),
        monorepo: z.string().nullable(),
        whole: z.boolean(),
      }),
    ),
    collection: z.string(),
    has_collection: z.boolean(),
    root: z.string(),
    warnings: z.array(problemSchema),
  }),
  async run(context) {
    requireOwnCheckouts(context);
    const { workspace, warnings } = context.knowledge;
    const { root, descriptor, packsRoots } = workspace;
    const { layouts, candidates } = await findCandidates(context.knowledge);
    const collection = packsRoots[0] ? path.relative(root, packsRoots[0]) || '.' : suggestCollection(context.env, root);
    return {
      layouts,
      repos: candidates,
      collection,
      has_collection: descriptor.exists && packsRoots.length > 0,
      root,
      warnings,
    };
  },
});

export const edgesToChoose = defineOperation({
  ...STEP,
  name: 'edges.suggest',
  summary: 'The declared edges, and those that the manifests and the history suggest',
  action: 'see the suggested edges',
  output: z.object({
    repos: names,
    links: z.array(linkSchema),
    found: discover.output,
    hints: z.array(edgeHintSchema),
  }),
  async run(context) {
    const found = await call(discover, context, { only: ['edges'] });
    const { knowledge } = context;
    const { workspace, graph } = knowledge;
    const mined = (await impactsFromHistory(knowledge, graph.names)).edges;
    const guesses = mined.map((edge) => ({ ...edge, why: edge.why.replace(/\n.*/s, '') }));
    const hints = acyclicEdgeHints(workspace, found.edges, guesses);
    return { repos: [...graph.names], links: declaredLinks(workspace), found, hints };
  },
});

export const gatesToChoose = defineOperation({
  ...STEP,
  name: 'gates.suggest',
  summary: "The declared gates, and the commands that the repositories' own files show",
  action: 'see the suggested gates',
  output: z.object({
    repos: names,
    gates: z.array(
      z.object({
        id: z.string(),
        command: z.string(),
        repos: names,
        outputs: names,
        source: sourceSchema,
        editable: z.boolean(),
      }),
    ),
    found: discover.output,
    hints: z.array(z.object({ command: z.string(), repos: names })),
  }),
  async run(context) {
    const found = await call(discover, context, { only: ['packs', 'gates', 'choices'] });
    const { knowledge } = context;
    const { workspace, graph } = knowledge;
    const own = ownGates(knowledge).map(({ id }) => id);
    const gates = knowledge.part(readGates).map((gate) => ({
      id: gate.id,
      command: commandOf(gate),
      outputs: gate.entry.outputs ?? [],
      source: sourceOf(gate),
      repos: graph.names.filter((repo) => covers(gate, repo)),
      editable: own.includes(gate.id),
    }));
    const hints = commandHints(workspace).filter((hint) => !gates.some(({ command }) => command === hint.command));
    return { repos: [...graph.names], gates, found, hints };
  },
});

export const chooseRepositories = defineOperation({
  name: 'workspace.adopt',
  summary: 'Choose the repositories at this root, and start or join the collection that describes them',
  roles: MAY.administer,
  action: 'set up the workspace',
  runs: 'checkout',
  input: z.object({
    collection: z.string().trim().min(1, 'name a folder'),
    /** By default, those that are offered with a tick. */
    repos: z.array(z.string()).min(1, 'tick one at least').optional(),
  }),
  output: z.object({
    /** The new collection, if it was made a git repository. */
    new_repository: z.string().nullable(),
    /** The collection described them already, and may list more. */
    joined: z.boolean(),
    repos: z.array(z.string()),
  }),
  audit: { intent: ({ collection }) => ({ subject: collection }) },
  wording: {
    verb: ['set', 'set'],
    object: ({ subject }) => `up the workspace, with its collection in ${subject}`,
  },
  async run(context, request) {
    requireOwnCheckouts(context);
    const { files, ...plan } = await planRepositoriesStep(context.knowledge, request);
    return { ...plan, new_repository: await applySetup(context.env, files, context.knowledge.warnings) };
  },
});
