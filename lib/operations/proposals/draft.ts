import * as z from 'zod';
import { type Executor, executorOf, GUARANTEES, readExecutors, requireExecutor } from '@/lib/engine/advisors/executors';
import { credentialIn, recipientInWords } from '@/lib/engine/advisors/handoff';
import { secondsOf } from '@/lib/engine/advisors/outcome';
import { prose } from '@/lib/engine/consultations/draft';
import type { Knowledge } from '@/lib/engine/knowledge';
import {
  type DraftBrief,
  impactsBrief,
  lessonsBrief,
  packBrief,
  reposToLink,
  toggleBrief,
} from '@/lib/engine/proposals/briefs';
import { impactsFromHistory } from '@/lib/engine/proposals/from-history';
import { HISTORY, proposalSchema, saveProposal } from '@/lib/engine/proposals/proposal';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { healthFinder } from '@/lib/operations/advisors/executors';
import { budgetInput, previewSchema, requireAiAssist } from '@/lib/operations/advisors/prepare';
import { AdvisorRunner, newRun, runFolder } from '@/lib/operations/advisors/runner';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { type Answer, promptFor } from '@/lib/services/executors';
import { DeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { oneLine } from '@/lib/system/words';
import { describeProposal, proposalDetailSchema } from './show';

const subjectInput = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('impacts'), repos: z.array(z.string()).default([]) }),
  z.object({ kind: z.literal('toggle'), decision: prose }),
  z.object({ kind: z.literal('pack'), repo: z.string(), neighbours: z.boolean().default(true) }),
  z.object({ kind: z.literal('lessons'), session: z.string().optional() }),
]);

const DRAFTED: Record<string, string> = { impacts: 'edges', toggle: 'a toggle', pack: 'a pack', lessons: 'lessons' };

export const draftProposal = defineOperation({
  name: 'proposals.draft',
  summary: 'Have a model draft edges, a toggle, a pack or lessons. A draft is a file, never an edit',
  roles: MAY.work,
  action: 'have a model draft a proposal',
  runs: 'checkout',
  input: z.object({
    of: subjectInput,
    executor: z.string().optional(),
    budget: budgetInput,
    timeout: z.number().positive().max(LIMITS.advisorSecondsMost).optional(),
    yes: z.boolean().default(false),
    show_prompt: z.boolean().default(false),
  }),
  output: previewSchema.extend({ proposal: proposalDetailSchema.nullable(), notes: z.array(z.string()) }),
  audit: {
    intent: ({ of, show_prompt }) => (show_prompt ? null : { subject: of.kind }),
    outcome: ({ proposal }) => ({ name: proposal?.name, by: proposal?.by }),
  },
  wording: {
    verb: ['ask', 'asked'],
    object: ({ get, subject }) => `${get('by') || 'a model'} to draft ${DRAFTED[subject]}`,
    about: 'proposal',
  },
  async run(context, { of, budget, timeout, ...input }) {
    const { knowledge, env } = context;
    const { root, stateDir } = knowledge.location;
    requireDescriptor(knowledge.workspace);
    const { prompt, shape, dirs, ...brief } = briefFor(knowledge, of);
    const typed = of.kind === 'toggle' && credentialIn(of.decision, env.vars);
    if (typed) throw new DeckError('refused', `The decision holds what toolUses like ${typed.what}.`, 'Take it out.');
    const executor = await chooseDraftExecutor(context, input.executor, dirs.length > 0);
    const disclosure = [
      `Leaves this machine: the prompt, and ${brief.sends}.`,
      `  to ${recipientInWords(executor)}`,
      GUARANTEES[executor.adapter].budget === 'enforced'
        ? `The cap of $${budget.toFixed(2)} stops further requests, not the one under way, so it can be passed.`
        : `${executor.name} enforces no budget: only the timeout limits what it spends.`,
      ...(brief.narrow ? [`To spend less, ${brief.narrow}.`] : []),
    ];
    if (input.show_prompt)
      return {
        disclosure,
        prompts: [{ executor: executor.name, prompt: promptFor({ prompt, shape }) }],
        proposal: null,
        notes: [],
      };
    requireAiAssist(context, disclosure, input.yes);

    const toolUses: Record<string, Map<string, number>> = { Read: new Map(), Grep: new Map(), Glob: new Map() };
    const onToolUse = (tool: string, what: string): void => {
      const seen = Object.hasOwn(toolUses, tool) ? toolUses[tool] : undefined;
      seen?.set(what, (seen.get(what) ?? 0) + 1);
      context.onProgress?.({
        step: `  ${oneLine(`${tool} ${what.replace(`${root}/`, '')}`).slice(0, 200)}`,
        state: 'note',
      });
    };
    const reading = dirs.length > 0 && { dir: root, alsoReads: dirs.filter((dir) => !isInside(root, dir)), onToolUse };
    const run = newRun(context, {
      kind: 'propose',
      question: brief.subject,
      budget,
      seats: [{ seat: 'A', executor: executor.name, role: null }],
    });
    const runner = new AdvisorRunner(context, run);
    const answers: Answer<object>[] = [];
    await runner.execute(async () => {
      answers.push(await runner.ask(executor, { seat: 'A', role: null, round: 1, prompt, shape, timeout, ...reading }));
      return answers[0]?.data ? 'done' : 'failed';
    });
    const [{ data = null, error = null, cause = null, usage = null, session = null, denials = 0 } = {}] = answers;
    const usd = usage?.usd ?? null;
    const excess =
      usd !== null && usd > budget
        ? [
            `It spent $${usd.toFixed(2)} of a cap of $${budget.toFixed(2)}: the request that crosses a cap is still paid for.`,
          ]
        : [];
    if (!data) {
      const remedy =
        cause === 'budget'
          ? `Raise --budget${brief.narrow ? `, or ${brief.narrow}` : ''}.`
          : 'Run "deck advisor doctor".';
      throw new DeckError(
        'unavailable',
        [`${executor.name} gave no draft: ${error}.`, ...excess].join(' '),
        `${remedy} What came back is in ${runFolder(context, run.id)}.`,
      );
    }
    const counted = (tool: string): Record<string, number> => Object.fromEntries(toolUses[tool] ?? []);
    const cost = {
      ...usage,
      seconds: secondsOf(run),
      session,
      denials,
      reads: counted('Read'),
      greps: counted('Grep'),
      globs: counted('Glob'),
    };
    const proposal = proposalSchema.parse({
      kind: of.kind,
      at: run.started,
      cost,
      prompt,
      by: executor.name,
      run: run.id,
      proposal: { ...data, ...brief.known },
    });
    return {
      disclosure,
      prompts: [],
      proposal: describeProposal(context, await saveProposal(stateDir, proposal)),
      notes: excess,
    };
  },
});

function briefFor(knowledge: Knowledge, of: z.output<typeof subjectInput>): DraftBrief {
  if (of.kind === 'impacts') return impactsBrief(knowledge, of.repos);
  if (of.kind === 'pack') return packBrief(knowledge, of.repo, of.neighbours);
  return of.kind === 'toggle' ? toggleBrief(knowledge, of.decision) : lessonsBrief(knowledge, of.session);
}

/** The one that is named, else the first that fits. With none declared it is the Claude CLI, on its own default model. */
async function chooseDraftExecutor(context: Context, name: string | undefined, readsFiles: boolean): Promise<Executor> {
  const { knowledge } = context;
  const objection = ({ adapter, name }: Executor): string | null => {
    if (GUARANTEES[adapter].read_only !== 'enforced') return `${name} only declares that it is read-only`;
    return readsFiles && adapter === 'openai' ? `${name} cannot read files` : null;
  };
  const declared = [...knowledge.part(readExecutors).values()];
  if (name === undefined && declared.length === 0) return executorOf({ name: 'claude', adapter: 'claude' }, null);
  const offered =
    name === undefined
      ? declared.filter(({ modes }) => modes.includes('propose'))
      : [requireExecutor(knowledge, name, 'propose')];
  const healthOf = await healthFinder(context);
  const fitting = offered.filter((executor) => !objection(executor));
  const chosen = fitting.find((executor) => healthOf(executor).state !== 'unusable') ?? fitting[0];
  if (chosen) return chosen;
  const why = offered.map(objection).join('; ') || 'none allows the mode propose';
  throw new DeckError(
    'refused',
    `No executor can make this draft: ${why}.`,
    'Declare one with the adapter claude, codex or gemini.',
  );
}

export const proposeFromHistory = defineOperation({
  name: 'proposals.from_history',
  summary: 'Propose edges between repositories that keep changing together. It calls no model',
  roles: MAY.work,
  action: 'look for edges in the history',
  runs: 'checkout',
  input: z.object({ repos: z.array(z.string()).default([]) }),
  output: proposalDetailSchema,
  api: { route: 'POST /proposals', about: 'As `deck propose impacts --from-history`.', body: ['repos'] },
  audit: { intent: () => ({ subject: 'impacts' }), outcome: ({ name }) => ({ name }) },
  wording: {
    verb: ['look', 'looked'],
    object: () => 'for edges in the history of commits',
    about: 'proposal',
  },
  async run(context, { repos }) {
    const { knowledge } = context;
    if (knowledge.location.hosted)
      throw new DeckError(
        'refused',
        'A team server has no checkouts, and so no history.',
        'Run "deck propose impacts --from-history" on a laptop.',
      );
    const proposal = await impactsFromHistory(knowledge, reposToLink(knowledge, repos));
    const envelope = { at: new Date().toISOString(), cost: null, prompt: null, by: HISTORY, run: null };
    return describeProposal(
      context,
      await saveProposal(knowledge.location.stateDir, { kind: 'impacts', ...envelope, proposal }),
    );
  },
});
