import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { findRunStart } from '@/db/queries/runs';
import { logFile } from '@/lib/engine/runs/files';
import { runIdSchema } from '@/lib/engine/runs/records';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { unknownName } from '@/lib/system/nearest';
import { requireOwnRun } from './record';

export const appendLog = defineOperation({
  name: 'runs.append_log',
  summary: "Add a piece to a check's log. Bytes that are there already are never replaced",
  roles: MAY.sendEvidence,
  action: "send a check's log",
  runs: 'records',
  upload: true,
  input: z.object({ id: runIdSchema, check: z.string(), offset: z.int().min(0), base64: z.base64() }),
  /** The `offset` of the next piece. A piece that would leave a gap is not taken. */
  output: z.object({ size: z.number() }),
  api: { route: 'POST /runs/{id}/log/append', body: ['check', 'offset', 'base64'] },
  async run(context, { id, check, offset, base64 }) {
    const db = await context.records();
    requireOwnRun(db, context.actor, id);
    const checks = findRunStart(db, id)?.gates.flatMap((gate) => gate.checks.map(({ key }) => key)) ?? [];
    if (!checks.includes(check)) throw unknownName('check', check, checks);
    const piece = Buffer.from(base64, 'base64');
    if (offset + piece.length > LIMITS.sentLogBytes) {
      const message = `The log of ${check} is past the limit of ${LIMITS.sentLogBytes / 1024 / 1024} MiB for one log.`;
      throw new DeckError('limit', message, 'Send its start and its end.');
    }
    const file = logFile(context.knowledge.location.stateDir, id, check);
    mkdirSync(path.dirname(file), { recursive: true });
    // For its lock: two processes must not both add the same piece.
    return inTransaction(db, () => {
      const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      const fresh = offset > size ? Buffer.alloc(0) : piece.subarray(size - offset);
      appendFileSync(file, fresh);
      return { size: size + fresh.length };
    });
  },
});
