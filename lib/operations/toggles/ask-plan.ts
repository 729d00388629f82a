import * as z from 'zod';
import { ASK, requireToggle } from '@/lib/engine/packs/toggles';
import { pendingQuestions, questionSchema } from '@/lib/engine/toggles/questions';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { canonical } from '@/lib/engine/toggles/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { resolveContext, toggleContextInput, withTask } from './context';

const DEFAULT_BUDGET = 3;

const askInput = toggleContextInput.extend({ stage: z.string(), files: z.array(z.string()).default([]) });

export const askPlan = defineOperation({
  name: 'toggles.ask_plan',
  summary: 'The questions to put to a person at one stage, within the budget, and what is assumed past it',
  roles: MAY.read,
  runs: 'checkout',
  input: askInput,
  output: z.object({
    stage: z.string(),
    repo: z.string().nullable(),
    scope: z.string().nullable(),
    profile: z.string(),
    budget: z.number(),
    questions: z.array(questionSchema),
    /** At the catalog's default, which may itself be `ask`. */
    assumed: z.array(z.object({ id: z.string(), value: z.string(), reason: z.string() })),
  }),
  api: {
    route: 'GET /choices/ask-plan',
    about: 'As `deck toggle ask-plan`.',
    query: ['stage', 'files', 'repo', 'task', 'profile'],
  },
  async run(context, { stage, files, ...input }) {
    const { toggles, repo } = resolveContext(context.knowledge, await withTask(context, input));
    const pending = pendingQuestions(toggles, repo, stage, files);
    const budget = budgetOf(toggles, repo);
    const assumed = pending.slice(budget).map(({ id }) => {
      const toggle = requireToggle(toggles.catalog, id);
      const value = canonical(toggle, toggle.default ?? ASK);
      const outcome = value === ASK ? 'it stays undecided' : "the catalog's default is assumed";
      return { id, value, reason: `It is past the question budget of ${budget}, so ${outcome}.` };
    });
    const scope = toggles.workspace.activeScope?.name ?? null;
    return { stage, repo, scope, profile: toggles.profile.name, budget, questions: pending.slice(0, budget), assumed };
  },
});

export const pendingToggles = defineOperation({
  name: 'toggles.pending',
  summary: 'Every pending question, riskiest first, whatever the budget',
  roles: MAY.read,
  runs: 'checkout',
  input: askInput.partial({ stage: true }),
  output: z.object({ questions: z.array(questionSchema) }),
  api: {
    route: 'GET /choices/pending',
    about: 'Every pending question.',
    query: ['stage', 'files', 'repo', 'task', 'profile'],
  },
  async run(context, { stage, files, ...input }) {
    const { toggles, repo } = resolveContext(context.knowledge, await withTask(context, input));
    return { questions: pendingQuestions(toggles, repo, stage, files) };
  },
});

function budgetOf(toggles: Toggles, repo: string | null): number {
  const setting = toggles.catalog.toggles.has('question_budget') ? toggles.find('question_budget', repo) : null;
  if (!setting || setting.value === ASK) return DEFAULT_BUDGET;
  const problem = toggles.problemWith('question_budget', setting);
  if (problem) throw new DeckError('invalid_input', problem.message, problem.next, problem.source);
  return Number(setting.value);
}
