import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';

/** An agent may write a task's choices, so for an agent they do not count: it could lift the team's "off". */
export function assistOf({ knowledge, actor }: Context, task?: string | null): ReturnType<Toggles['get']> {
  const toggleContext = toggleContextOf(knowledge, task ?? undefined);
  return new Toggles(knowledge, actor.role === 'agent' ? { ...toggleContext, tasks: [] } : toggleContext).get(
    'ai_assist',
    null,
  );
}

/** Shows what would leave the machine, then follows `ai_assist`. Anything but a clear "allow" or "ask" refuses. */
export function requireAssist(
  context: Context,
  disclosure: readonly string[],
  yes: boolean,
  task?: string | null,
): void {
  const { value, source, at } = assistOf(context, task);
  if (value !== 'allow' && value !== 'ask') {
    const message = `deck calls no model: ai_assist is ${value}, from ${source}.`;
    throw new DeckError('refused', message, 'Run "deck toggle explain ai_assist".', at ?? undefined);
  }
  if (value === 'ask' && !yes) {
    const message = [`A call to a model needs a confirmation: ai_assist is ask, from ${source}.`, ...disclosure].join(
      '\n',
    );
    throw new DeckError('refused', message, 'Add --yes to send it, or --show-prompt to read it.');
  }
  for (const step of disclosure) context.onProgress?.({ step, state: 'note' });
}
