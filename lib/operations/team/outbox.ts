import * as z from 'zod';
import {
  addOutboxEntry,
  discardRefused,
  markRefused,
  type OutboxEntry,
  outboxEntries,
  removeOutboxEntry,
  retryRefused,
} from '@/db/queries/team';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { rootOf, type Team } from '@/lib/services/team';
import { isUnreachable } from '@/lib/services/team-client';
import { DeckError, type ErrorCode, isDeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { APPEND_LOG, RECORD_TEST_REPORT, sendLog, sendTestReport, sendWithRetry } from './send';

/** These are about the record. Any other failure is about the server or the token, and passes. */
const REFUSALS: readonly ErrorCode[] = ['invalid_input', 'forbidden', 'not_found', 'conflict', 'refused', 'limit'];

export async function addToOutbox(
  context: Context,
  { address }: Team,
  entry: Pick<OutboxEntry, 'subject' | 'operation' | 'input'>,
): Promise<number> {
  return addOutboxEntry(await context.records(), { ...entry, server: address });
}

export async function readOutbox(context: Context, { address }: Pick<Team, 'address'>): Promise<OutboxEntry[]> {
  return rootOf(context.knowledge) === null ? [] : outboxEntries(await context.records(), address);
}

/** Sends what waits, in order. Returns why some of it still does, or null. */
export function sendOutbox(context: Context, team: Team, awaited = true): Promise<DeckError | null> {
  const round = (): Promise<DeckError | null> => sendEntries(context, team, awaited);
  const sending = (team.sending ?? Promise.resolve()).then(round, round);
  team.sending = sending;
  return sending;
}

/** For a run under way, which must not wait for the network. Whatever fails here is tried again, and reported then. */
export function sendOutboxInBackground(context: Context, team: Team): void {
  sendOutbox(context, team, false).catch(() => {});
}

async function sendEntries(context: Context, team: Team, awaited: boolean): Promise<DeckError | null> {
  const entries = await readOutbox(context, team);
  const held = new Map<string, DeckError>();
  // The rest of a refused run stays with it: the run must not end on the server with a result left out.
  const refusals = new Map<string, string>();
  for (const { seq, subject, operation, input, refusal } of entries) {
    const [db, whole] = [await context.records(), operation === APPEND_LOG ? `${seq}` : subject];
    const reason = refusal ?? refusals.get(subject);
    if (reason) {
      refusals.set(whole, reason);
      if (!refusal) markRefused(db, seq, reason);
    }
    if (reason || held.has(subject)) continue;
    try {
      if (operation === APPEND_LOG) await sendLog(context, team, input, { awaited, finished: true });
      else if (operation === RECORD_TEST_REPORT) await sendTestReport(context, team, input, awaited);
      else await sendWithRetry(team, operation, { input }, { repeatable: true, awaited });
      removeOutboxEntry(db, seq);
    } catch (error) {
      if (!isDeckError(error)) throw error;
      if (isUnreachable(error) || error.code === 'unauthenticated') return error;
      if (operation === RECORD_TEST_REPORT) {
        // Its result counts without it, so it neither holds the run back nor fails a pipeline.
        removeOutboxEntry(db, seq);
        const message = `The team server has the counts of ${subject}, but not one of its test reports. ${error.message}`;
        context.knowledge.warnings.push({ message, next: error.next });
      } else if (!REFUSALS.includes(error.code)) held.set(subject, error);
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

const recordSchema = z.object({ record: z.string(), at: z.string(), refusal: z.string().nullable() });

export const syncRecords = defineOperation({
  name: 'team.sync',
  summary: 'Send the records that wait for the team server',
  roles: MAY.sendEvidence,
  action: 'send records to the team server',
  runs: 'checkout',
  /** What to do with the records that were set aside. */
  input: z.object({ refused: z.enum(['keep', 'retry', 'discard']).default('keep') }),
  output: z.object({
    server: z.string(),
    sent: z.array(z.string()),
    waiting: z.array(recordSchema),
    /** Why they wait. */
    problem: problemSchema.nullable(),
    refused: z.array(recordSchema),
  }),
  async run(context, { refused }) {
    const team = requireTeam(context);
    if (refused === 'retry') retryRefused(await context.records(), team.address);
    if (refused === 'discard') discardRefused(await context.records(), team.address);
    const before = await readOutbox(context, team);
    const obstacle = await sendOutbox(context, team);
    const left = await readOutbox(context, team);
    const isLeft = new Set(left.map(({ subject }) => subject));
    return {
      server: team.address,
      sent: recordsIn(before).flatMap(({ record }) => (isLeft.has(record) ? [] : record)),
      waiting: recordsIn(left.filter(({ refusal }) => refusal === null)),
      problem: obstacle && { message: obstacle.message, next: obstacle.next },
      refused: recordsIn(left.filter(({ refusal }) => refusal !== null)),
    };
  },
});

/** A run is many entries, and one record. */
export function recordsIn(entries: readonly OutboxEntry[]): z.infer<typeof recordSchema>[] {
  return entries
    .filter(({ subject }, index) => entries.findIndex((each) => each.subject === subject) === index)
    .map(({ subject, at, refusal }) => ({ record: subject, at, refusal }));
}

export function requireTeam(context: Context): Team {
  const team = context.team();
  if (team) return team;
  const next = 'Run "deck login URL", or set DECK_SERVER and DECK_TOKEN.';
  throw new DeckError('refused', 'This workspace has no team server.', next);
}
