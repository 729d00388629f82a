import { constants, copyFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { importedKeys, NO_SERVER, noteImport } from '@/db/queries/setup';
import { logFile } from '@/lib/engine/runs/logs/file';
import { type EarlierState, readEarlierState } from '@/lib/engine/setup/python-state/state';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { sendLog } from '@/lib/operations/team/logs';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { storeEarlier } from './store-state';

/** Keeps one request well inside a team server's limit. */
const BATCH = { runs: 50, samples: 20_000, consultations: 200 };

const countSchema = z.object({ new: z.number(), known: z.number() });
type Batch = Pick<EarlierState, 'runs' | 'samples' | 'consultations'>;

export const importState = defineOperation({
  name: 'state.import',
  summary: "Bring the earlier tool's gate records, logs, samples and consultations into the records",
  roles: MAY.judge,
  action: "import the Python deck's records",
  runs: 'checkout',
  input: z.object({ write: z.boolean().default(false) }),
  output: z.object({
    state: z.string(),
    /** The team server that takes them; null for this machine's records. */
    server: z.string().nullable(),
    written: z.boolean(),
    runs: countSchema,
    logs: countSchema,
    samples: countSchema,
    consultations: countSchema,
    /** The tasks of the new runs. */
    tasks: z.array(z.string()),
    problems: z.array(problemSchema),
  }),
  async run(context, { write }) {
    const { stateDir } = context.knowledge.location;
    const found = readEarlierState(stateDir);
    context.knowledge.warnings.push(...found.slips);
    const server = context.team()?.address ?? null;
    const known = importedKeys(await context.records(), server ?? NO_SERVER);
    const fresh = <T extends { key: string }>(items: T[]): T[] => items.filter(({ key }) => !known.has(key));
    const left = { runs: fresh(found.runs), samples: fresh(found.samples), consultations: fresh(found.consultations) };
    const count = (all: number, added: number): z.infer<typeof countSchema> => ({ new: added, known: all - added });
    const logsOf = ({ runs }: Batch): number => runs.reduce((sum, { logs }) => sum + logs.size, 0);
    const answer = {
      state: stateDir,
      server,
      written: write,
      runs: count(found.runs.length, left.runs.length),
      logs: count(logsOf(found), logsOf(left)),
      samples: count(found.samples.length, left.samples.length),
      consultations: count(found.consultations.length, left.consultations.length),
      tasks: [...new Set(left.runs.map(({ start }) => start.task))],
      problems: found.problems,
    };
    while (write && Object.values(left).some((items) => items.length > 0)) {
      await bring(context, {
        runs: left.runs.splice(0, BATCH.runs),
        samples: left.samples.splice(0, BATCH.samples),
        consultations: left.consultations.splice(0, BATCH.consultations),
      });
    }
    return answer;
  },
});

/** A batch is noted last, so an import that was cut short goes on where it stopped. */
async function bring(context: Context, batch: Batch): Promise<void> {
  const { knowledge } = context;
  const logs = batch.runs.flatMap(({ start: { id }, logs }) => [...logs].map(([check, file]) => ({ id, check, file })));
  for (const { id, check, file } of logs) {
    const copy = logFile(knowledge.location.stateDir, id, check);
    mkdirSync(path.dirname(copy), { recursive: true });
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
  }
  const runs = batch.runs.map(({ logs: _, ...run }) => run);
  const { kept } = await call(storeEarlier, context, { ...batch, runs }).catch((error: unknown) => {
    if (!isDeckError(error) || error.code !== 'forbidden') throw error;
    const next = 'Run "deck login --personal" as a member or above, then import again.';
    throw new DeckError('forbidden', 'Only a person may import records into a team server.', next);
  });
  for (const id of kept) {
    const message = `The consultation ${id} differs from the one in the records, which stays.`;
    knowledge.warnings.push({ message, next: `Compare its file with "deck ask show ${id}".` });
  }
  const team = context.team();
  if (!team) return;
  for (const log of logs) await sendLog(context, team, log, { awaited: true, finished: true });
  const db = await context.records();
  inTransaction(db, () => {
    for (const { key } of [...batch.runs, ...batch.samples, ...batch.consultations]) noteImport(db, team.address, key);
  });
}
