import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  BRANCH,
  BROKEN,
  blocker,
  caveat,
  clonedShop,
  expectReady,
  GATES,
  LAYER,
  LINT,
  policyFiles,
  REPOS,
  UNIT,
} from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, executed } from '@/e2e/support/shop';
import { listBundles } from './list';

const SCRIPTS = `packs/${LAYER}/scripts`;

describe('a file that git does not track yet', () => {
  test('keeps a gate that asks git for the files from passing, and no other', async () => {
    const box = clonedShop({ gates: [UNIT, { ...UNIT, id: 'words', per_repo: '! git grep -q FORBIDDEN' }] });
    box.branch('api');
    box.write({ 'api/new.js': 'FORBIDDEN' });
    expect(JSON.stringify(await box.run())).toContain('add -- new.js');
    box.commit('api', 'T-1 Add it');
    expect(executed(await box.run({ stale: true }))).toEqual(['words@api']);
    blocker(await box.bundle(), 'failed:words@api');
  });

  test("among a formatter's sources is uncommitted work, unless a gate created it", async () => {
    const box = clonedShop({ gates: [{ ...LINT, per_repo: 'date +%N > src/made.js', outputs: ['src/'] }] });
    box.branch('api', { files: { 'src/cart.js': '' } });
    expectReady(await box.verify());
    box.write({ 'api/src/forgotten.js': '' });
    expect(blocker(await box.verify(), 'dirty').why).toContain('(src/forgotten.js)');
  });

  test("is not another task's worktree inside the checkout", async () => {
    const box = clonedShop();
    box.branch('api');
    box.git('api', 'worktree', 'add', '-q', '-b', 'T-2-other', '.agents/other', 'main');
    expectReady(await box.verify());
  });
});

test('a gate cannot pass on the part of a repository that a sparse checkout has', async () => {
  const box = clonedShop({ gates: [{ ...UNIT, per_repo: 'test ! -e tests/broken' }] });
  box.branch('api', { files: { 'src/a.js': '', 'tests/broken': '' } });
  box.git('api', 'sparse-checkout', 'set', 'src');
  expect(blocker(await box.verify(), 'blocked:unit@api').fix).toContain('git sparse-checkout disable');
  box.git('api', 'sparse-checkout', 'disable');
  blocker(await box.verify(), 'failed:unit@api');
});

test("a pass on an earlier gate's old outputs does not count", async () => {
  const build = { ...LINT, per_repo: 'mkdir -p dist; cp code.txt dist/', outputs: ['dist/'] };
  const box = clonedShop({ gates: [build, { ...UNIT, per_repo: '! grep -q bug dist/code.txt' }] });
  box.branch('api');
  expectReady(await box.verify());
  box.write({ 'api/code.txt': 'bug' });
  box.git('api', 'commit', '-qam', 'T-1 Go on');
  await box.run({ only: ['unit'] });
  expect(blocker(await box.follow(), 'stale:unit@api').why).toContain('before lint');
  blocker(await box.follow(), 'failed:unit@api');
});

describe('a pass ends', () => {
  test('with a commit in the repository that its own is coupled to', async () => {
    const repos = { api: { path: 'api', couples: ['infra'] }, infra: { path: 'infra' } };
    const box = clonedShop({
      repos,
      gates: [LINT, { ...UNIT, only_repos: ['infra'], per_repo: 'sh test.sh' }],
      files: { 'infra/test.sh': 'test ! -e ../api/broken' },
    });
    box.branch('api');
    expectReady(await box.verify());
    box.change('api', 'T-1 Go on', BROKEN);
    blocker(await box.follow(), 'failed:unit@infra');
  });

  test('for a "once" gate in a monorepo, when the base changes any unit', async () => {
    const gates = [{ id: 'all', from_level: 'build', once: 'sh test.sh' }];
    const files = { 'test.sh': '! ls */broken', 'lib/a': '', 'api/a': '', 'docs/a': '' };
    const box = clonedShop({ checkouts: ['.'], gates, files });
    box.branch('.', { files: { 'api/a': '1' } });
    expectReady(await box.verify());
    box.theyPush('.', { 'docs/broken': '' });
    blocker(await box.bundle(), 'behind:all');
    blocker(await box.follow(), 'failed:all');
  });

  test("with a commit to tracked files under a formatter's outputs", async () => {
    const gates = [
      { ...LINT, outputs: ['src/'] },
      { ...UNIT, per_repo: '! grep -q bug src/cart.js' },
    ];
    const box = clonedShop({ gates });
    box.branch('api', { files: { 'src/cart.js': 'fine' } });
    expectReady(await box.verify());
    box.write({ 'api/src/cart.js.bak': 'untracked' });
    expectReady(await box.bundle());
    rmSync(box.path('api/src/cart.js.bak'));
    box.change('api', 'T-1 Go on', { 'src/cart.js': 'bug' });
    expect(blocker(await box.bundle(), 'stale:unit@api').why).toContain('api changed');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test("with the team's edit to a helper that the pack's script sources", async () => {
    const box = clonedShop({
      gates: [{ ...UNIT, per_repo: 'bash ${pack.dir}/scripts/unit.sh' }],
      files: { [`${SCRIPTS}/unit.sh`]: '. "$(dirname "$0")/lib/helper.sh"\n', [`${SCRIPTS}/lib/helper.sh`]: 'true\n' },
    });
    box.branch('api');
    expectReady(await box.verify());
    box.write({ [`${SCRIPTS}/lib/helper.sh`]: 'false\n' });
    expect(blocker(await box.bundle(), 'weakened:unit').why).toContain('helper.sh');
    box.commit('packs', 'Be stricter');
    box.push('packs');
    expect(blocker(await box.bundle(), 'stale:unit@api').why).toContain('script');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('with an edit to a script in the root', async () => {
    const gates = [{ ...UNIT, per_repo: 'sh ${deck.root}/scripts/check.sh' }];
    const box = clonedShop({ gates, files: { 'scripts/check.sh': 'true\n' } });
    box.branch('api');
    expectReady(await box.verify());
    box.write({ 'scripts/check.sh': 'false\n' });
    expect(blocker(await box.bundle(), 'stale:unit@api').why).toContain('scripts/check.sh');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test.each([
    ['the same checkout', ['app', 'packs'], 'app', { 'plugin/broken': '' }],
    ['a checkout of its own', ['app/plugin', 'app', 'packs'], 'app/plugin', BROKEN],
  ])('with an edit to a unit that is nested in the checked one, in %s', async (_, checkouts, dir, files) => {
    const box = clonedShop({
      repos: { app: { path: 'app' }, plugin: { path: 'app/plugin' } },
      gates: [LINT, { ...UNIT, only_repos: ['app'], per_repo: 'test ! -e plugin/broken' }],
      files: { 'app/plugin/code.txt': '1', 'app/.gitignore': dir === 'app' ? '' : 'plugin/\n' },
      checkouts,
    });
    box.branch('app');
    expectReady(await box.verify());
    box.change(dir, 'T-1 Change the plugin', files);
    blocker(await box.bundle(), 'stale:unit@app');
    blocker(await box.follow(), 'failed:unit@app');
  });

  test('with an edit to the target of a link, in a unit that no edge names', async () => {
    const gates = [LINT, { ...UNIT, only_repos: ['api'], per_repo: 'grep -q fine limits.txt' }];
    const box = clonedShop({ gates, files: { 'docs/limits.txt': 'fine' } });
    symlinkSync('../docs/limits.txt', box.path('api/limits.txt'));
    box.branch('api');
    expectReady(await box.verify());
    box.theyPush('docs', { 'limits.txt': 'bad' });
    expect(blocker(await box.bundle(), 'behind:unit@api').why).toContain('docs');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('with an edit in a unit outside git', async () => {
    const box = clonedShop({ checkouts: ['api', 'docs', 'packs'], files: { 'lib/code.txt': '1' } });
    box.branch('api');
    const bundle = await box.verify();
    expectReady(bundle);
    expect(caveat(bundle, 'outside_git')).toContain('lib');
    box.write({ 'lib/code.txt': '2' });
    expect(blocker(await box.bundle(), 'stale:unit@api').why).toContain('lib');
    expectReady(await box.follow());
  });
});

describe('"inputs" of a gate', { tags: 'slow' }, () => {
  test('narrow what its result is about', async () => {
    const box = clonedShop({ gates: [LINT, { ...UNIT, inputs: ['src/**'] }] });
    box.branch('api', { files: { 'src/cart.js': '1' } });
    await box.run();
    box.change('api', 'T-1 Explain', { 'README.md': 'More' });
    expect(blockerIds(await box.bundle())).toEqual(['stale:lint@api']);
    expect(executed(await box.run({ stale: true }))).toEqual(['lint@api']);
    box.change('api', 'T-1 Go on', { 'src/cart.js': '2' });
    blocker(await box.bundle(), 'stale:unit@api');
  });

  test.each([
    ['the script that its command runs', {}, (box) => box.change('api', 'T-1 Test more', { 'test.sh': 'false' })],
    ['the target of a link among them', {}, (box) => box.change('api', 'T-1 Go on', { 'data.txt': 'bug' })],
    [
      'a file that "ignore" leaves out for other gates',
      { ignore: ['*.md'] },
      (box) => box.change('api', 'T-1 Explain', { 'src/a.md': 'bug' }),
    ],
  ])('take in %s', async (what, descriptor, edit) => {
    const gates = [{ ...UNIT, only_repos: ['api'], per_repo: 'sh test.sh', inputs: ['src/'] }];
    const box = clonedShop({
      gates,
      descriptor,
      files: { 'api/test.sh': '! grep -Rq bug src', 'api/data.txt': '', 'api/src/a.js': '' },
    });
    if (what.includes('link')) symlinkSync('../data.txt', box.path('api/src/data.txt'));
    box.branch('api');
    expectReady(await box.verify());
    edit(box);
    if (what.includes('script')) await box.acknowledge();
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('widen it to another unit', async () => {
    const gates = [{ ...UNIT, only_repos: ['api'], inputs: ['**', '../docs/spec/**'] }];
    const box = clonedShop({ gates, files: { 'docs/spec/cart.md': '0' } });
    box.branch('api');
    await box.run();
    box.theyPush('docs', { 'other.md': '1' });
    expectReady(await box.bundle());
    box.theyPush('docs', { 'spec/cart.md': '1' });
    expect(blocker(await box.bundle(), 'behind:unit@api').why).toContain('docs');
    expectReady(await box.follow());
  });
});

describe("a gate that reads lib, while the task's work on it is in a worktree,", { tags: 'slow' }, () => {
  function reading(per_repo, more = {}) {
    const box = clonedShop({ gates: [LINT, { ...UNIT, only_repos: ['api'], per_repo }], ...more });
    box.worktree('lib', { files: BROKEN });
    return box;
  }

  test('finds that worktree through its variable', async () => {
    blocker(await reading('test ! -e ${repos.lib.path}/broken').verify(), 'failed:unit@api');
  });

  test('cannot pass on the main checkout through a loop over the folders', async () => {
    const box = clonedShop({ gates: [{ id: 'all', once: 'for dir in */; do test ! -e $dir/broken; done' }] });
    box.worktree('lib', { files: BROKEN });
    blocker(await box.verify(), 'failed:all');
  });

  test('cannot pass on the main checkout through an installed link', async () => {
    const repos = { ...REPOS, api: { path: 'api', prepare: 'mkdir modules && ln -s ../../lib modules/lib' } };
    const box = reading('test ! -e modules/lib/broken', { repos });
    box.write({ 'api/.git/info/exclude': 'modules', 'api/modules/other': '' });
    symlinkSync('../../lib', box.path('api/modules/lib'));
    blocker(await box.verify(), 'failed:unit@api');
  });

  test('cannot pass on the main checkout through a relative path', async () => {
    blocker(await reading('test ! -e ../lib/broken').verify(), 'failed:unit@api');
  });

  test("cannot pass on the main checkout through a path in the pack's script", async () => {
    const box = clonedShop({
      gates: [LINT, { ...UNIT, only_repos: ['api'], per_repo: 'sh ${pack.dir}/scripts/unit.sh' }],
      files: { [`${SCRIPTS}/unit.sh`]: 'test ! -e ../lib/broken\n' },
    });
    box.worktree('lib', { files: BROKEN });
    blocker(await box.verify(), 'failed:unit@api');
  });
});

describe('a later attempt', () => {
  test('that fails on the same content blocks, and a pass after it is flaky', async () => {
    const box = clonedShop({ gates: [{ ...UNIT, per_repo: '! printenv OUTAGE' }] });
    box.branch('api');
    await box.run();
    blocker(await box.verify({}, { vars: { OUTAGE: '1' } }), 'failed:unit@api');
    const bundle = await box.verify({ stale: true });
    expectReady(bundle);
    expect(caveat(bundle, 'flaky')).toContain('unit in api');
  });

  test('that fails on other content is named until the check has run again', async () => {
    const box = clonedShop();
    box.branch('api');
    await box.run();
    box.write({ 'api/broken': '' });
    await box.run();
    rmSync(box.path('api/broken'));
    expect(caveat(await box.bundle(), 'later_attempt')).toMatch(/unit in api.*failed/);
    expect(caveat(await box.verify(), 'later_attempt')).toBe('');
  });
});

describe('a monorepo with its collection inside', { tags: 'slow' }, () => {
  function monorepo() {
    const box = clonedShop({
      repos: { lib: { path: 'lib', impacts: ['api'] }, api: { path: 'api' }, docs: { path: 'docs' } },
      files: { 'lib/code.txt': '1', 'api/code.txt': '1', 'docs/code.txt': '1', '.gitignore': '.deck/\n' },
      gates: [LINT, UNIT],
      checkouts: ['.'],
    });
    return Object.assign(box, { top: box.worktree('.', { files: { 'lib/code.txt': '2' } }) });
  }

  test('checks the worktree, from the root and from inside it', async () => {
    const box = monorepo();
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.change).toMatchObject({ touched: ['lib'], reached: ['lib', 'api'] });
    box.change(box.top, 'Go on', { 'api/broken': '' });
    const inside = await box.verify({ task: undefined }, { cwd: box.top });
    expect(inside.task.id).toBe('T-1');
    blocker(inside, 'failed:unit@api');
    blocker(await box.bundle(), 'failed:unit@api');
  });

  test('blocks a gate that the branch in the worktree takes away', async () => {
    const box = monorepo();
    box.change(box.top, 'Go on', { 'api/broken': '', [`packs/${GATES}`]: policyFiles({ gates: [LINT] })[GATES] });
    blocker(await box.verify(), 'weakened:unit');
    blocker(await box.verify({}, { cwd: box.top }), 'weakened:unit');
  });

  test('requires a gate that the branch in the worktree adds, and the steps run it', async () => {
    const box = monorepo();
    const gates = [LINT, UNIT, { id: 'types', from_level: 'build', only_repos: ['lib'], per_repo: 'false' }];
    await box.run();
    box.change(box.top, 'Go on', { [`packs/${GATES}`]: policyFiles({ gates })[GATES] });
    blocker(await box.bundle(), 'missing:types@lib');
    blocker(await box.follow(), 'failed:types@lib');
  });

  test('is pending when the base changes a file that no unit owns, and not for another unit', async () => {
    const box = monorepo();
    await box.run();
    box.theyPush('.', { 'docs/code.txt': '2' });
    expectReady(await box.bundle());
    box.theyPush('.', { 'package-lock.json': '{}' });
    expect((await box.bundle()).verdict.state).toBe('pending');
    expectReady(await box.follow());
    expect(box.git(box.top, 'branch', '--show-current')).toBe(BRANCH);
  });
});

test("a gate in a worktree cannot pass on another task's worktree beside it", async () => {
  const box = clonedShop({ gates: [{ ...UNIT, only_repos: ['api'], per_repo: 'test -e ../lib/new' }] });
  box.git('lib', 'worktree', 'add', '-q', '-b', 'T-2-other', box.path('../trees/lib'));
  box.change(box.path('../trees/lib'), 'T-2 Add it', { new: '' });
  box.worktree('api');
  blocker(await box.verify(), 'failed:unit@api');
});

test.each([
  ['a script in the root', 'check.sh', {}],
  ['a unit outside git', 'lib/code.txt', { checkouts: ['api', 'docs', 'packs'] }],
])('a list follows an edit of %s, and its undoing', async (_, file, options) => {
  const files = { 'check.sh': 'true\n', 'lib/code.txt': 'true\n' };
  const box = clonedShop({ gates: [{ ...UNIT, per_repo: 'sh ${deck.root}/check.sh' }], files, ...options });
  const isReady = async () => (await callIn(box, listBundles)).bundles[0].verdict.ready;
  box.branch('api');
  await box.run();
  expect(await isReady()).toBe(true);
  box.write({ [file]: 'false\n' });
  expect(await isReady()).toBe(false);
  box.write(files);
  expect(await isReady()).toBe(true);
});
