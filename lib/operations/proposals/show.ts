import path from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import { ChangeImpact } from '@/lib/engine/graph/change-impact';
import { Graph } from '@/lib/engine/graph/graph';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { itemsOf, type ProposalItem, proposalItemSchema } from '@/lib/engine/proposals/items';
import {
  PROPOSAL_KINDS,
  type Proposal,
  proposalNames,
  proposalsDir,
  readProposal,
} from '@/lib/engine/proposals/proposal';
import type { Context } from '@/lib/operations/context';
import { type Drawing, drawingOf, drawingSchema } from '@/lib/operations/graph/drawing';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { resolvePath } from '@/lib/system/environment';
import { isFile } from '@/lib/system/files';
import { collectProblem, type Problem, problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';

const text = z.string().nullable();

/** A name in the proposals folder. With `or_path`, which only the CLI sets, any file. */
export const fileInput = { file: z.string().min(1), or_path: z.boolean().default(false) };

export function proposalFile(
  { knowledge, env }: Context,
  { file, or_path }: { file: string; or_path: boolean },
): string {
  const name = path.basename(file).replace(/(\.json)?$/, '.json');
  const kept = path.join(proposalsDir(knowledge.location.stateDir), name);
  const isPath = or_path && (file.includes('/') || (!isFile(kept) && isFile(resolvePath(env, env.cwd, file))));
  return isPath ? resolvePath(env, env.cwd, file) : kept;
}

const proposalSummarySchema = z.object({
  name: z.string(),
  kind: z.enum(PROPOSAL_KINDS),
  title: z.string(),
  at: z.string(),
  by: text,
});

export const proposalDetailSchema = proposalSummarySchema.extend({
  file: z.string(),
  run: text,
  usd: z.number().nullable(),
  items: z.array(proposalItemSchema.extend({ declared: z.boolean() })),
  notes: z.array(z.string()),
  /** A toggle's entry, to place by hand. */
  yaml: text,
  /** The packs that it could go into, the likeliest first; none when it needs none. */
  packs: z.array(z.string()),
  /** The graph as it would be. Proposed lines are lit. */
  drawing: drawingSchema.nullable(),
});

function proposalSummary(file: string, given: Proposal): z.infer<typeof proposalSummarySchema> {
  const { kind, at, by } = given;
  return { name: path.basename(file, '.json'), kind, title: titleOf(given), at, by };
}

function titleOf({ kind, proposal }: Proposal): string {
  if (kind === 'pack') return `A pack for ${proposal.repo}`;
  if (kind === 'toggle') return `The toggle ${proposal.id}`;
  return kind === 'impacts' ? 'Edges and couplings' : 'Lessons of a session';
}

function notesOf({ kind, proposal }: Proposal): (string | null)[] {
  if (kind === 'pack') return [proposal.skills_note, proposal.agents_note];
  return kind === 'lessons' ? [proposal.nothing_because] : [];
}

export function describeProposal(context: Context, file: string): z.input<typeof proposalDetailSchema> {
  const { knowledge } = context;
  const given = readProposal(file);
  const items = itemsOf(given);
  const isDeclared = ({ effect }: ProposalItem): boolean => {
    if (!effect || !('edge' in effect)) return false;
    const { from, to, couple } = effect.edge;
    return (couple ? knowledge.graph.coupledTo([from]) : knowledge.graph.impacts(from)).includes(to);
  };
  const repo = given.kind === 'pack' ? given.proposal.repo : null;
  const packs = given.kind === 'pack' || given.kind === 'lessons' ? teamPacks(knowledge.part(readPacks).packs) : [];
  return {
    ...proposalSummary(file, given),
    file,
    run: given.run,
    usd: given.cost?.usd ?? null,
    items: items.map((item) => ({ ...item, declared: isDeclared(item) })),
    notes: notesOf(given).flatMap((note) => note || []),
    yaml:
      given.kind === 'toggle'
        ? stringify({ toggles: [{ ...given.proposal, unsure: undefined }] }, { lineWidth: 0 })
        : null,
    packs: packs.sort((a, b) => Number(b.repo === repo) - Number(a.repo === repo)).map(({ name }) => name),
    drawing: drawProposedEdges(
      context,
      items.filter((item) => !isDeclared(item)),
    ),
  };
}

function drawProposedEdges({ knowledge: { workspace } }: Context, items: readonly ProposalItem[]): Drawing | null {
  const links = items
    .flatMap(({ effect }) => (effect && 'edge' in effect ? [effect.edge] : []))
    .filter(({ from, to }) => workspace.repos.has(from) && workspace.repos.has(to));
  if (links.length === 0) return null;
  const added = (name: string, couple: boolean): string[] =>
    links.filter((link) => link.from === name && link.couple === couple).map(({ to }) => to);
  const graph = new Graph(
    [...workspace.repos.values()].map((repo) => ({
      ...repo,
      impacts: [...repo.impacts, ...added(repo.name, false)],
      couples: [...repo.couples, ...added(repo.name, true)],
    })),
  );
  const found = unique(links.flatMap(({ from, to }) => [from, to]));
  const drawing = drawingOf({ workspace, graph, change: new ChangeImpact(graph, []), scope: null, found });
  const isProposed = ({ from, to, kind }: Drawing['edges'][number]): boolean =>
    added(from, kind === 'couples').includes(to) || (kind === 'couples' && added(to, true).includes(from));
  return {
    ...drawing,
    units: drawing.units.map((unit) => ({ ...unit, found: false })),
    edges: drawing.edges.map((edge) => ({ ...edge, lit: isProposed(edge) })),
  };
}

export const showProposal = defineOperation({
  name: 'proposals.show',
  summary: 'One proposal: each item with its evidence and confidence',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object(fileInput),
  output: proposalDetailSchema,
  api: { route: 'GET /proposals/{file}', about: 'As `deck propose show`.' },
  run: (context, input) => describeProposal(context, proposalFile(context, input)),
});

export const listProposals = defineOperation({
  name: 'proposals.list',
  summary: 'The drafts on this machine, newest first',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({}),
  output: z.object({
    proposals: z.array(proposalSummarySchema.extend({ items: z.number(), unsure: z.number() })),
    problems: z.array(problemSchema),
  }),
  api: { route: 'GET /proposals', about: 'As `deck propose list`.' },
  run({ knowledge: { location } }) {
    const problems: Problem[] = [];
    const proposals = proposalNames(location.stateDir).flatMap((name) => {
      const given = collectProblem(problems, () => readProposal(path.join(proposalsDir(location.stateDir), name)));
      if (!given) return [];
      const unsure = given.proposal.unsure.length;
      return [
        {
          ...proposalSummary(name, given),
          items: given.kind === 'toggle' ? 1 : itemsOf(given).length - unsure,
          unsure,
        },
      ];
    });
    return { proposals: proposals.sort((a, b) => b.at.localeCompare(a.at)), problems };
  },
});
