import { constants, copyFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { consultationRows, putConsultation } from '@/db/queries/consultations';
import { appendPoints } from '@/db/queries/metrics';
import { appendEnd, appendResult, appendRun } from '@/db/queries/runs';
import { importedKeys, NO_SERVER, noteImport } from '@/db/queries/setup';
import { consultationSchema } from '@/lib/engine/consultations/consultation';
import { logFile } from '@/lib/engine/runs/logs/file';
import {
  countsInWords,
  type PythonState,
  pythonConsultationSchema,
  pythonRunSchema,
  pythonSampleSchema,
  readPythonState,
} from '@/lib/engine/setup/python-state';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { sendLog } from '@/lib/operations/team/send';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';

/** Keeps one request well inside a team server's limit. */
const BATCH = { runs: 50, samples: 20_000, consultations: 200 };

const countSchema = z.object({ new: z.number(), known: z.number() });
type Batch = Pick<PythonState, 'runs' | 'samples' | 'consultations'>;

export const importPythonState = defineOperation({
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
    const found = readPythonState(stateDir);
    context.knowledge.warnings.push(...found.skippedLines);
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
      await importBatch(context, {
        runs: left.runs.splice(0, BATCH.runs),
        samples: left.samples.splice(0, BATCH.samples),
        consultations: left.consultations.splice(0, BATCH.consultations),
      });
    }
    return answer;
  },
});

/** A batch is noted last, so an import that was cut short goes on where it stopped. */
async function importBatch(context: Context, batch: Batch): Promise<void> {
  const { knowledge } = context;
  const logs = batch.runs.flatMap(({ start: { id }, logs }) => [...logs].map(([check, file]) => ({ id, check, file })));
  for (const { id, check, file } of logs) {
    const copy = logFile(knowledge.location.stateDir, id, check);
    mkdirSync(path.dirname(copy), { recursive: true });
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
  }
  const runs = batch.runs.map(({ logs: _, ...run }) => run);
  const { kept } = await call(storePythonState, context, { ...batch, runs }).catch((error: unknown) => {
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

const key = z.string().regex(/^[0-9a-f]{32}$/);

export const storePythonState = defineOperation({
  name: 'state.store_earlier',
  summary: "Store the earlier tool's runs, samples and consultations. Storing one twice changes nothing",
  // Consultations bring their answers, and an agent never answers.
  roles: MAY.judge,
  action: "import the Python deck's records",
  runs: 'records',
  upload: true,
  input: z.object({
    runs: z.array(pythonRunSchema.extend({ key })),
    samples: z.array(z.object({ key, sample: pythonSampleSchema })),
    consultations: z.array(z.object({ key, consultation: pythonConsultationSchema })),
  }),
  output: z.object({
    /** The ids of consultations that the records hold otherwise, and keep. */
    kept: z.array(z.string()),
  }),
  audit: {
    intent({ runs, samples, consultations }) {
      const counts = { runs: runs.length, samples: samples.length, consultations: consultations.length };
      return { subject: listOf(countsInWords(counts)) || 'nothing' };
    },
  },
  wording: { verb: ['import', 'imported'], object: (act) => `${act.subject} from the earlier deck` },
  async run({ records, actor }, { runs, samples, consultations }) {
    const db = await records();
    const isNew = (item: { key: string }): boolean => noteImport(db, NO_SERVER, item.key);
    return inTransaction(db, () => {
      for (const { start, results, end } of runs.filter(isNew)) {
        if (!appendRun(db, start, { actor: actor.name, origin: 'local' })) continue;
        for (const result of results) appendResult(db, start.id, result);
        appendEnd(db, start.id, end);
      }
      for (const { sample } of samples.filter(isNew)) appendPoints(db, [sample]);
      const kept = consultations.filter(isNew).filter(({ consultation }) => !storeConsultation(db, consultation));
      return { kept: kept.map(({ consultation }) => consultation.id) };
    });
  },
});

/** The Python deck may have answered since the last import. That counts only while nothing was done about it here. */
function storeConsultation(db: Db, imported: z.infer<typeof pythonConsultationSchema>): boolean {
  const record = consultationSchema.parse(imported);
  const [row] = consultationRows(db, { id: record.id });
  const unanswered = { ...record, status: 'open', answer: null, answered_at: null, answered_by: null, folded: [] };
  if (row && (row.published || JSON.stringify(row.record) !== JSON.stringify(unanswered))) return false;
  putConsultation(db, { record, published: false });
  return true;
}
