import * as z from 'zod';
import { isTeamServer } from '@/lib/engine/workspace/location';
import type { CollectionEdit } from '@/lib/operations/hosting/collection-edit';
import { explainSystemError, messageOf } from '@/lib/system/errors';
import { parseInput } from '@/lib/system/parse';
import { isRecord } from '@/lib/system/yaml-read';
import { type Context, withoutTeam } from './context';
import { taskInput } from './inputs';
import { type Operation, requireRole } from './operation';
import { MAY } from './roles';

/** The one way into an operation: checks the role, parses, audits, and holds the answer to its schema. On a team server, what it changes in the collection becomes a commit. */
export function call<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  context: Context,
  input: z.input<Input>,
): Promise<z.output<Output>> {
  return callUnchecked(operation, context, input);
}

/** `call` for input that has no type yet, such as a request's body. It is parsed all the same. */
export async function callUnchecked<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  context: Context,
  raw: unknown,
): Promise<z.output<Output>> {
  requireRole(operation, context.actor.role);
  const parsed = parseInput(operation.input, raw);
  const ids = await taskIds(operation, context, parsed).catch((error: unknown) => {
    throw explainSystemError(error);
  });
  const [given, input] = ids ? [Object.assign({}, raw, ids), Object.assign({}, parsed, ids)] : [raw, parsed];
  const run = async (): Promise<z.output<Output>> => operation.output.parse(await operation.run(context, input));
  try {
    const team = operation.runs === 'records' ? context.team() : null;
    if (team) {
      const { callTeam } = await import('./team/call');
      const runLocally = (): Promise<z.output<Output>> => callUnchecked(operation, withoutTeam(context), given);
      return await callTeam(context, team, { operation, given, input, runLocally });
    }
    const task = operation.needsTask?.(input);
    const freshness = operation.audit ? 'live' : 'recent';
    if (task !== undefined)
      await (await import('@/lib/operations/shared/known-task')).requireKnownTask(context, task, { freshness });
    if (!isTeamServer(context.env)) {
      const work = (): Promise<z.output<Output>> => audited(operation, context, input, run);
      const { sessionId, role } = context.actor;
      if (!sessionId || !operation.audit || !MAY.decide.some((lead) => lead === role)) return await work();
      return await (await import('./accept-edits')).acceptingEdits(context, work);
    }
    const { asCollectionEdit } = await import('@/lib/operations/hosting/collection-edit');
    return await asCollectionEdit(context, operation.name, (edit) => audited(operation, context, input, run, edit));
  } catch (error) {
    throw explainSystemError(error);
  }
}

/** The task that a call is about, in the one spelling that its records have. Null where it needs none. */
async function taskIds(operation: Operation, context: Context, input: unknown): Promise<Record<string, string> | null> {
  const { takesCurrentTask, runs } = operation;
  if (!(operation.input instanceof z.ZodObject) || !isRecord(input) || !(takesCurrentTask || runs === 'records'))
    return null;
  const { shape } = operation.input;
  const key = ['task', 'id'].find(
    (name) => shape[name] === taskInput || (shape[name] instanceof z.ZodOptional && shape[name].unwrap() === taskInput),
  );
  const given = key && input[key];
  if (!key || (typeof given !== 'string' && !takesCurrentTask) || (runs === 'records' && context.team())) return null;
  const { currentTask, mountedTask, canonicalTaskId } = await import('@/lib/operations/shared/task-id');
  if (typeof given === 'string') return { [key]: await canonicalTaskId(context, given) };
  return { [key]: await (takesCurrentTask === true ? currentTask : mountedTask)(context) };
}

async function audited<Input extends z.ZodType, Output extends z.ZodType>(
  { name, audit, wording }: Operation<Input, Output>,
  context: Context,
  input: z.output<Input>,
  run: () => Promise<z.output<Output>>,
  edit?: CollectionEdit,
): Promise<z.output<Output>> {
  const note = audit?.intent(input, context);
  if (!note) return run();
  const { startAudit } = await import('./audit');
  const record = await startAudit(context, name, note);
  const finish = edit?.holdAudit({ name, wording }, note, record) ?? record;
  const output = await run().catch((error: unknown) => {
    finish('failed', { error: messageOf(error) });
    throw error;
  });
  finish('done', audit?.outcome?.(output) ?? {});
  return output;
}
