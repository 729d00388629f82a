import * as z from 'zod';
import { delegatePrompt } from '@/lib/engine/advisors/council';
import { requireExecutor } from '@/lib/engine/advisors/executors';
import { disclosureOf, handoffInput, handoffOf } from '@/lib/engine/advisors/handoff';
import { changesDuring } from '@/lib/engine/advisors/left-behind';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { consultedSchema, keepBrief } from './consult';
import { requireAssist } from './permission';
import { budgetInput } from './prepare';
import { folderOf, newRun, Sitting } from './sitting';

/** Only the CLI calls this: it has no route and no MCP tool, and a team server does not run it by name. */
export const delegateEdit = defineOperation({
  name: 'advisors.delegate',
  summary: 'Let an executor edit one repository, and record the diff that it left',
  roles: MAY.judge,
  action: 'let a model edit a repository',
  runs: 'checkout',
  needsTask: ({ task }) => task,
  input: handoffInput.extend({
    executor: z.string(),
    repo: z.string().optional(),
    task: taskInput.optional(),
    budget: budgetInput,
    yes: z.boolean().default(false),
    show_prompt: z.boolean().default(false),
  }),
  output: consultedSchema,
  audit: {
    intent: ({ executor, task, show_prompt }) => (show_prompt ? null : { subject: executor, task }),
    outcome: ({ run }) => ({ id: run?.id, status: run?.status }),
  },
  wording: {
    verb: ['delegate', 'delegated'],
    object: ({ subject }) => `an edit to ${subject}`,
    about: 'advice',
  },
  async run(context, input) {
    const { knowledge, env } = context;
    const { question, criteria, budget, task = null } = input;
    const executor = requireExecutor(knowledge, input.executor, 'delegate');
    if (executor.adapter === 'openai')
      throw new DeckError('refused', `${executor.name} has no tools, so it cannot edit.`, 'Choose a CLI or a command.');
    const { dir, top } = checkoutToEdit(context, input.repo);
    const handoff = handoffOf(env, { ...input, objective: input.objective ?? 'Make the change below.' });
    const disclosure = [...disclosureOf(handoff, [executor]), `It may read and edit ${dir}.`];
    const prompt = delegatePrompt(handoff.text);
    if (input.show_prompt)
      return { disclosure, prompts: [{ executor: executor.name, prompt }], run: null, folder: null, to_moderate: null };

    const { value, source } = new Toggles(knowledge, toggleContextOf(knowledge, input.task)).get('ai_delegate', null);
    if (value !== 'allow')
      throw new DeckError(
        'refused',
        `No model may edit: ai_delegate is ${value}, from ${source}.`,
        'Run "deck toggle explain ai_delegate".',
      );
    if (!input.yes)
      throw new DeckError(
        'refused',
        ['An edit by a model always needs a confirmation.', ...disclosure].join('\n'),
        'Add --yes.',
      );
    requireAssist(context, disclosure, true, task);

    const seat = { seat: 'A', executor: executor.name, role: null };
    const run = newRun(context, {
      kind: 'delegate',
      question,
      criteria,
      budget,
      task,
      files: handoff.files,
      seats: [seat],
    });
    await keepBrief(context, run.id, handoff.text);
    const sitting = new Sitting(context, run);
    const ended = await sitting.hold(async () => {
      // No fallback: nobody agreed to an edit by another.
      const work = (): ReturnType<Sitting['ask']> =>
        sitting.ask(executor, { seat: 'A', role: null, round: 1, prompt, dir, mayEdit: true });
      const { result, diff } = await changesDuring(top, env.vars, work);
      run.diff = diff;
      return result.status === 'answered' ? 'done' : diff ? 'partial' : 'failed';
    });
    return { disclosure, prompts: [], run: ended, folder: folderOf(context, run.id), to_moderate: null };
  },
});

function checkoutToEdit(
  { knowledge: { workspace }, env }: Context,
  given: string | undefined,
): { dir: string; top: string } {
  const locator = new UnitLocator(workspace);
  const name = given ?? locator.holding(env.cwd);
  if (!name)
    throw new DeckError('invalid_input', 'This folder is in no repository.', 'Name the one to edit with --repo.');
  const { dir, checkout } = locator.of(requireRepo(workspace, name).name);
  if (dir && checkout) return { dir, top: checkout.top };
  throw new DeckError('refused', `${name} is no git checkout here, so its diff could not be recorded.`, 'Clone it.');
}
