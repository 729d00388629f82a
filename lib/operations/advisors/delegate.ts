import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { delegatePrompt } from '@/lib/engine/advisors/council';
import { requireExecutor } from '@/lib/engine/advisors/executors';
import { disclosureOf, handoffInput, handoffOf } from '@/lib/engine/advisors/handoff';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { git } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';
import { adviceResultSchema, saveBrief } from './consult';
import { budgetInput, requireAiAssist } from './prepare';
import { AdvisorRunner, newRun, runFolder } from './runner';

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
  output: adviceResultSchema,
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
    requireAiAssist(context, disclosure, true, task);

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
    await saveBrief(context, run.id, handoff.text);
    const runner = new AdvisorRunner(context, run);
    const ended = await runner.execute(async () => {
      // No fallback: nobody agreed to an edit by another.
      const work = (): ReturnType<AdvisorRunner['ask']> =>
        runner.ask(executor, { seat: 'A', role: null, round: 1, prompt, dir, mayEdit: true });
      const { result, diff } = await recordDiff(top, env.vars, work);
      run.diff = diff;
      return result.status === 'answered' ? 'done' : diff ? 'partial' : 'failed';
    });
    return { disclosure, prompts: [], run: ended, folder: runFolder(context, run.id), to_moderate: null };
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

/** What `work` changes in a checkout, apart from what was uncommitted before. Ignored files are not seen. */
async function recordDiff<T>(
  top: string,
  vars: Variables,
  work: () => Promise<T>,
): Promise<{ result: T; diff: string }> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'deck-index-'));
  const run = (...args: string[]): Promise<string> =>
    git(args, { cwd: top, vars, indexFile: path.join(scratch, 'index') });
  const snapshot = async (): Promise<string> => {
    await run('add', '--all');
    return (await run('write-tree')).trim();
  };
  try {
    // From the head, so that tracked files which .gitignore matches count too.
    await run('read-tree', 'HEAD');
    const before = await snapshot();
    const result = await work();
    const diff = await run('diff-tree', '--patch', '--no-prefix', '--no-ext-diff', before, await snapshot());
    const kept =
      diff.length > LIMITS.handoffBytes
        ? `${diff.slice(0, diff.lastIndexOf('\ndiff --git', LIMITS.handoffBytes) + 1)}The rest is too long to record: see "git diff".\n`
        : diff;
    return { result, diff: maskCredentials(kept, secretsIn(vars)) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
