import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { isRunning } from '@/e2e/support/processes';
import { DECK_BIN } from '@/e2e/support/sandbox';
import { cellsOf, gate, shop } from '@/e2e/support/shop';
import { listRuns, showRun } from '@/lib/operations/runs/show';

const ONE = { web: { path: 'web' } };
const waitFor = (condition) => expect.poll(condition, { timeout: 60_000 }).toBe(true);
const SLEEPER = 'sleep 300 & echo $! > ../../pid.new; mv ../../pid.new ../../pid';

test('a failure stops later gates, exits 1, and is exported for scripts', async () => {
  const box = shop();
  box.breakGate('lint', 'orders');
  const result = await box.deck('gate run --task fix/a --repos orders');
  expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('FAIL lint@orders') });
  const report = await box.json('gate report --task fix/a');
  expect(report).toMatchObject({
    task: 'fix/a',
    level: 'build',
    scope: null,
    covered_repos: ['orders', 'web'],
    scope_repos: null,
  });
  expect(report.gates).toMatchObject([
    {
      id: 'lint',
      from_level: 'static',
      status: 'failed',
      pack: 'all/default',
      runs: [
        { repo: 'orders', exit: 1 },
        { repo: 'web', status: 'passed' },
      ],
    },
    { id: 'unit', status: 'skipped', reason: 'an earlier gate failed' },
  ]);
  const [file] = readdirSync(box.path('.deck/gates')).filter((name) => name.endsWith('.json'));
  const exported = JSON.parse(box.read(`.deck/gates/${file}`));
  expect(exported.gates.map(({ status }) => status)).toEqual(['failed', 'skipped']);
  expect(exported.gates[0].runs[0].log).toMatch(/gates\/logs\/.*\/lint-orders.log$/);
  expect(box.exists(exported.gates[0].runs[0].log)).toBe(true);
  expect(cellsOf(await box.json('gate run --repos orders --keep-going'))['unit@web']).toBe('passed');
});

test('--only adds to the record, a full run replaces it, and an edit shows as stale', async () => {
  const box = shop({ repos: ONE });
  expect((await box.deck('gate report')).code).toBe(1);
  await box.deck('gate run');
  await box.deck('gate run --only unit');
  expect(await box.json('gate report')).toMatchObject({
    partial_runs: true,
    gates: [{ status: 'passed' }, { status: 'passed' }],
  });
  await box.deck('gate run --level static');
  box.change('web');
  const report = await box.json('gate report');
  expect(report.partial_runs).toBeUndefined();
  expect(report.gates).toMatchObject([
    { runs: [{ stale: 'web changed after it ran, because main has moved on' }] },
    { status: 'skipped' },
  ]);
  expect(await box.deck('gate run --only unti')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "unit"'),
  });
});

test.each([
  ['every gate is skipped', [gate('later', { from_level: 'behavior' })]],
  ['a gate is blocked in planning', [gate('lint'), gate('odd', { from_level: 'nowhere' })]],
  ['no gate is declared', []],
])('exits 1 when %s', async (_, gates) => {
  expect((await shop({ repos: ONE, gates }).deck('gate run')).code).toBe(1);
});

test("an uncloned repository blocks only inside the task's reach", async () => {
  const box = shop();
  rmSync(box.path('docs'), { recursive: true });
  expect(await box.deck('gate run')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('docs is not cloned here'),
  });
  box.change('web');
  expect((await box.deck('gate run --task T-1')).code).toBe(0);
});

test('a timeout fails with 124 and ends the whole process group', { tags: 'slow' }, async () => {
  const box = shop({ repos: ONE, gates: [{ id: 'slow', timeout: 2, per_repo: `trap "" TERM; ${SLEEPER}; wait` }] });
  const [cell] = (await box.json('gate run')).gates[0].cells;
  expect(cell).toMatchObject({ status: 'failed', exit: 124, reason: 'it timed out after 2 s' });
  await waitFor(() => !isRunning(box));
});

test('a background child neither hangs the run nor outlives it', async () => {
  const box = shop({ repos: ONE, gates: [{ id: 'server', per_repo: SLEEPER }] });
  expect((await box.deck('gate run')).code).toBe(0);
  await waitFor(() => !isRunning(box));
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s leaves a run marked interrupted, with its earlier results, and nothing running', async (signal, code) => {
  const box = shop({ repos: ONE, gates: [gate('lint'), { id: 'slow', per_repo: `${SLEEPER}; wait` }, gate('last')] });
  const deck = box.start(['gate', 'run']);
  await waitFor(() => box.exists('../pid'));
  const [{ id, status }] = (await callIn(box, listRuns)).runs;
  expect([status, isRunning(box)]).toEqual(['running', true]);
  deck.child.kill(signal);
  expect((await deck.done).code).toBe(code);
  const run = await callIn(box, showRun, { id });
  expect(run.status).toBe('interrupted');
  expect(cellsOf(run)).toEqual({ 'lint@web': 'passed', 'slow@web': 'interrupted', 'last@web': 'not_attempted' });
  await waitFor(() => !isRunning(box));
});

test('--jobs runs independent repositories at once, each after those that impact it, and a target gate serially', async () => {
  const repos = {
    a: { path: 'a', impacts: ['via'] },
    via: { path: 'via', impacts: ['c'] },
    b: { path: 'b' },
    c: { path: 'c' },
  };
  // a and b each wait for the other to start, so the gate passes only when they overlap.
  const meet = 'touch ../${repo.name}.on; until test -e ../a.on -a -e ../b.on; do sleep 0.05; done';
  const inOrder = 'case ${repo.name} in a) sleep 0.3; touch ../a.done;; c) test -e ../a.done;; esac';
  const gates = [
    { id: 'meet', timeout: 30, only_repos: ['a', 'b', 'c'], per_repo: `${meet}; ${inOrder}` },
    { id: 'deploy', per_repo: 'mkdir ../${target.host} && sleep 0.1 && rmdir ../${target.host}' },
  ];
  const run = await shop({ repos, gates, descriptor: { targets: [{ host: 'rig' }] } }).json('gate run --jobs 4');
  expect(run).toMatchObject({ status: 'passed', counts: { passed: 7 } });
});

test('a secret from the environment reaches no file and no output', async () => {
  const secret = 'hunter2-s3cret';
  const files = {
    'packs/_workspaces/all/default/config/toggles.yaml': 'toggles: [{ id: registry_token, default: none }]',
  };
  const per_repo =
    'printf %s "${API_TOKEN:0:5}"; sleep 0.2; echo "${API_TOKEN:5}"; echo ${toggle.registry_token} "$DB" >&2';
  const box = shop({ repos: ONE, files, gates: [{ id: 'leak', per_repo }] });
  box.change('web');
  const vars = { API_TOKEN: secret, DECK_REGISTRY_TOKEN: `${secret}-2`, DB: `postgres://app:${secret}-3@db/x` };
  const { stdout, stderr } = await box.deck('gate run --task T-1 --json', { vars });
  expect(JSON.parse(stdout).gates[0].cells[0].tail).toBe('***\n*** postgres://app:***@db/x');
  const stored = readdirSync(box.path('.deck'), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(
    [stdout, stderr, ...stored.map(({ parentPath, name }) => box.read(`${parentPath}/${name}`))].join(),
  ).not.toContain(secret);
  expect((await box.deck('bundle --task T-1')).code).toBe(0);
});

test('a measure takes the last match, from failed runs too, and a missing number is no sample', async () => {
  const measures = [
    { id: 'cov', pattern: '(?i)covered: (?P<n>[\\d.]+)%', unit: '%', better: 'higher' },
    { id: 'size', pattern: '(?m)^size (\\S+)$' },
    { id: 'gone', pattern: 'never' },
  ];
  const per_repo = String.raw`printf 'Covered: 10%%\nsize big\nCovered: \033[32m91.5\033[0m%%\n'; false`;
  const run = await shop({ repos: ONE, gates: [{ id: 'unit', per_repo, measures }] }).json('gate run');
  expect(run.gates[0].cells[0].measured).toMatchObject([
    { key: 'unit.cov', repo: 'web', value: 91.5, unit: '%', better: 'higher' },
    { value: null, reason: '"big" is not a number' },
    { value: null, reason: 'the pattern matched nothing in the output' },
  ]);
});

test('run as a gate, bundle leaves that gate out; the variable alone does not', async () => {
  const box = shop({
    repos: ONE,
    gates: [gate('lint'), { id: 'ready', from_level: 'build', once: `node ${DECK_BIN} bundle` }],
  });
  box.change('web');
  const run = await box.json('gate run --task T-1');
  expect(run.status).toBe('passed');
  box.change('web');
  await box.deck('gate run --task T-1 --only lint');
  expect((await box.deck('bundle --task T-1', { vars: { DECK_RUNNING_CHECK: `${run.id} ready` } })).code).toBe(1);
});

test('inside a linked worktree, gates and fingerprints use it, and say so', async () => {
  const box = shop({ repos: ONE, gates: [{ id: 'here', per_repo: 'test -e only-here' }] });
  box.git('web', 'worktree', 'add', '-q', '-b', 'feature', box.path('../elsewhere'));
  box.commit('../elsewhere', 'T-1: Work', { 'only-here': '' });
  const result = await box.deck('gate run --task T-1', { cwd: '../elsewhere' });
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Using the worktree ${box.path('../elsewhere')}`),
  });
  expect((await box.deck('bundle --task T-1')).code).toBe(0);
  box.write({ '../elsewhere/only-here': 'edited' });
  expect((await box.deck('bundle --task T-1')).code).toBe(1);
});

test('every format of a bundle has the same exit code, and typed text stays text in Markdown', async () => {
  const box = shop({ repos: ONE });
  box.change('web', '#31: <b>a | b</b>');
  const codes = async () =>
    (
      await Promise.all([[], ['--markdown'], ['--json']].map((flag) => box.deck(['bundle', '--task', '#31', ...flag])))
    ).map(({ code }) => code);
  expect(await codes()).toEqual([1, 1, 1]);
  await box.deck(['toggle', 'set', 'doc_sync', 'off', '--why', 'one | two\nthree']);
  await box.deck(['gate', 'run', '--task', '#31']);
  expect(await codes()).toEqual([0, 0, 0]);
  const { stderr } = await box.deck(['bundle', '--task', '#31', '--write']);
  const markdown = box.read(stderr.match(/Saved (.*)/)[1]);
  expect(markdown).toContain('| doc_sync | off (recorded, not enforced) | task | one \\| two three |');
  expect(markdown).toContain('\\<b\\>a \\| b');
});

test('several first commands at once share one new database', async () => {
  const box = shop({ repos: ONE });
  const results = await Promise.all(['A', 'B', 'C', 'D'].map((task) => box.deck(`gate run --task ${task}`)));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(Array(4).fill([0, '']));
});
