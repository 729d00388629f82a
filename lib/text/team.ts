import type { Context } from '@/lib/operations/context';
import { readOutbox, recordsIn, sendOutbox } from '@/lib/operations/team/outbox';
import type { Team } from '@/lib/services/team';
import type { Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';

/** Says where an answer came from, when that was not the server. */
export function offlineWarnings({ failure, offline }: Team): Problem[] {
  if (!failure || !offline) return [];
  const next = offline.copied
    ? `This is from the copy that this machine took at ${offline.copied}.`
    : "This is from this machine's own records, without those of the team.";
  return [{ message: failure.error.message, next }];
}

/** The last try at sending, when a command ends. Returns what did not reach the server. */
export async function flushOutbox(context: Context, team: Team): Promise<Problem[]> {
  const obstacle = await sendOutbox(context, team);
  const waiting = recordsIn((await readOutbox(context, team)).filter(({ refusal }) => refusal === null));
  const refused = [...team.refused].map(([record, why]) => ({
    message: `The team server refused ${record}: ${why}`,
    next: 'It is set aside: see "deck sync".',
  }));
  if (waiting.length === 0) return refused;
  const message = `Not sent yet: ${listOf(
    waiting.map(({ record }) => record),
    3,
  )}. ${obstacle?.message ?? ''}`.trim();
  const later = team.isCi ? 'So this job fails.' : 'They go with the next command, or with "deck sync".';
  return [...refused, { message, next: obstacle?.code === 'unauthenticated' ? `${obstacle.next} ${later}` : later }];
}
