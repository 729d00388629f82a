import * as z from 'zod';
import { type Entry, entryAt, type Held, heldSchema, requireSeen } from '@/lib/engine/toggles/entries';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { post } from '@/lib/operations/team/outbox';
import { isUnreachable } from '@/lib/services/team/client';
import type { Team } from '@/lib/services/team/connection';
import { isDeckError } from '@/lib/system/errors';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { allowedChange, type Change, changeInput } from './change';
import { hasRole, openPlace } from './place';
import { setToggle } from './set';
import { withTaskLayer } from './task-layer';
import { unsetToggle } from './unset';

export const sendChoice = defineOperation({
  name: 'toggles.send',
  summary: "Judge a choice that a machine makes for a task, and keep it if it is a lead's or replaces one that is here",
  roles: MAY.sendEvidence,
  runs: 'records',
  input: changeInput.extend({ task: taskInput }),
  /** `replaced` is what the server held. */
  output: z.object({ replaced: heldSchema }),
  async run(given, { task, seen, ...change }) {
    // The machine has found the task, perhaps by a branch that no server sees.
    const context = { ...given, taskAtHand: task };
    const input = { task, repo: null, team: false };
    const at = openPlace(context, input);
    const { value, reason } = entryAt(at.toggles.choices(at.place), at.place, change.id);
    const answer = { replaced: { value, reason } };
    // A pipeline holds no task, and its choices last for one job.
    if (context.actor.role === 'ci') return answer;
    await withTaskLayer(context, input, [change]);
    if (value === null && (change.value === null || !hasRole(context, MAY.decide))) return answer;
    // The machine's collection may declare a toggle or a value that the server's lacks.
    const problems: Problem[] = [];
    if (!collectProblem(problems, () => allowedChange(context, at, change))) {
      const next = 'Set it again once the collection on the server allows it.';
      const message = `The choice holds on this machine only. On the team server: ${problems[0]?.message}`;
      context.knowledge.warnings.push({ message, next });
      return answer;
    }

    const entry = { ...input, id: change.id, why: change.why, seen: value === null ? undefined : seen };
    await (change.value === null
      ? call(unsetToggle, context, entry)
      : call(setToggle, context, { ...entry, value: change.value }));
    return answer;
  },
});

/** Has the team server judge a change of `entry`, and returns what it held. While it cannot be asked, the change waits. */
export async function tellTeam(
  context: Context,
  team: Team,
  task: string,
  entry: Entry,
  change: Change,
): Promise<Held | null> {
  requireSeen(entry, change.seen);
  const input = { task, id: change.id, value: change.value, why: change.why, seen: change.seen };
  try {
    return (await call(sendChoice, context, input)).replaced;
  } catch (error) {
    if (!isUnreachable(error) && !(isDeckError(error) && error.code === 'unauthenticated')) throw error;
    // Only the server can tell whether there is anything to withdraw.
    if (change.value === null && entry.value === null) throw error;
    // What waits is sent as the token's own, and the token may be a lead's.
    if (context.actor.role === 'agent') return null;
    const subject = `the choice ${change.id}: ${change.value ?? '(nothing)'} for ${task}`;
    await post(context, team, { subject, operation: sendChoice.name, input });
    return null;
  }
}
