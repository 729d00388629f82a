import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { clonedShop } from '@/e2e/support/cloned-shop';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { testedShop, testList } from '@/e2e/support/tested-shop';
import { forOutsiders } from '@/lib/engine/bundles/for-outsiders';
import { TOOLS } from '@/lib/mcp/tools';
import { showBundle } from '@/lib/operations/bundles/show';
import { createContext } from '@/lib/operations/context';
import { reportGates } from '@/lib/operations/gates/report';
import { runGates } from '@/lib/operations/gates/run';
import { renderReport, renderRunEnd } from '@/lib/text/gates';
import { listFlakyTests } from './flaky';
import { showRun } from './show';
import { listTests } from './tests';

const task = 'T-1';

function shop(...tests) {
  const box = testedShop(sandbox(), ...tests);
  const context = () => createContext(box.env(), { name: 'Ada', role: 'admin' });
  return Object.assign(box, {
    setTests: (...lines) => box.commit('web', 'T-1 Change the tests', testList(...lines)),
    run: (input = {}, where = {}) => callIn(box, runGates, { task, ...input }, where),
    bundle: () => callIn(box, showBundle, { task }),
    async tool(name, input) {
      const tool = TOOLS.find((each) => each.name === name);
      return (await tool.run(context(), tool.input.parse({ task, ...input }))).join('\n');
    },
  });
}

const lostIn = (bundle) => bundle.review.check_changes.filter(({ blocks }) => blocks).map(({ summary }) => summary);
const reportOf = (bundle) => bundle.verification.gates[0].checks.find(({ repo }) => repo === 'web').report;

test("a failure is shown with its message and its place, beside the base's counts, on every surface", async () => {
  const box = shop('adds tax', 'rounds', 'refunds');
  box.setTests('fail adds tax', 'skip rounds', 'refunds', 'greets');
  await box.run({ base: true });
  const run = await box.run();

  const bundle = await box.bundle();
  const report = reportOf(bundle);
  expect(report).toMatchObject({
    tests: { passed: 2, failed: 1, skipped: 1 },
    base: { passed: 3, failed: 0, skipped: 0 },
    failures: [{ name: 'adds tax', repo: 'web', file: 'tests.txt', line: 1 }],
    skipped: [{ name: 'rounds' }],
  });
  const reported = await callIn(box, reportGates, { task });
  const exported = JSON.parse(box.read('.deck/gates/T-1.json'));
  for (const { gates } of [run, await callIn(box, showRun, { id: run.id }), reported, exported])
    expect((gates[0].cells ?? gates[0].runs)[0].report).toEqual(report);

  const check = 'unit@web';
  const texts = [renderRunEnd(run, null), renderReport(reported)].map((lines) => lines.join('\n'));
  for (const text of [...texts, await box.tool('brief'), await box.tool('gate_log', { check })]) {
    expect(text).toContain('  FAIL adds tax  tests.txt:1\n    │ expected 119, got <b>100</b>');
    expect(text).toContain('1 failed, 2 passed, 1 skipped (base: 3 passed)');
  }
  expect(await box.tool('gate_tests', { check, status: 'skipped' })).toMatch(/skipped\.\nSKIP rounds {2}tests.txt:2$/);
  expect(JSON.stringify(forOutsiders(bundle))).not.toContain('expected 119');
  expect(JSON.stringify(forOutsiders(bundle, { output: true }))).toContain('expected 119');

  const list = async (query) =>
    (await callIn(box, listTests, { id: run.id, check, ...query })).tests.map(({ name }) => name);
  expect(await list({ limit: 3 })).toEqual(['adds tax', 'rounds', 'refunds']);
  expect(await list({ limit: 3, page: 2 })).toEqual(['greets']);
  expect(await list({ status: 'passed', match: ' FUND' })).toEqual(['refunds']);
  await expect(list({ check: 'unit@wbe' })).rejects.toMatchObject({ next: expect.stringContaining('unit@web') });

  box.setTests('adds tax');
  expect(reportOf(await box.bundle())).toBeNull();
});

test("tests are lost against any task's result on the base", async () => {
  const box = shop('adds tax', 'rounds', 'refunds', 'greets');
  box.git('web', 'switch', '-q', 'main');
  await box.run({ task: 'T-2', repos: ['web'] });
  box.git('web', 'switch', '-q', 'T-1-tax');
  box.setTests('adds the tax', 'skip rounds', 'greets');
  await box.run();
  expect(lostIn(await box.bundle())).toEqual([
    'The test "refunds" ran on the base, and no longer runs in the gate unit.',
    'The test "rounds" ran on the base, and is skipped now in the gate unit.',
  ]);
});

test("of node's own tests, the base's report tells what the diff cannot, and nothing twice", {
  tags: 'slow',
}, async () => {
  const file = (...titles) =>
    `const { test } = require('node:test');\n${titles.map((title) => `test(${title}, () => {});\n`).join('')}`;
  const box = clonedShop({
    repos: { web: { path: 'web' } },
    gates: [{ id: 'unit', per_repo: 'npm test' }],
    descriptor: { packs: ['npm'] },
    files: {
      'web/package.json': '{ "scripts": { "test": "node --test" } }',
      'web/settings.json': '{ "isLegacy": false }',
      'web/tax.test.js': file("'adds tax'", "'rounds', { skip: require('./settings.json').isLegacy }"),
      'web/refund.test.js': file("'refunds'", "'refunds in part'"),
      'web/old.test.js': file("'greets'"),
    },
  });
  box.git('web', 'switch', '-q', '-c', 'T-1-tax');
  box.git('web', 'mv', 'old.test.js', 'new.test.js');
  box.git('web', 'rm', '-q', 'refund.test.js');
  box.change('web', 'T-1 Go back', { 'settings.json': '{ "isLegacy": true }' });
  await box.run({ base: true });
  expect(lostIn(await box.verify())).toEqual([
    'The tests "refunds" and "refunds in part" are deleted.',
    'The test "rounds" ran on the base, and is skipped now in the gate unit.',
  ]);
  box.change('web', 'T-1 Hurry', { 'package.json': '{ "scripts": { "test": "exit 0" } }' });
  expect(lostIn(await box.verify())).toContain('The gate unit in web ran 5 tests on the base, and reports none now.');
});

test('a test that fails and then passes on its inputs is flaky, whatever changed in other repositories', async () => {
  const box = shop('adds tax');
  box.setTests('adds tax', 'flaky waits', 'retry polls');
  const flaky = async (filter = {}) => (await callIn(box, listFlakyTests, filter)).tests;
  box.write({ '../bad-day': '' });
  await box.run({ repos: ['web', 'docs'] });
  const failed = await box.run({ repos: ['web', 'docs'] });
  expect(await flaky()).toMatchObject([{ name: 'polls', times: 2, failed_run: failed.id, passed_run: failed.id }]);

  rmSync(box.path('../bad-day'));
  box.commit('docs', 'Other work', { 'notes.txt': 'new' });
  const passed = await box.run({ repos: ['web', 'docs'] });
  expect((await flaky()).find(({ name }) => name === 'waits')).toMatchObject({
    ...{ gate: 'unit', repo: 'web', file: 'tests.txt' },
    ...{ times: 2, failed_run: failed.id, passed_run: passed.id },
  });
  expect([await flaky({ repo: 'docs' }), await flaky({ gate: 'lint' })]).toEqual([[], []]);
  expect((await box.bundle()).verdict.caveats.find(({ kind }) => kind === 'flaky').text).toBe(
    'The gate unit in web is flaky: "waits" and "polls" failed, then passed, on the same code.',
  );
  expect((await callIn(box, listTests, { id: passed.id, check: 'unit@web', status: 'flaky' })).total).toBe(2);
});

test('a test that was mended is not flaky, nor one that fails in CI and passes on a laptop', async () => {
  const box = shop('adds tax');
  box.setTests('fail adds tax');
  await box.run();
  box.setTests('adds tax', 'flaky waits');
  box.write({ '../bad-day': '' });
  await box.run({}, { role: 'ci' });
  rmSync(box.path('../bad-day'));
  await box.run();
  expect((await callIn(box, listFlakyTests)).total).toBe(0);
  await box.run({}, { role: 'ci' });
  expect((await callIn(box, listFlakyTests)).tests).toMatchObject([{ name: 'waits' }]);
});
