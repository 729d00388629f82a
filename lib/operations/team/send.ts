import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { packedTestReport } from '@/db/queries/test-reports';
import { logFile } from '@/lib/engine/runs/logs/file';
import type { Context } from '@/lib/operations/context';
import type { Team } from '@/lib/services/team';
import { callServer, isUnreachable } from '@/lib/services/team-client';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';

/** After a failure, so that one command does not wait for a silent server at every call. */
const PAUSE_AFTER_FAILURE_MS = 1000;

interface SendOptions {
  /** Doing it twice changes nothing. */
  repeatable: boolean;
  /** Something waits for the answer. In CI such a call outlasts a restart of the server. */
  awaited: boolean;
}

export async function sendWithRetry(
  team: Team,
  name: string,
  request: Parameters<typeof callServer>[2],
  { repeatable, awaited }: SendOptions,
): ReturnType<typeof callServer> {
  const deadline = Date.now() + LIMITS.teamPatienceSeconds * 1000;
  const isPatient = team.isCi && awaited && !team.gaveUp;
  if (!isPatient && team.failure && Date.now() - team.failure.at < PAUSE_AFTER_FAILURE_MS) throw team.failure.error;
  for (;;) {
    try {
      const reply = await callServer(team, name, request);
      Object.assign(team, { failure: undefined, offline: undefined });
      return reply;
    } catch (error) {
      if (!isUnreachable(error)) throw error;
      team.failure = { error, at: Date.now() };
      team.gaveUp ||= isPatient && Date.now() > deadline;
      if (!isPatient || team.gaveUp || (error.fateUnknown && !repeatable)) throw error;
      await sleep(PAUSE_AFTER_FAILURE_MS / 2);
    }
  }
}

export const APPEND_LOG = 'runs.append_log';

const PIECE_BYTES = 512 * 1024;
/** Of a log past the limit, the server gets the start and the end, where a failure is. */
const END_BYTES = 2 * PIECE_BYTES;
const START_BYTES = LIMITS.sentLogBytes - END_BYTES - 1024;

const checkRefSchema = z.object({ id: z.string(), check: z.string() });
const sizeSchema = z.object({ size: z.number() });

/** Sends the part of a check's log that the server lacks. Its answer to each piece says where to go on. */
export async function sendLog(
  { knowledge }: Context,
  team: Team,
  given: unknown,
  { awaited, finished }: { awaited: boolean; finished: boolean },
): Promise<void> {
  const { id, check } = checkRefSchema.parse(given);
  const file = logFile(knowledge.location.stateDir, id, check);
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) return;
  const start = Math.min(size, START_BYTES);
  const end = finished && size > start ? await readLogEnd(file, size) : Buffer.alloc(0);
  const pieceAt = (offset: number): Promise<Buffer> | Buffer =>
    offset < start
      ? readBytes(file, offset, Math.min(offset + PIECE_BYTES, start))
      : end.subarray(offset - start, offset - start + PIECE_BYTES);

  let offset = team.logsSent.get(file) ?? 0;
  do {
    const input = { id, check, offset, base64: (await pieceAt(offset)).toString('base64') };
    offset = sizeSchema.parse(
      (await sendWithRetry(team, APPEND_LOG, { input }, { repeatable: true, awaited })).result,
    ).size;
    team.logsSent.set(file, offset);
  } while (offset < start + end.length);
}

const readBytes = (file: string, start: number, until: number): Promise<Buffer> =>
  buffer(createReadStream(file, { start, end: until - 1 }));

async function readLogEnd(file: string, size: number): Promise<Buffer> {
  const from = Math.max(START_BYTES, size - END_BYTES);
  const limit = `${LIMITS.sentLogBytes / 1024 / 1024} MiB`;
  const gap = `\n[deck: ${from - START_BYTES} bytes are left out here. A server keeps ${limit} of one log.]\n`;
  return Buffer.concat([Buffer.from(from > START_BYTES ? gap : ''), await readBytes(file, from, size)]);
}

export const RECORD_TEST_REPORT = 'runs.record_test_report';

const reportRefSchema = z.object({ id: z.string(), report: z.string() });

/** The outbox holds only the digest of a report. */
export async function sendTestReport(context: Context, team: Team, given: unknown, awaited: boolean): Promise<void> {
  const { id, report } = reportRefSchema.parse(given);
  const content = packedTestReport(await context.records(), report);
  if (!content) return;
  // A server may hang up on a larger body, which would look like an outage and hold up all that waits behind it.
  if (content.length > LIMITS.packedReportBytes) {
    const message = `The test report is past the limit of ${LIMITS.packedReportBytes / 1024 / 1024} MiB, compressed.`;
    throw new DeckError('limit', message, 'Split the gate into several.');
  }
  const input = { id, report, base64: content.toString('base64') };
  await sendWithRetry(team, RECORD_TEST_REPORT, { input }, { repeatable: true, awaited });
}
