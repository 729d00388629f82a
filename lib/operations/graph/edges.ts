import * as z from 'zod';
import { type ActDetails, clause } from '@/lib/engine/activity/wording';
import { type EdgePlan, edgePlanSchema, planEdge } from '@/lib/engine/graph/edge-edit';
import { type EdgeRequest, edgeRequestSchema } from '@/lib/engine/graph/edges';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { readText, updateText } from '@/lib/system/files';
import { problemSchema } from '@/lib/system/problems';

const input = edgeRequestSchema.omit({ action: true }).extend({
  dry_run: z.boolean().default(false),
  /** From a dry run or a preview. */
  effect: z.string().optional(),
});
const output = edgeRequestSchema.omit({ replace: true }).extend({ ...edgePlanSchema.shape, written: z.boolean() });

type Input = z.output<typeof input>;

const common = {
  roles: MAY.decide,
  runs: 'checkout',
  input,
  output,
  audit: {
    intent: ({ from, to, couple, dry_run }: Input) => (dry_run ? null : { subject: from, detail: { to, couple } }),
    outcome: ({ replaced }: z.output<typeof output>) => ({ replaced }),
  },
} as const;

export const addEdge = defineOperation({
  ...common,
  name: 'edges.add',
  summary: 'Declare that one repository impacts another, or that two are coupled',
  action: 'add an edge',
  api: {
    route: 'POST /edges',
    about: "As `deck edge add`. With a dry run's `effect`, it is refused if the effect would now differ.",
    body: ['from', 'to', 'couple', 'replace', 'dry_run', 'effect'],
  },
  wording: { verb: ['add', 'added'], object: describeEdge, about: 'repo' },
  run: (context, given) => changeEdge(context, 'add', given),
});

export const removeEdge = defineOperation({
  ...common,
  name: 'edges.remove',
  summary: 'Take away an edge, or a coupling from whichever side declares it',
  action: 'remove an edge',
  api: { route: 'DELETE /edges/{from}/{to}', about: 'As `deck edge remove`.', query: ['couple', 'dry_run', 'effect'] },
  wording: { verb: ['remove', 'removed'], object: describeEdge, about: 'repo' },
  run: (context, given) => changeEdge(context, 'remove', given),
});

function describeEdge({ subject: from, get }: ActDetails): string {
  const edge = get('couple') ? `the coupling of ${from} and ${get('to')}` : `the edge ${from} → ${get('to')}`;
  return edge + clause(', in place of ', get('replaced'));
}

async function changeEdge(
  { knowledge: { workspace } }: Context,
  action: EdgeRequest['action'],
  { dry_run, effect, ...given }: Input,
): Promise<z.input<typeof output>> {
  requireDescriptor(workspace);
  const { file } = workspace.descriptor;
  const request = { ...given, action };
  let plan = requirePlan(file, readText(file), request, effect);
  if (!dry_run) {
    // Again under the lock: two edges that are each harmless may make a cycle together.
    await updateText(file, (text) => {
      plan = requirePlan(file, text, request, effect);
      return plan.text;
    });
  }
  return { ...request, ...plan, written: !dry_run };
}

function requirePlan(file: string, text: string | null, request: EdgeRequest, effect: string | undefined): EdgePlan {
  const plan = planEdge(file, text ?? '', request);
  if ('error' in plan) throw plan.error;
  if (effect === undefined || effect === plan.effect) return plan;
  const message =
    'The edges have changed since the preview, and this would now have another effect. Nothing was written.';
  throw new DeckError('conflict', message, 'Read a new preview, then decide.', { file });
}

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
