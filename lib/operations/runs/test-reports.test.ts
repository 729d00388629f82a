// @module-tag slow
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { pack } from '@/db/packed';
import { findRun } from '@/db/queries/runs';
import { findTestReport } from '@/db/queries/test-reports';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { testedShop, testList } from '@/e2e/support/tested-shop';
import { reportId, summarize } from '@/lib/engine/test-reports/summary';
import { importRuns } from '@/lib/operations/bundles/import-runs';
import { OPERATIONS } from '@/lib/operations/catalog';
import { createContext } from '@/lib/operations/context';
import { exportRuns } from '@/lib/operations/gates/report';
import { runGates } from '@/lib/operations/gates/run';
import { removeOldLogs } from '@/lib/operations/hosting/retention';
import { syncRecords } from '@/lib/operations/team/outbox';
import { LIMITS } from '@/lib/system/limits';
import { recordRun } from './record';
import { recordTestReport } from './test-reports';
import { listTests } from './tests';

const [task, check] = ['T-1', 'unit@web'];

/** A machine with a change, and the records of another, to which it sends. */
function machines() {
  const [laptop, far] = [1, 2].map(() => testedShop(sandbox(), 'adds tax'));
  laptop.commit('web', 'T-1 Add a test', testList('adds tax', 'skip rounds'));
  const namesIn = async (id) => (await callIn(far, listTests, { id, check })).tests.map(({ name }) => name);
  return { laptop, far, namesIn, db: () => openDatabase(far.path('.deck')) };
}

/** Serves the operations of a sandbox. `refuse` may answer for it: with a status and a code, or by hanging up. */
async function serve(box, refuse) {
  const server = createServer(async (request, response) => {
    const operation = OPERATIONS.find(({ name }) => request.url.endsWith(`/${name}`));
    const [{ input }, refusal] = [await json(request), refuse(operation.name)];
    if (refusal === 'hang up') return request.socket.destroy();
    if (refusal)
      return response.writeHead(refusal[0]).end(JSON.stringify({ code: refusal[1], detail: 'No.', next: '' }));
    response.end(JSON.stringify({ result: await callIn(box, operation, input), warnings: [] }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { vars: { DECK_SERVER: `http://127.0.0.1:${server.address().port}`, DECK_TOKEN: 'token' } };
}

test('a report waits with its result while the team server is away, and one that it refuses costs no result', async () => {
  const { laptop, far, namesIn, db } = machines();
  let refuse = () => 'hang up';
  const where = await serve(far, (name) => refuse(name));
  const offline = await callIn(laptop, runGates, { task }, where);
  refuse = () => null;
  expect(await callIn(laptop, syncRecords, {}, where)).toMatchObject({ waiting: [], refused: [] });
  expect(await namesIn(offline.id)).toEqual(['rounds', 'adds tax']);

  laptop.commit('web', 'T-1 Add more', testList('adds tax', 'greets'));
  refuse = (name) => name === recordTestReport.name && [413, 'limit'];
  const { id } = await callIn(laptop, runGates, { task }, where);
  expect(await callIn(laptop, syncRecords, {}, where)).toMatchObject({ waiting: [], refused: [] });
  expect(findRun(db(), id)).toMatchObject({
    end: { outcome: 'passed' },
    results: [{ report: { tests: { passed: 2 } } }],
  });
  await expect(namesIn(id)).rejects.toThrow('not its whole report');
});

test('an export carries each report once, and old ones go with the logs when their task is finished', async () => {
  const { laptop, far, namesIn, db } = machines();
  await callIn(laptop, runGates, { task });
  const { id } = await callIn(laptop, runGates, { task });
  const evidence = await callIn(laptop, exportRuns, { task });
  expect(evidence.runs.map(({ test_reports }) => test_reports.length)).toEqual([1, 0]);
  await callIn(far, importRuns, evidence);

  const sweep = () =>
    removeOldLogs(createContext(far.env({ vars: { DECK_KEEP_LOGS: '30' } }), { name: 'deck', role: 'member' }));
  const update = (statement) => db().$client.exec(`update ${statement}`);
  update("test_reports set at = '2020'");
  await sweep();
  expect(await namesIn(id)).toEqual(['rounds', 'adds tax']);
  update("ran_tasks set frozen = 'done'");
  await callIn(far, importRuns, evidence);
  await sweep();
  expect(await namesIn(id)).toHaveLength(2);
  update("test_reports set at = '2020'");
  await sweep();
  await expect(namesIn(id)).rejects.toThrow('removed with the old logs');
});

test("a script's report is held to its digest and to the limits, and is masked", async () => {
  const { laptop, far, db } = machines();
  await callIn(laptop, runGates, { task });
  const [{ start, results }] = (await callIn(laptop, exportRuns, { task })).runs;
  const key = `AKIA${'Q7'.repeat(8)}`;
  const leaky = { name: `uses ${key}`, status: 'failed', repo: null, file: null, line: null };
  const report = { tests: Array(30).fill({ ...leaky, message: `${key} ${'x'.repeat(5000)}` }), coverage: [] };
  const { id } = start;
  const summary = { ...summarize(report), failures: report.tests };
  await callIn(far, recordRun, { id, start, results: [{ ...results[0], report: summary }] });
  const send = (content, digest = 'other', where = {}) =>
    callIn(far, recordTestReport, { id, report: digest, base64: content.toString('base64') }, where);

  await expect(send(pack(report))).rejects.toThrow('does not have the digest');
  await expect(send(pack(report).subarray(0, 50))).rejects.toThrow('not gzipped JSON');
  await expect(send(pack({ tests: [{}] }))).rejects.toThrow('"name" of item 1 of "tests"');
  await expect(send(gzipSync(Buffer.alloc(LIMITS.sentReportBytes + 1, ' ')))).rejects.toMatchObject({ code: 'limit' });
  await expect(send(gzipSync(`[${'{},'.repeat(1e6)}{}]`))).rejects.toThrow('objects and lists');
  await expect(send(pack(report), summary.id, { role: 'ci' })).rejects.toMatchObject({ code: 'forbidden' });
  expect(await send(pack(report), reportId(report))).toEqual({ added: true });

  const { failures } = findRun(db(), id).results[0].report;
  expect(failures).toHaveLength(LIMITS.summarizedFailures);
  for (const tests of [failures, findTestReport(db(), summary.id).tests]) {
    expect(JSON.stringify(tests)).not.toContain(key);
    expect(tests[0].message).toHaveLength(LIMITS.testMessageLength);
  }
});
