import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { PYTHON_QUESTION, pythonState } from '@/e2e/support/python-state';
import { blockerIds, shop } from '@/e2e/support/shop';
import { logFile } from '@/lib/engine/runs/logs/file';
import { listBundles } from '@/lib/operations/bundles/list';
import { resolveConsultation } from '@/lib/operations/consultations/reply';
import { showConsultation } from '@/lib/operations/consultations/show';
import { doctor } from '@/lib/operations/doctor/check';
import { reportGates } from '@/lib/operations/gates/report';
import { exportMetrics } from '@/lib/operations/metrics/list';
import { listRuns, showRun } from '@/lib/operations/runs/show';
import { importPythonState } from './python-state';

const ONE = { web: { path: 'web' } };
const bring = (box) => callIn(box, importPythonState, { write: true });
const runsIn = async (box) => (await callIn(box, listRuns)).runs;
const findings = async (box) => (await callIn(box, doctor)).areas.find(({ id }) => id === 'records').findings;
const logOf = (box, run, check) => readFileSync(logFile(box.path('.deck'), run, check), 'utf8');
const passed = (id, more = {}) => ({
  id,
  status: 'passed',
  runs: [{ repo: 'web', status: 'passed', exit: 0, seconds: 1 }],
  ...more,
});

test('previews, imports once, and later takes only what is new', async () => {
  const files = pythonState();
  const box = shop({ repos: ONE, git: false, files });
  const counts = { runs: { new: 1 }, logs: { new: 1 }, samples: { new: 2 }, consultations: { new: 1 } };
  expect(await callIn(box, importPythonState)).toMatchObject({ ...counts, written: false, tasks: ['T-1'] });
  expect(await runsIn(box)).toEqual([]);
  expect(await findings(box)).toMatchObject([{ command: 'deck import state --write' }]);

  expect(await bring(box)).toMatchObject(counts);
  expect(await findings(box)).toEqual([]);
  expect(await bring(box)).toMatchObject({ runs: { new: 0, known: 1 }, samples: { new: 0, known: 2 } });
  for (const [file, text] of Object.entries(files)) expect(box.read(file)).toBe(text);
  const [run, ...others] = await runsIn(box);
  expect([run.mode, others]).toEqual(['imported', []]);
  expect(logOf(box, run.id, 'lint@web')).toBe('lint is content\n');

  const series = '.deck/metrics/unit.cov@web.jsonl';
  box.write({ [series]: `${box.read(series)}torn {\n${box.read(series).split('\n')[0]}\n` });
  expect(await bring(box)).toMatchObject({ samples: { new: 1, known: 2 } });
  expect(JSON.stringify(await callIn(box, exportMetrics)).match(/91\.5/g)).toHaveLength(2);
});

test('imported passes are history: they make no bundle, and change none', async () => {
  const box = shop({ repos: ONE, files: pythonState() });
  box.change('web');
  const before = await box.bundle();
  await bring(box);
  const after = await box.bundle();
  expect([after.verdict.ready, blockerIds(after)]).toEqual([false, blockerIds(before)]);
  expect((await callIn(box, listBundles)).total).toBe(0);
  expect(await runsIn(box)).toMatchObject([{ status: 'stale', counts: { stale: 2 } }]);
  const report = await callIn(box, reportGates, { task: 'T-1' });
  expect(report.gates.map(({ runs }) => runs[0].stale)).toEqual(Array(2).fill(expect.stringContaining('imported')));
});

test('a run keeps the record that its export replaces, and the export is not imported', async () => {
  const box = shop({ repos: ONE, files: pythonState({ level: 'static' }) });
  box.change('web');
  await box.run();
  const before = await box.bundle();
  expect(await bring(box)).toMatchObject({ runs: { new: 1, known: 0 }, logs: { new: 1 } });
  expect(logOf(box, (await runsIn(box))[0].id, 'lint@web')).toBe('lint is content\n');
  expect((await box.bundle()).verdict).toEqual({ ...before.verdict, ready: true, reported: expect.any(String) });
  expect((await callIn(box, reportGates, { task: 'T-1' })).level).toBe('build');
});

test('reads older shapes and every status, and names the file that it cannot read', async () => {
  const gates = [
    passed('format', { from_level: null }),
    passed('format'),
    {
      id: 'unit',
      status: 'failed',
      runs: [{ repo: 'web', status: 'failed', exit: 3, seconds: 1, log: '/x/logs/fix/a/../../../../choices.yaml' }],
    },
    { id: 'deploy', status: 'blocked', reason: 'no target', runs: [] },
    { id: 'smoke', status: 'skipped', reason: 'an earlier gate failed', runs: [] },
    { id: 'soak', status: 'skipped', reason: 'above the level', runs: [] },
  ];
  const record = { task: 'fix/a', level: 'build', scope_repos: ['web'], finished: '2026-03-02T10:15:00+02:00', gates };
  const files = { '.deck/gates/fix/a.json': `\ufeff${JSON.stringify(record)}`, '.deck/gates/torn.json': '{"task":' };
  const box = shop({ repos: ONE, git: false, files });
  expect(await bring(box)).toMatchObject({
    logs: { new: 0 },
    problems: [{ source: { file: box.path('.deck/gates/torn.json') } }],
  });
  const run = await callIn(box, showRun, { id: (await runsIn(box))[0].id });
  expect(run).toMatchObject({
    task: 'fix/a',
    status: 'failed',
    covered_repos: ['web'],
    finished: '2026-03-02T08:15:00.000Z',
  });
  expect(run.gates.map(({ status }) => status)).toEqual([
    'stale',
    'stale',
    'failed',
    'blocked',
    'not_attempted',
    'skipped',
  ]);
});

test('a later answer in the earlier tool comes in, but never over one given here', async () => {
  const { id } = PYTHON_QUESTION;
  const answered = { ...PYTHON_QUESTION, status: 'resolved', answer: 'there', answered_at: '2026-03-03T09:00:00' };
  for (const here of [null, 'here']) {
    const box = shop({ repos: ONE, git: false, files: pythonState() });
    await bring(box);
    if (here) await callIn(box, resolveConsultation, { id, text: here });
    box.write({ [`.deck/consultations/${id}.json`]: JSON.stringify(answered) });
    await bring(box);
    expect((await callIn(box, showConsultation, { id })).answer).toBe(here ?? 'there');
  }
});
