import type * as z from 'zod';
import { findCachedAnswer, putCachedAnswer, removeOutboxEntry } from '@/db/queries/team';
import { TaskFinder } from '@/lib/engine/board/finder';
import { isTaskInCheckouts } from '@/lib/engine/change/current-task';
import { claimingSession } from '@/lib/engine/workspace/session';
import type { Context } from '@/lib/operations/context';
import type { Operation } from '@/lib/operations/operation';
import { rootOf, type Team } from '@/lib/services/team';
import { isUnreachable } from '@/lib/services/team-client';
import { DeckError } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { VERSION } from '@/lib/system/package';
import { collectProblem } from '@/lib/system/problems';
import { addToOutbox, sendOutbox, sendOutboxInBackground } from './outbox';
import { sendWithRetry } from './send';

interface TeamCall<Input extends z.ZodType, Output extends z.ZodType> {
  operation: Operation<Input, Output>;
  /** As the caller gave it. The server parses it again. */
  given: unknown;
  input: z.output<Input>;
  /** Runs it on this machine's own records. */
  runLocally(): Promise<z.output<Output>>;
}

/** A `records` operation of a machine that has a team server. */
export function callTeam<Input extends z.ZodType, Output extends z.ZodType>(
  context: Context,
  team: Team,
  call: TeamCall<Input, Output>,
): Promise<z.output<Output>> {
  const { outboxLabel, audit, roles } = call.operation;
  if (outboxLabel) return storeThenSend(context, team, call, outboxLabel(call.input));
  return !audit && roles.includes('viewer') ? readOrUseCopy(context, team, call) : callOnServer(context, team, call);
}

/** Into the outbox first: a crash in between then leaves a record that the server gets, not one that it never hears of. */
async function storeThenSend<Input extends z.ZodType, Output extends z.ZodType>(
  context: Context,
  team: Team,
  { operation, given, runLocally }: TeamCall<Input, Output>,
  subject: string | null,
): Promise<z.output<Output>> {
  if (subject === null) return runLocally();
  const seq = await addToOutbox(context, team, { subject, operation: operation.name, input: given });
  const output = await runLocally().catch(async (error: unknown) => {
    removeOutboxEntry(await context.records(), seq);
    throw error;
  });
  sendOutboxInBackground(context, team);
  return output;
}

async function callOnServer<Input extends z.ZodType, Output extends z.ZodType>(
  context: Context,
  team: Team,
  { operation, given, input }: TeamCall<Input, Output>,
): Promise<z.output<Output>> {
  await operation.reportFirst?.(context, input);
  const obstacle = await sendOutbox(context, team);
  // It would be judged on less than this machine knows.
  if (obstacle && operation.reportFirst) throw obstacle;
  return parseAnswer(
    operation,
    team,
    await sendCall(context, team, { operation, given, input }, operation.repeatable ?? false),
  );
}

async function readOrUseCopy<Input extends z.ZodType, Output extends z.ZodType>(
  context: Context,
  team: Team,
  { operation, given, input, runLocally }: TeamCall<Input, Output>,
): Promise<z.output<Output>> {
  const db = rootOf(context.knowledge) === null ? null : await context.records();
  const about = operation.copyKey?.(input) ?? input;
  const key = digest(JSON.stringify([team.address, operation.name, about, scopeOf(context)]));
  try {
    await sendOutbox(context, team);
    const answer = await sendCall(context, team, { operation, given, input }, true);
    if (db) putCachedAnswer(db, key, answer);
    return parseAnswer(operation, team, answer);
  } catch (error) {
    // A pipeline's own records are next to nothing, and its answer would be taken for the team's.
    if (!isUnreachable(error) || !db || team.isCi) throw error;
    const copy = findCachedAnswer(db, key);
    const kept = operation.output.safeParse(copy?.answer);
    team.offline ??= { copied: copy && kept.success ? copy.at : null };
    return kept.success ? kept.data : runLocally();
  }
}

async function sendCall<Input extends z.ZodType, Output extends z.ZodType>(
  context: Context,
  team: Team,
  { operation, given, input }: Omit<TeamCall<Input, Output>, 'runLocally'>,
  repeatable: boolean,
): Promise<unknown> {
  const { knowledge } = context;
  // The token may be a lead's own, and the server knows the caller by the token alone.
  const as_agent = context.actor.role === 'agent';
  const task_at_hand = await locallyKnownTask(context, operation.needsTask?.(input));
  const [{ session }, claimant] = [knowledge, claimingSession(context.env, knowledge.session)];
  const request = { input: given, scope: scopeOf(context), session, claimant, task_at_hand, as_agent };
  const { result, warnings } = await sendWithRetry(team, operation.name, request, { repeatable, awaited: true });
  knowledge.warnings.push(...warnings);
  return result;
}

/** The server sees no branch, so it is told of a task that only this machine's checkouts know. */
async function locallyKnownTask(
  { knowledge, taskAtHand }: Context,
  task: string | undefined,
): Promise<string | undefined> {
  if (task === undefined || task === taskAtHand) return task;
  const listed = rootOf(knowledge) === null ? null : collectProblem([], () => new TaskFinder(knowledge).knownIds());
  if (!listed || listed.includes(task)) return undefined;
  return (await isTaskInCheckouts(knowledge, task)) ? task : undefined;
}

function scopeOf({ knowledge, env }: Context): string | undefined {
  const selected = rootOf(knowledge) === null ? undefined : knowledge.location.selection?.scope;
  return env.scope ?? (env.vars.DECK_SCOPE || selected);
}

function parseAnswer<Output extends z.ZodType>(
  { name, output }: { name: string; output: Output },
  { address }: Team,
  answer: unknown,
): z.output<Output> {
  const result = output.safeParse(answer);
  if (result.success) return result.data;
  const next = `Use the server's release of deck. This is ${VERSION}, and ${address}/api/v1/health names its own.`;
  throw new DeckError(
    'unavailable',
    `The team server's answer to ${name} has a shape that this deck does not know.`,
    next,
  );
}
