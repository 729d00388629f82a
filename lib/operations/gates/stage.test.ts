import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  BROKEN,
  blocker,
  caveat,
  clonedShop,
  DESCRIPTOR,
  expectReady,
  LAYER,
  policyFiles,
  REPOS,
  UNIT,
} from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';

const slow = { tags: 'slow' };
const gate = (per_repo, more = {}) => ({ ...UNIT, per_repo, ...more });
const machine = (text) => ({ '.deck/machine.yaml': `descriptor: packs/${DESCRIPTOR}\n${text}\n` });
const ignoring = (text) => ({ 'lib/.gitignore': text, 'api/.gitignore': text });
const stagesOf = (box) => box.path(`../home/.deck/stages/${readdirSync(box.path('../home/.deck/stages'))[0]}`);
const cellsOf = (run) => run.gates.flatMap(({ cells }) => cells);

test('an ignored file helps a run in place and no clean one, and only the stage clears that failure', async () => {
  const box = clonedShop({ gates: [gate('test -e helper', { only_repos: ['lib'] })], files: ignoring('helper\n') });
  box.branch('lib');
  box.write({ 'lib/helper': '' });
  expect((await box.verify()).verdict.ready).toBe(true);
  expect(blockerIds(await box.verify({ clean: true }))).toContain('failed:unit@lib');
  expect(await box.run()).toMatchObject({ status: 'failed', staged: expect.stringContaining('has failed there') });

  box.write(machine('carry: [lib/helper]'));
  const carried = await box.verify({ stale: true });
  expect(carried.verdict.ready).toBe(true);
  expect(caveat(carried, 'carried')).toContain('lib/helper');
});

test('a stray file in a repository that the task left alone does not stand in the way', slow, async () => {
  const box = clonedShop();
  box.branch('lib');
  box.write({ 'api/broken': 'an experiment' });
  expect((await box.run()).staged).toBe('api has the uncommitted broken, which will not merge');
  expect((await box.bundle()).verdict.ready).toBe(true);
  expect(box.read('api/broken')).toBe('an experiment');
});

test('the stage has the merge with a base that moved on, and the tags', slow, async () => {
  const box = clonedShop({ gates: [gate('git describe --tags && git rev-parse origin/main && test ! -e broken')] });
  for (const dir of ['lib', 'api']) box.git(dir, 'tag', 'v1');
  box.branch('lib');
  box.theyPush('lib', { 'other.txt': 'fine' });
  expect((await box.verify()).verdict.ready).toBe(true);
  box.theyPush('lib', BROKEN);
  expect(blockerIds(await box.verify())).toEqual(['failed:unit@lib']);
  expect(box.exists('lib/broken')).toBe(false);
});

test('what a gate leaves on the stage does not help a later run', slow, async () => {
  const box = clonedShop({ gates: [gate('test ! -e left && touch left')], files: ignoring('left\n') });
  box.branch('lib');
  for (const _ of [1, 2]) expect((await box.run({ clean: true })).status).toBe('passed');
  expect(box.exists('lib/left')).toBe(false);
});

test('a run of some checks first runs the gates that build what they need', slow, async () => {
  const gates = [
    { id: 'lint', per_repo: 'true', outputs: [] },
    { id: 'compile', per_repo: 'touch built' },
    gate('test -e built'),
  ];
  const box = clonedShop({ gates, files: ignoring('built\n') });
  box.branch('api');
  const statuses = async (input) => cellsOf(await box.run(input)).map(({ status }) => status);
  expect(await statuses({ clean: true, only: ['unit'] })).toEqual(['skipped', 'passed', 'passed']);
  // The pass of "compile" left its files on the stage.
  expect(await statuses({ only: ['unit'] })).toEqual(['skipped', 'passed', 'passed']);
});

test("a unit's prepare runs on the stage alone, and its failure is no failed test", slow, async () => {
  const repos = (prepare) => ({ ...REPOS, api: { path: 'api', prepare } });
  const box = clonedShop({ gates: [gate('test -e installed')], repos: repos('touch installed .git/hooks/pre-commit') });
  box.branch('api');
  for (const _ of [1, 2]) expect((await box.verify({ clean: true })).verdict.ready).toBe(true);

  const failing = clonedShop({ repos: repos('echo The mirror is down; exit 3') });
  failing.branch('api');
  const { verdict } = await failing.verify({ clean: true });
  expect(verdict.blockers[0]).toMatchObject({
    id: 'blocked:unit@api',
    why: expect.stringContaining('The mirror is down'),
  });
});

test('a result is about the prepare that it ran with', slow, async () => {
  const repos = (prepare) => ({ ...REPOS, api: { path: 'api', prepare } });
  const box = clonedShop({ gates: [gate('test -e installed')], repos: repos('touch installed') });
  box.branch('api');
  expectReady(await box.verify({ clean: true }));
  box.theyPush('packs', { [DESCRIPTOR]: policyFiles({ repos: repos('true') })[DESCRIPTOR] });
  expect(blocker(await box.bundle(), 'stale:unit@api').why).toContain('the "prepare" of api has changed');
  blocker(await box.follow(), 'failed:unit@api');
});

test('a gate may build the script that it goes on to run', slow, async () => {
  const box = clonedShop({ gates: [gate('echo true | tee built.sh && sh built.sh')], files: ignoring('built.sh\n') });
  box.branch('api');
  expectReady(await box.verify({ clean: true }));
});

test('a prepare that edits a tracked file leaves no pass', slow, async () => {
  const box = clonedShop({ repos: { ...REPOS, api: { path: 'api', prepare: 'rm broken' } } });
  box.branch('api', { files: BROKEN });
  expect(blockerIds(await box.verify({ clean: true }))).toContain('stale:unit@api');
});

test('scripts beside the repositories, and those of a pack, find the stage from their own place', slow, async () => {
  const script = (up) => `test ! -e "$(dirname "$(realpath "$0")")/${up}/api/broken"\n`;
  const files = { 'tools/check.sh': script('..'), [`packs/${LAYER}/check.sh`]: script('../../../..') };
  const box = clonedShop({ gates: [gate('bash ../tools/check.sh && bash ${pack.dir}/check.sh')], files });
  box.branch('lib');
  box.write({ 'api/broken': '' });
  expect((await box.verify()).verdict.ready).toBe(true);
});

test("a gate that names a person's checkout is blocked on the stage", slow, async () => {
  const box = clonedShop();
  box.editPolicy({ gates: [gate(`test -d ${box.path('lib')}`)] });
  box.branch('api');
  expect(cellsOf(await box.run({ clean: true }))).toMatchObject([
    { status: 'blocked', next: 'Have the gate find it through ${repos.lib.path}.' },
  ]);
});

test('a submodule is on the stage at its pinned commit', slow, async () => {
  const box = clonedShop({ gates: [gate('test "$(cat vendor/v.txt)" = one', { only_repos: ['api'] })] });
  box.initRepos('../vendor');
  box.commit('../vendor', 'One', { 'v.txt': 'one' });
  box.git('api', '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', box.path('../vendor'), 'vendor');
  box.branch('api');
  for (const _ of [1, 2]) expect((await box.verify({ clean: true })).verdict.ready).toBe(true);
});

test('a program that is not installed, and a stage that cannot be made, block', slow, async () => {
  const box = clonedShop({ gates: [gate('no-such-compiler build')] });
  box.branch('api');
  const [missing] = (await box.verify()).verdict.blockers;
  expect(missing).toMatchObject({ id: 'blocked:unit@api', fix: 'Install no-such-compiler, and put it on PATH.' });
  const vars = { DECK_STAGE_DIR: box.path('api/README.md/stage') };
  expect(cellsOf(await box.run({ clean: true }, { vars }))).toMatchObject([
    { status: 'blocked', reason: expect.stringContaining('the stage could not be made') },
  ]);
});

test('a checkout that cannot be laid out blocks its checks, and the bundle says why', slow, async () => {
  const box = clonedShop();
  box.branch('api');
  await box.run({ clean: true });
  box.change('api');
  box.shell(`cd '${stagesOf(box)}'/1/plain/tree/shop/api/.git && rm -r objects && touch objects`);
  const [first] = (await box.verify({ clean: true })).verdict.blockers;
  expect(first).toMatchObject({ id: 'blocked:unit@api', why: expect.stringContaining('could not be laid out') });
  expect((await box.verify({ clean: true })).verdict.ready).toBe(true);
});

test('the stage keeps no more than its limit, and the doctor shows its size', slow, async () => {
  const box = clonedShop({ gates: [gate('head -c 3000000 /dev/urandom > big')], files: ignoring('big\n') });
  box.branch('api');
  await box.run({ clean: true });
  expect(existsSync(`${stagesOf(box)}/1`)).toBe(true);
  const stageArea = async () => (await callIn(box, doctor)).areas.find(({ id }) => id === 'stage');
  expect(await stageArea()).toMatchObject({
    summary: expect.stringMatching(/^[23]\.\d M.* of at most 10/),
    findings: [],
  });
  box.write(machine('stage_gb: 0.001\ncarry: [api/.env]'));
  expect((await stageArea()).findings.map(({ message }) => message)).toEqual([
    '"carry" lists api/.env, which matches no file.',
    expect.stringContaining('over its limit'),
  ]);
  box.branch('docs', { name: 'T-2-typo', message: 'T-2 Typo' });
  await box.run({ task: 'T-2', clean: true });
  expect(existsSync(`${stagesOf(box)}/1`)).toBe(false);
});

test('two runs never share a stage, and a killed one leaves the checkouts and the stage usable', slow, async () => {
  const wait = 'echo "$PWD" >> "$HOME/places"; until [ -e "$HOME/go" ]; do sleep 0.05; done';
  const box = clonedShop({ gates: [gate(`${wait}; test "$($DECK path api)" = "$PWD"`)] });
  box.vars.DECK = `${process.execPath} ${process.cwd()}/bin/deck.cjs`;
  box.branch('api');
  const everyByte = () =>
    execFileSync('bash', ['-c', 'find lib api -type f | sort | xargs sha1sum'], { cwd: box.root }).toString();
  const before = everyByte();
  box.write({ '../home/places': '' });
  const places = () => box.read('../home/places').split('\n').filter(Boolean);
  const runs = [1, 2].map(() => box.start(['gate', 'run', '--task', 'T-1', '--clean']));
  await expect.poll(() => new Set(places()).size).toBe(2);
  for (const { child } of runs) child.kill('SIGKILL');
  await Promise.all(runs.map(({ done }) => done));
  expect(everyByte()).toBe(before);

  box.write({ '../home/go': '' });
  expect(await box.deck('gate run --task T-1 --clean')).toMatchObject({ code: 0 });
  expect(places().slice(0, 2)).toContain(places()[2]);
});
