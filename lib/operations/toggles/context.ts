import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { tasksWithChoices } from '@/lib/engine/toggles/choices';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { slug } from '@/lib/system/names';

/** For whom toggles are resolved. Each part defaults to the caller's own; `repo: null` is no repository. */
export const toggleContextInput = z.object({
  repo: z.string().nullable().optional(),
  session: z.string().min(1).optional(),
  task: taskInput.optional(),
  scope: z.string().min(1).optional(),
  profile: z.string().min(1).optional(),
});

export interface ResolvedContext {
  knowledge: Knowledge;
  toggles: Toggles;
  repo: string | null;
  /** Whose file the task layer writes. */
  task: string;
}

export function resolveContext(given: Knowledge, input: z.output<typeof toggleContextInput>): ResolvedContext {
  const knowledge = input.scope === undefined ? given : given.underScope(input.scope);
  const session = input.session === undefined ? knowledge.session : slug(input.session);
  const toggles = new Toggles(knowledge, {
    ...toggleContextOf(knowledge, input.task, session),
    profile: input.profile,
  });
  const repo =
    input.repo === undefined
      ? currentRepo(knowledge)
      : input.repo === null
        ? null
        : requireRepo(knowledge.workspace, input.repo).name;
  return { knowledge, toggles, repo, task: input.task ?? session };
}

/** The task whose choices a read shows: the named one in its own spelling, else the current one. */
export async function withTask<Input extends { task?: string | undefined; session?: string | undefined }>(
  context: Context,
  input: Input,
): Promise<Input> {
  const { workspace, session } = context.knowledge;
  // Scripts ask for a value often, and finding the task costs a process.
  if (tasksWithChoices(workspace).every((name) => name === session)) return input;
  const { currentTask, canonicalTaskId } = await import('@/lib/operations/shared/task-id');
  if (input.task !== undefined) return { ...input, task: await canonicalTaskId(context, input.task) };
  return input.session === undefined ? { ...input, task: await currentTask(context) } : input;
}

/** The unit that holds the current folder; else the one named like the current checkout. */
function currentRepo({ workspace, env }: Knowledge): string | null {
  // A server's folder says nothing about its caller.
  if (env.pinned) return null;
  const name = path.basename(findCheckout(env.cwd)?.top ?? '');
  return new UnitLocator(workspace).holding(env.cwd) ?? (workspace.repos.has(name) ? name : null);
}
