import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { consultationRows, putConsultation } from '@/db/queries/consultations';
import { appendPoints } from '@/db/queries/metrics';
import { appendEnd, appendResult, appendRun } from '@/db/queries/runs';
import { NO_SERVER, noteImport } from '@/db/queries/setup';
import { consultationSchema } from '@/lib/engine/consultations/consultation';
import { earlierRunSchema } from '@/lib/engine/setup/python-state/evidence';
import { countsInWords, earlierConsultationSchema, earlierSampleSchema } from '@/lib/engine/setup/python-state/state';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { listOf } from '@/lib/system/words';

const key = z.string().regex(/^[0-9a-f]{32}$/);

export const storeEarlier = defineOperation({
  name: 'state.store_earlier',
  summary: "Store the earlier tool's runs, samples and consultations. Storing one twice changes nothing",
  // Consultations bring their answers, and an agent never answers.
  roles: MAY.judge,
  action: "import the Python deck's records",
  runs: 'records',
  upload: true,
  input: z.object({
    runs: z.array(earlierRunSchema.extend({ key })),
    samples: z.array(z.object({ key, sample: earlierSampleSchema })),
    consultations: z.array(z.object({ key, consultation: earlierConsultationSchema })),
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
      const kept = consultations.filter(isNew).filter(({ consultation }) => !takeConsultation(db, consultation));
      return { kept: kept.map(({ consultation }) => consultation.id) };
    });
  },
});

/** The earlier tool may have answered since the last import. That counts only while nothing was done about it here. */
function takeConsultation(db: Db, earlier: z.infer<typeof earlierConsultationSchema>): boolean {
  const record = consultationSchema.parse(earlier);
  const [row] = consultationRows(db, { id: record.id });
  const unanswered = { ...record, status: 'open', answer: null, answered_at: null, answered_by: null, folded: [] };
  if (row && (row.published || JSON.stringify(row.record) !== JSON.stringify(unanswered))) return false;
  putConsultation(db, { record, published: false });
  return true;
}
