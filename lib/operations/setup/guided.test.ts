// @module-tag slow

import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { ownGatesFile } from '@/lib/engine/setup/own-gates';
import { newBoardTask } from '@/lib/operations/board/new';
import { listBundles } from '@/lib/operations/bundles/list';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { addEdges } from '@/lib/operations/graph/edges';
import { startJob } from '@/lib/operations/shared/jobs';
import { discover } from './discover';
import { chooseRepositories, edgesToChoose, gatesToChoose, reposToChoose, setupProgress } from './guided';
import { addGate, changeGate, removeGate } from './guided-gates';
import { firstRunJob, setupOutcome, startFirstRun, stopFirstRun } from './guided-run';
import { initWorkspace, setUpWorkspace } from './setup';

const manifest = (name, ...uses) =>
  JSON.stringify({ name, dependencies: Object.fromEntries(uses.map((used) => [used, '*'])) });
// No test runs gates on these, since the stage would install them.
const PACKAGES = { 'api/package.json': manifest('api'), 'web/package.json': manifest('web', 'api') };

/** What the pages do, for an admin who is signed in. */
function pages(box, root = '.') {
  const context = () =>
    createContext(box.env({ cwd: root, vars: { DECK_ROOT: box.path(root) } }), {
      name: 'Ada',
      role: 'admin',
      sessionId: 's',
    });
  const ask = (operation, input = {}) => call(operation, context(), input);
  const work = async () => startJob(await context().records(), context, [firstRunJob]);
  return {
    ...{ ask, work },
    adopt: async (input = {}) =>
      ask(chooseRepositories, { collection: (await ask(reposToChoose)).collection, ...input }),
    gate: async (command, repos) => ask(addGate, { command, repos: repos ?? (await ask(gatesToChoose)).repos }),
    result: async () => (await ask(setupOutcome)).result,
    async run() {
      await ask(startFirstRun, { task: (await ask(setupOutcome)).task });
      await work();
      return (await ask(setupOutcome)).result;
    },
  };
}

function sideBySide(files = {}) {
  const box = sandbox({ 'api/Makefile': '', 'web/Makefile': '', ...files });
  box.initRepos('api', 'web');
  return box;
}

function oneCheckout(files) {
  const box = sandbox(files);
  box.initRepos('.');
  return box;
}

function push(box, repo) {
  box.git('.', 'init', '--quiet', '--bare', '../origin.git');
  box.git(repo, 'remote', 'add', 'origin', box.path('../origin.git'));
  box.git(repo, 'push', '--quiet', '--set-upstream', 'origin', 'main');
}

async function withGate(command, box = sideBySide()) {
  const page = pages(box);
  await page.adopt();
  await page.gate(command);
  return { box, page };
}

describe('the ending', () => {
  test.each([
    ['checkouts side by side', sideBySide, 'api'],
    ['a monorepo', () => oneCheckout({ 'a/Gemfile': '', 'b/Gemfile': '' }), '.'],
    ['a lone repository', () => oneCheckout({ Makefile: '' }), '.'],
  ])('%s: the gates pass on main, and then a branch gets its verdict', async (_, make, repo) => {
    const { box, page } = await withGate('true', make());
    expect((await page.ask(setupProgress)).next).toBe('run');
    const { ending } = await page.run();
    expect(ending).toMatchObject({ kind: 'passed', headline: 'Your gates pass on main' });
    expect(ending.checked[0].commit).toBe(box.git(repo, 'rev-parse', 'main'));
    expect((await page.ask(setupProgress)).next).toBeNull();
    expect(await page.ask(listBundles)).toMatchObject({ bundles: [], total: 0 });
    expect(box.git(repo, 'status', '--porcelain')).toBe('');

    box.git(repo, 'switch', '--quiet', '--create', 'fix-typo');
    box.commit(repo, 'Fix a typo', { 'a/notes.txt': '' });
    const { task, verdict } = (await page.run()).bundle;
    expect([task.id, verdict.state, verdict.caveats.map(({ kind }) => kind)]).toEqual([
      'fix-typo',
      'ready',
      expect.not.arrayContaining(['off_board']),
    ]);
  });

  test('never says that they pass on main when they ran on something else', async () => {
    const { box, page } = await withGate('test ! -e broken');
    box.commit('api', 'Break it', { broken: '' });
    push(box, 'api');
    expect((await page.run()).ending).toMatchObject({ kind: 'failed', headline: 'A check fails on main' });
    expect((await page.ask(listBundles)).total).toBe(1);

    box.git('api', 'rm', '--quiet', 'broken');
    expect((await page.run()).ending).toMatchObject({
      kind: 'unverified',
      steps: [{ command: expect.stringContaining('stash') }],
    });
    box.git('api', 'reset', '--quiet', '--hard', 'HEAD~');
    // The stage has what the working copy lacks.
    expect((await page.run()).ending).toMatchObject({ kind: 'failed', headline: 'A check fails on main' });

    box.git('api', 'merge', '--quiet', '--ff-only', 'origin/main');
    box.git('api', 'rm', '--quiet', 'broken');
    box.commit('api', 'Mend it');
    expect(await page.run()).toMatchObject({ ending: { kind: 'verdict' }, bundle: { verdict: { ready: true } } });
    box.git('api', 'push', '--quiet');
    box.commit('api', 'SHOP-7 Add a note', { note: '' });
    expect((await page.ask(setupOutcome)).task).toBe('SHOP-7');
  });

  test('names a gate that could not run, and one above the level', async () => {
    const { box, page } = await withGate('echo ${foo.bar}');
    expect((await page.run()).ending).toMatchObject({
      headline: '2 checks could not run',
      failures: Array(2).fill({ gate: 'echo', blocked: { next: expect.stringContaining('Use repo.*') } }),
      steps: [],
    });
    const file = ownGatesFile(createContext(box.env(), { name: 'Ada', role: 'admin' }).knowledge);
    writeFileSync(file, 'gates: [{id: echo, per_repo: "true"}, {id: smoke, from_level: behavior, per_repo: "false"}]');
    expect((await page.run()).ending).toMatchObject({
      headline: 'The required gates pass on main',
      left_out: [{ gate: 'smoke', level: 'behavior' }],
    });
  });

  test('a pass is taken back when a gate, a repository or a commit comes after it', async () => {
    const box = sideBySide();
    const page = pages(box);
    await page.adopt({ repos: ['api'] });
    await page.gate('true');
    for (const change of [
      () => page.adopt({ repos: ['api', 'web'] }),
      () => page.gate('echo lint'),
      () => box.commit('web', 'More', { more: '' }),
    ]) {
      expect((await page.run()).ending.kind).toBe('passed');
      await change();
      expect((await page.result()).ending.kind).toBe('unverified');
    }
  });

  test('a command that never ends can be stopped', async () => {
    const { page } = await withGate('sleep 600');
    await page.ask(startFirstRun);
    expect((await page.ask(setupOutcome)).is_running).toBe(true);
    const working = page.work();
    await vi.waitUntil(async () => (await page.ask(setupOutcome)).last_run?.counts.running, { timeout: 20_000 });
    await page.ask(stopFirstRun);
    await working;
    expect(await page.ask(setupOutcome)).toMatchObject({
      is_running: false,
      last_run: { status: 'interrupted' },
      result: { ending: { kind: 'unverified' } },
    });
  });
});

describe('going back', () => {
  test('a mistyped gate is corrected or removed, on a branch too', { tags: 'soak' }, async () => {
    const { box, page } = await withGate('echo-tset');
    box.git('api', 'switch', '--quiet', '--create', 'work');
    box.commit('api', 'Work', { work: '' });
    await page.gate('false');
    await expect(page.gate('false')).rejects.toThrow('runs this command already');
    expect((await page.run()).ending.failures.map(({ gate }) => gate)).toContain('echo-tset');
    await page.ask(changeGate, { id: 'echo-tset', command: 'echo test', repos: ['api'], outputs: [] });
    await page.ask(removeGate, { id: 'false' });
    expect((await page.ask(gatesToChoose)).gates).toMatchObject([{ id: 'test', command: 'echo test', repos: ['api'] }]);
    expect((await page.run()).bundle.verdict.state).toBe('ready');
    await page.ask(removeGate, { id: 'test' });
    await page.gate('true');
    expect((await page.run()).bundle.verdict.state).toBe('ready');
  });

  test("what a gate writes becomes its outputs, and a person's new file does not", { tags: 'soak' }, async () => {
    const { box, page } = await withGate('mkdir -p dist && touch dist/{1..30}.js report.xml');
    await page.run();
    box.write({ 'api/mine.txt': '' });
    const { ending, written } = await page.run();
    expect([ending.kind, written]).toMatchObject(['unverified', [{ files: ['dist/**', 'report.xml'] }]]);
    await page.ask(changeGate, { id: written[0].gate, outputs: written[0].outputs });
    expect((await page.run()).ending.steps).toMatchObject([{ detail: expect.stringContaining('in api (mine.txt).') }]);
    box.git('api', 'clean', '--force', 'mine.txt');
    expect(await page.run()).toMatchObject({ ending: { kind: 'passed' }, written: [] });
  });

  test('a repository that loses its tick takes its edges and its own gate along', async () => {
    const { page } = await withGate('true');
    await page.gate('false', ['web']);
    await page.ask(addEdges, { edges: [{ from: 'api', to: 'web' }] });
    await page.run();
    await page.adopt({ repos: ['api'] });
    expect(await page.ask(edgesToChoose)).toMatchObject({ repos: ['api'], links: [] });
    expect((await page.run()).ending.kind).toBe('passed');
  });
});

test('a monorepo among checkouts is offered as its packages, with every edge and gate', async () => {
  const names = Array.from({ length: 12 }, (_, index) => `p${String(index).padStart(2, '0')}`);
  const packages = names.map((name, index) => [
    `mono/${name}/package.json`,
    manifest(name, 'api', ...names.slice(0, index)),
  ]);
  const box = sideBySide({
    ...PACKAGES,
    'mono/package.json': JSON.stringify({ workspaces: ['p*'], scripts: { test: 'node --test' } }),
    'mono/test.js': '',
    ...Object.fromEntries(packages),
  });
  box.initRepos('mono');
  const page = pages(box);
  const { repos } = await page.ask(reposToChoose);
  expect(repos.filter(({ ticked }) => ticked).map(({ name }) => name)).toEqual(['api', 'web', ...names]);
  expect(repos.filter(({ ticked }) => !ticked)).toMatchObject([{ name: 'mono', whole: true }]);
  await page.adopt({ repos: ['api', ...names] });

  const ids = (await page.ask(edgesToChoose)).found.edges.map(({ id }) => id);
  expect(ids).toHaveLength(12 + 66);
  await page.ask(discover, { write: true, only: ids.slice(1) });
  const after = await page.ask(edgesToChoose);
  expect([after.repos, after.links.length, after.found.edges]).toMatchObject([['api', ...names], 77, [{ id: ids[0] }]]);
  expect((await page.ask(gatesToChoose)).found).toMatchObject({
    gates: [{ gate: 'npm-test-mono', taken: true, repos: names }],
    packs: [{ name: 'deck:npm' }],
    choices: [
      { key: 'collide_on', value: 'edits' },
      { key: 'unchecked', repo: 'api' },
    ],
  });
});

test('guesses from the history give way to the manifests, and are all added or none', async () => {
  const box = sideBySide({ ...PACKAGES, 'cms/Makefile': 'test:\n' });
  box.initRepos('cms');
  for (const task of ['SHOP-1', 'SHOP-2'])
    for (const [hour, repo] of ['web', 'cms', 'api'].entries()) {
      box.vars.GIT_AUTHOR_DATE = `2026-01-01T1${hour}:00:00Z`;
      box.commit(repo, `${task} Change`, { [task]: '' });
    }
  const page = pages(box);
  await page.adopt();
  const { found, hints } = await page.ask(edgesToChoose);
  expect(found.edges).toMatchObject([{ from: 'api', to: 'web' }]);
  expect(hints.length).toBeGreaterThan(0);
  expect(hints.filter(({ from, to }) => from !== 'cms' && to !== 'cms')).toEqual([]);
  const back = { from: hints[0].to, to: hints[0].from };
  await expect(page.ask(addEdges, { edges: [...hints, back] })).rejects.toThrow('cycle');
  expect((await page.ask(edgesToChoose)).links).toEqual([]);
  await page.ask(addEdges, { edges: hints });
  expect((await page.ask(edgesToChoose)).found.edges).toMatchObject([{ couple: false }]);
  expect((await page.ask(gatesToChoose)).hints).toEqual([{ command: 'make test', repos: ['cms'] }]);
});

describe('the collection', () => {
  const theirs = (repos) => ({ '../team/_workspaces/blog/default/workspace.yaml': `repos: ${repos}\n` });

  test.each([
    ['../team', '{ site: { path: site } }', 'none of the ticked'],
    ['../team', '{ api: { path: api } }', 'It lacks web'],
    ['api/packs', '{}', 'lies in the repository api'],
    ['api', '{}', 'lies in the repository api'],
    ['.', '{}', 'holds your repositories'],
  ])('%s with %s is refused, and nothing is written', async (collection, repos, message) => {
    const box = sideBySide(theirs(repos));
    const page = pages(box);
    await expect(page.adopt({ collection })).rejects.toThrow(message);
    expect([(await page.ask(setupProgress)).described, box.git('api', 'status', '--porcelain')]).toEqual([false, '']);
  });

  test("another lone repository's is not joined", async () => {
    const page = pages(oneCheckout(theirs('{ blog: { path: . } }')));
    await expect(page.adopt({ collection: '../team' })).rejects.toThrow('none of the ticked');
  });

  test('one that lists all the ticked is joined, and can be left for a new one', async () => {
    const box = sideBySide(theirs('{ api: { path: api }, web: { path: web }, cms: { path: cms } }'));
    const page = pages(box);
    expect((await page.adopt({ collection: '../team' })).joined).toBe(true);
    expect((await page.ask(reposToChoose)).repos).toContainEqual({
      name: 'cms',
      path: 'cms',
      ticked: true,
      present: false,
      monorepo: null,
      whole: false,
    });
    await page.adopt({ collection: 'ours', repos: ['api', 'web'] });
    expect((await page.ask(edgesToChoose)).repos).toEqual(['api', 'web']);
    expect(box.read(Object.keys(theirs(''))[0])).toContain('cms');
  });

  test('one that lies in a repository is to be committed, not set aside', async () => {
    const box = oneCheckout({ Makefile: '' });
    await callIn(box, setUpWorkspace, { packs_root: 'collection' });
    const page = pages(box);
    await page.gate('true');
    const [{ command }] = (await page.run()).ending.steps;
    execSync(command, { env: box.vars });
    expect(await page.result()).toMatchObject({ ending: { kind: 'passed' }, commit_command: null });
  });

  test('a workspace from "deck init" keeps its edges when it gets one', async () => {
    const box = sideBySide();
    await callIn(box, initWorkspace, { from: true });
    const page = pages(box);
    await page.ask(addEdges, { edges: [{ from: 'api', to: 'web' }] });
    expect((await page.ask(setupProgress)).next).toBe('found');
    await page.adopt();
    expect((await page.ask(edgesToChoose)).links).toMatchObject([{ from: 'api', to: 'web' }]);
    expect((await page.gate('true')).file).toContain('/deck-packs/');
  });

  test.each([
    [chooseRepositories, { collection: 'packs' }],
    [setUpWorkspace, { packs_root: 'packs' }],
  ])('$name leaves a board, which a clone in another place has too', async (operation, input) => {
    const box = sideBySide({ '../mate/.keep': '' });
    await pages(box).ask(operation, input);
    await pages(box).ask(newBoardTask, { title: 'Refunds', id: 'SHOP-1', yes: true });
    box.commit('packs', 'Plan refunds');
    box.git('..', 'clone', '--quiet', 'shop/packs', 'elsewhere');
    const mate = pages(box, '../mate');
    await mate.ask(initWorkspace, { packs_root: '../elsewhere' });
    await expect(mate.ask(newBoardTask, { title: 'Again', id: 'SHOP-1', yes: true })).rejects.toThrow('is taken');
  });
});
