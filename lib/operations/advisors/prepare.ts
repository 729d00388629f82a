import * as z from 'zod';
import type { Wording } from '@/lib/engine/activity/wording';
import { firstRoundPrompt, MOST_SEATS, opinionPrompt, rolesFor, seatLetter } from '@/lib/engine/advisors/council';
import { fallbackOf, requireExecutor } from '@/lib/engine/advisors/executors';
import { disclosureOf, type Handoff, handoffInput, handoffOf } from '@/lib/engine/advisors/handoff';
import { type AdvisorRun, positionSchema } from '@/lib/engine/advisors/run';
import { offeredOptions } from '@/lib/engine/consultations/consultation';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { call } from '@/lib/operations/call';
import { consultationIdInput, showConsultation } from '@/lib/operations/consultations/show';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { promptFor } from '@/lib/services/executors';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { newRun } from './runner';

export const budgetInput = z.number().min(0.01).max(1000).default(LIMITS.advisorDollars);

export const adviceInput = handoffInput.partial({ question: true }).extend({
  kind: z.enum(['ask', 'compare', 'council']),
  executors: z
    .array(z.string())
    .min(1, 'name an executor')
    .max(MOST_SEATS)
    .describe('In a council, NAME or NAME:ROLE.'),
  moderator: z.string().optional().describe('The executor that weighs the answers of a council.'),
  rounds: z.number().int().min(1).max(5).default(2).describe('The most rounds of a council.'),
  consultation: consultationIdInput.optional().describe('The question to attach the advice to.'),
  task: taskInput.optional(),
  budget: budgetInput.describe('Dollars for each call, where the executor enforces a budget.'),
  yes: z.boolean().default(false),
  show_prompt: z.boolean().default(false).describe('Give the prompts, and send nothing.'),
});

export const previewSchema = z.object({
  disclosure: z.array(z.string()),
  prompts: z.array(z.object({ executor: z.string(), prompt: z.string() })),
});

interface PreparedAdvice extends z.infer<typeof previewSchema> {
  run: AdvisorRun;
  handoff: Handoff;
}

/** All that is decided before anything is sent. `--show-prompt` is this. */
export async function prepareAdvice(context: Context, input: z.output<typeof adviceInput>): Promise<PreparedAdvice> {
  const { knowledge, env } = context;
  const { kind } = input;
  if (input.task !== undefined) await requireKnownTask(context, input.task);
  const mode = kind === 'council' ? 'council' : 'ask';
  if ((kind === 'ask') !== (input.executors.length === 1)) {
    const message =
      kind === 'ask'
        ? 'A second opinion takes one executor.'
        : `A ${kind === 'council' ? kind : 'comparison'} takes two executors or more.`;
    throw new DeckError('invalid_input', message, '"deck advisor list" names them.');
  }
  const named = input.executors.map((given) => {
    const [name = '', ...role] = given.split(':');
    return { executor: requireExecutor(knowledge, name, mode), role: role.join(':').trim() || null };
  });
  const moderator = kind === 'council' && input.moderator ? requireExecutor(knowledge, input.moderator, mode) : null;
  const roles = kind === 'council' ? rolesFor(named.map(({ executor, role }) => role ?? executor.role)) : [];
  const seats = named.map(({ executor }, index) => ({
    seat: seatLetter(index),
    executor: executor.name,
    role: roles[index] ?? null,
  }));

  const asked = input.consultation ? await call(showConsultation, context, { id: input.consultation }) : null;
  const question = input.question ?? asked?.question;
  if (!question) throw new DeckError('invalid_input', 'There is no question.', 'Give one, or name a consultation.');
  // Without the asker's recommendation, which would anchor the advice.
  const options = asked ? offeredOptions({ ...asked, recommendation: null }) : [];
  const background = [
    input.question && asked?.question,
    asked?.context,
    options.map(({ value, description }) => `- Option "${value}"${description ? `: ${description}` : ''}`).join('\n'),
  ];
  const handoff = handoffOf(env, { ...input, question }, background.filter(Boolean).join('\n\n'));
  const recipients = [...named.map(({ executor }) => executor), ...(moderator ? [moderator] : [])];
  const fallbacks = recipients.flatMap((executor) => fallbackOf(knowledge, executor, mode) ?? []);
  return {
    handoff,
    disclosure: disclosureOf(handoff, recipients, fallbacks),
    prompts: seats.map(({ executor, role }) => ({
      executor,
      prompt:
        kind === 'council'
          ? promptFor({ prompt: firstRoundPrompt(handoff.text, role), shape: positionSchema })
          : opinionPrompt(handoff.text),
    })),
    run: newRun(context, {
      kind,
      question,
      seats,
      budget: input.budget,
      criteria: input.criteria,
      files: handoff.files,
      task: input.task ?? asked?.task ?? null,
      consultation: asked?.id ?? null,
      moderator: moderator?.name ?? null,
      round_limit: kind === 'council' ? input.rounds : 1,
    }),
  };
}

const ADVICE_KINDS: Record<string, string> = {
  ask: 'a second opinion',
  compare: 'answers to compare',
  council: 'a council',
};

export const ADVICE_WORDING: Wording = {
  verb: ['ask', 'asked'],
  object: ({ get, subject }) => `${get('executors')} for ${ADVICE_KINDS[subject]}`,
  about: 'advice',
};

/** An agent may write a task's choices, so for an agent they do not count: it could lift the team's "off". */
export function aiAssistSetting({ knowledge, actor }: Context, task?: string | null): ReturnType<Toggles['get']> {
  const toggleContext = toggleContextOf(knowledge, task ?? undefined);
  return new Toggles(knowledge, actor.role === 'agent' ? { ...toggleContext, tasks: [] } : toggleContext).get(
    'ai_assist',
    null,
  );
}

/** Shows what would leave the machine, then follows `ai_assist`. Anything but a clear "allow" or "ask" refuses. */
export function requireAiAssist(
  context: Context,
  disclosure: readonly string[],
  yes: boolean,
  task?: string | null,
): void {
  const { value, source, at } = aiAssistSetting(context, task);
  if (value !== 'allow' && value !== 'ask') {
    const message = `deck calls no model: ai_assist is ${value}, from ${source}.`;
    throw new DeckError('refused', message, 'Run "deck toggle explain ai_assist".', at ?? undefined);
  }
  if (value === 'ask' && !yes) {
    const lines = [`A call to a model needs a confirmation: ai_assist is ask, from ${source}.`, ...disclosure];
    throw new DeckError('refused', lines.join('\n'), 'Add --yes to send it, or --show-prompt to read it.');
  }
  for (const step of disclosure) context.onProgress?.({ step, state: 'note' });
}
