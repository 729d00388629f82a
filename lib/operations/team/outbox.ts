import { addOutboxEntry, markRefused, type OutboxEntry, outboxEntries, removeOutboxEntry } from '@/db/queries/team';
import type { Context } from '@/lib/operations/context';
import { rootOf, type Team } from '@/lib/services/team';
import { isUnreachable } from '@/lib/services/team-client';
import { type DeckError, type ErrorCode, isDeckError } from '@/lib/system/errors';
import { APPEND_LOG, sendLog } from './logs';
import { send } from './send';

/** These are about the record. Any other failure is about the server or the token, and passes. */
const REFUSALS: readonly ErrorCode[] = ['invalid_input', 'forbidden', 'not_found', 'conflict', 'refused', 'limit'];

export async function post(
  context: Context,
  { address }: Team,
  parcel: Pick<OutboxEntry, 'subject' | 'operation' | 'input'>,
): Promise<number> {
  return addOutboxEntry(await context.records(), { ...parcel, server: address });
}

export async function parcelsOf(context: Context, { address }: Pick<Team, 'address'>): Promise<OutboxEntry[]> {
  return rootOf(context.knowledge) === null ? [] : outboxEntries(await context.records(), address);
}

/** Sends what waits, in order. Returns why some of it still does, or null. */
export function deliver(context: Context, team: Team, awaited = true): Promise<DeckError | null> {
  const round = (): Promise<DeckError | null> => deliverNow(context, team, awaited);
  const sending = (team.sending ?? Promise.resolve()).then(round, round);
  team.sending = sending;
  return sending;
}

/** For a run under way, which must not wait for the network. Whatever fails here is tried again, and reported then. */
export function deliverSoon(context: Context, team: Team): void {
  deliver(context, team, false).catch(() => {});
}

async function deliverNow(context: Context, team: Team, awaited: boolean): Promise<DeckError | null> {
  const parcels = await parcelsOf(context, team);
  const held = new Map<string, DeckError>();
  // The rest of a refused run stays with it: the run must not end on the server with a result left out.
  const refusals = new Map<string, string>();
  for (const { seq, subject, operation, input, refusal } of parcels) {
    const [db, whole] = [await context.records(), operation === APPEND_LOG ? `${seq}` : subject];
    const earlier = refusal ?? refusals.get(subject);
    if (earlier) {
      refusals.set(whole, earlier);
      if (!refusal) markRefused(db, seq, earlier);
    }
    if (earlier || held.has(subject)) continue;
    try {
      if (operation === APPEND_LOG) await sendLog(context, team, input, { awaited, finished: true });
      else await send(team, operation, { input }, { repeatable: true, awaited });
      removeOutboxEntry(db, seq);
    } catch (error) {
      if (!isDeckError(error)) throw error;
      if (isUnreachable(error) || error.code === 'unauthenticated') return error;
      if (!REFUSALS.includes(error.code)) held.set(subject, error);
      else {
        const why = `${error.message} ${error.next}`;
        markRefused(db, seq, why);
        refusals.set(whole, why);
        team.refused.set(subject, why);
      }
    }
  }
  return [...held.values()][0] ?? null;
}
