import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { logFile } from '@/lib/engine/runs/logs/file';
import type { Context } from '@/lib/operations/context';
import type { Team } from '@/lib/services/team';
import { LIMITS } from '@/lib/system/limits';
import { send } from './send';

export const APPEND_LOG = 'runs.append_log';

const PIECE_BYTES = 512 * 1024;
/** Of a log past the limit, the server gets the start and the end, where a failure is. */
const END_BYTES = 2 * PIECE_BYTES;
const START_BYTES = LIMITS.sentLogBytes - END_BYTES - 1024;

const whichSchema = z.object({ id: z.string(), check: z.string() });
const sizeSchema = z.object({ size: z.number() });

/** Sends the part of a check's log that the server lacks. Its answer to each piece says where to go on. */
export async function sendLog(
  { knowledge }: Context,
  team: Team,
  given: unknown,
  { awaited, finished }: { awaited: boolean; finished: boolean },
): Promise<void> {
  const { id, check } = whichSchema.parse(given);
  const file = logFile(knowledge.location.stateDir, id, check);
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) return;
  const start = Math.min(size, START_BYTES);
  const end = finished && size > start ? await endOf(file, size) : Buffer.alloc(0);
  const pieceAt = (offset: number): Promise<Buffer> | Buffer =>
    offset < start
      ? bytesOf(file, offset, Math.min(offset + PIECE_BYTES, start))
      : end.subarray(offset - start, offset - start + PIECE_BYTES);

  let offset = team.logsSent.get(file) ?? 0;
  do {
    const input = { id, check, offset, base64: (await pieceAt(offset)).toString('base64') };
    offset = sizeSchema.parse((await send(team, APPEND_LOG, { input }, { repeatable: true, awaited })).result).size;
    team.logsSent.set(file, offset);
  } while (offset < start + end.length);
}

const bytesOf = (file: string, start: number, until: number): Promise<Buffer> =>
  buffer(createReadStream(file, { start, end: until - 1 }));

async function endOf(file: string, size: number): Promise<Buffer> {
  const from = Math.max(START_BYTES, size - END_BYTES);
  const limit = `${LIMITS.sentLogBytes / 1024 / 1024} MiB`;
  const gap = `\n[deck: ${from - START_BYTES} bytes are left out here. A server keeps ${limit} of one log.]\n`;
  return Buffer.concat([Buffer.from(from > START_BYTES ? gap : ''), await bytesOf(file, from, size)]);
}
