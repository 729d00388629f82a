import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { pack } from '@/db/packed';
import { emitEvent } from '@/db/queries/activity';
import { putTestReport, renewTestReport } from '@/db/queries/test-reports';
import { runIdSchema } from '@/lib/engine/runs/records';
import { type TestReport, testReportSchema } from '@/lib/engine/test-reports/schema';
import { safeReport } from '@/lib/engine/test-reports/sent';
import { reportId } from '@/lib/engine/test-reports/summary';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { RECORD_TEST_REPORT } from '@/lib/operations/team/send';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { withinJsonLimits } from '@/lib/system/json-limits';
import { LIMITS } from '@/lib/system/limits';
import { parseInput } from '@/lib/system/parse';
import { requireOwnRun } from './record';

/** A whole report as it travels: its digest, and its JSON after gzip. */
export const sentTestReportSchema = z.object({ report: z.string(), base64: z.base64() });
export type SentTestReport = z.infer<typeof sentTestReportSchema>;

export const recordTestReport = defineOperation({
  name: RECORD_TEST_REPORT,
  summary: 'Store all the tests and the coverage that a result of a run sums up. Storing them twice changes nothing',
  roles: MAY.sendEvidence,
  action: 'send a test report',
  runs: 'records',
  upload: true,
  input: sentTestReportSchema.extend({ id: runIdSchema }),
  output: z.object({ added: z.boolean() }),
  api: {
    route: 'POST /runs/{id}/tests',
    about: 'The body is an item of `test_reports` in what `deck gate export` prints. A result counts without it.',
    body: ['report', 'base64'],
  },
  async run(context, { id, report: digest, base64 }) {
    const db = await context.records();
    const { task } = requireOwnRun(db, context.actor, id);
    if (renewTestReport(db, digest)) return { added: false };
    const report = await unpackSent(Buffer.from(base64, 'base64'));
    if (reportId(report) !== digest)
      throw new DeckError('invalid_input', 'The test report does not have the digest that it was sent under.', RESEND);
    putTestReport(db, digest, pack(safeReport(report)));
    emitEvent(db, { kind: 'runs.progress', subject: id, task });
    return { added: true };
  },
});

const RESEND = 'Send what "deck gate export" prints, unchanged.';

const pastLimit = (what: string): DeckError =>
  new DeckError('limit', `The test report is past the limit of ${what}.`, 'Split the gate into several.');

async function unpackSent(content: Buffer): Promise<TestReport> {
  const bytes = Readable.toWeb(createGunzip().end(content)) as ReadableStream<Uint8Array>;
  const limited = bytes.pipeThrough(withinJsonLimits(LIMITS.sentReportBytes, pastLimit));
  const data: unknown = await new Response(limited).json().catch((error: unknown) => {
    throw isDeckError(error) ? error : new DeckError('invalid_input', 'The test report is not gzipped JSON.', RESEND);
  });
  const report = parseInput(testReportSchema, data);
  if (report.tests.length > LIMITS.reportTests) throw pastLimit(`${LIMITS.reportTests} tests`);
  return report;
}

/** For a report that this machine has made, and so has bounded and masked. Returns its digest. */
export function storeOwnTestReport(db: Db, report: TestReport): string {
  const id = reportId(report);
  if (!renewTestReport(db, id)) putTestReport(db, id, pack(report));
  return id;
}
