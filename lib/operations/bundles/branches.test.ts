import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BRANCH, BROKEN, blocker, caveat, clonedShop, expectReady } from '@/e2e/support/cloned-shop';
import { blockerIds } from '@/e2e/support/shop';

describe("a task's branches", { tags: 'slow' }, () => {
  test('take in a stacked one whose further commit has the same message', async () => {
    const box = clonedShop();
    box.branch('api', { message: 'T-1 wip' });
    box.branch('api', { name: 'more', message: 'T-1 wip', files: BROKEN });
    box.git('api', 'switch', '-q', BRANCH);
    blocker(await box.verify(), 'failed:unit@api');
  });

  test('keep one on which its gates were started, when that is renamed', async () => {
    const box = clonedShop();
    box.branch('api');
    box.branch('docs', { name: 'wip', message: 'Adapt', files: BROKEN });
    await box.run({ keep_going: true }, { cwd: box.path('docs') });
    box.git('docs', 'branch', '-m', 'adapt');
    expect((await box.bundle()).change.touched).toContain('docs');
  });

  test.each([
    ["another task's commit on top", 'wip', (box) => box.change('docs', 'T-2 More')],
    ['a switch away from the base branch', null, (box) => box.git('docs', 'switch', '-qc', 'other', 'origin/main')],
    [
      'a run on a second branch',
      'wip',
      (box) =>
        [box.git('docs', 'switch', '-q', 'main'), box.branch('docs', { name: 'wip-2', message: 'More' })].at(-1) &&
        box.run({}, { cwd: box.path('docs') }),
    ],
  ])('keep work that names no task after %s', async (_, name, move) => {
    const box = clonedShop();
    box.branch('api');
    if (name) box.git('docs', 'switch', '-qc', name);
    box.change('docs', 'Adapt', BROKEN);
    await box.run({ keep_going: true }, { cwd: box.path('docs') });
    await move(box);
    await box.bundle();
    expect(blockerIds(await box.bundle()).join()).toMatch(/^(stale:unit@|failed:unit@|diverged:)docs/);
  });

  test('keep the one on which the work began, when that goes on under a stacked one', async () => {
    const box = clonedShop();
    box.branch('api', { name: 'cart' });
    box.branch('api', { files: { 'more.txt': '' } });
    box.git('api', 'switch', '-q', 'cart');
    box.change('api', 'Go on', BROKEN);
    blocker(await box.bundle(), 'diverged:api');
  });

  test.each(['ES-2022 syntax everywhere', '#12 adapt'])('take in a namesake with the commit %j', async (message) => {
    const box = clonedShop();
    box.branch('api', { name: 'new-cart' });
    box.branch('docs', { name: 'new-cart', message, files: BROKEN });
    blocker(await box.verify(), 'failed:unit@docs');
  });

  test('are named where the remote still has a commit that was reset away', async () => {
    const box = clonedShop();
    box.branch('api');
    box.change('api', 'T-1 More', BROKEN);
    box.push('api');
    box.git('api', 'reset', '-q', '--hard', 'HEAD~');
    expect(caveat(await box.verify(), 'unpushed')).toContain(`origin/${BRANCH} still has`);
  });

  test('can be checked out again after their worktree was deleted', async () => {
    const box = clonedShop();
    rmSync(box.worktree('api'), { recursive: true });
    expectReady(await box.follow());
  });

  test('its branch in a second repository counts, though no commit there names it', async () => {
    const box = clonedShop();
    box.branch('api');
    box.branch('docs', { message: 'tidy scripts', files: BROKEN });
    const bundle = await box.verify();
    expect(blocker(bundle, 'failed:unit@docs').why).toContain('unit in docs failed');
    expect(bundle.change.repos.docs.files).toEqual(['broken']);
  });

  test('a branch that only has the name of another of its branches counts', async () => {
    const box = clonedShop();
    box.branch('api', { name: 'refunds' });
    box.branch('docs', { name: 'refunds', message: 'tidy scripts', files: BROKEN });
    blocker(await box.verify(), 'failed:unit@docs');
  });

  test('a branch that is not checked out is checked on the stage', async () => {
    const box = clonedShop();
    box.branch('api');
    box.branch('docs', { name: 'side', files: BROKEN });
    box.git('docs', 'switch', '-q', 'main');
    expect((await box.run()).staged).toContain('not on side');
    blocker(await box.bundle(), 'failed:unit@docs');
  });

  test('a branch in a worktree is checked there', async () => {
    const box = clonedShop();
    box.branch('api');
    const top = box.worktree('docs', { name: 'side', files: BROKEN });
    const bundle = await box.verify();
    blocker(bundle, 'failed:unit@docs');
    expect(bundle.change.repos.docs.worktree).toBe(top);
  });

  test('the branch in which its gates were started stays its own', async () => {
    const box = clonedShop();
    box.branch('api');
    box.branch('docs', { name: 'tidy', message: 'tidy scripts', files: BROKEN });
    expectReady(await box.verify());
    await box.run({}, { cwd: 'docs' });
    blocker(await box.bundle(), 'failed:unit@docs');
  });

  test("gates that are started on another task's branch do not take it", async () => {
    const box = clonedShop();
    box.branch('api');
    box.branch('docs', { name: 'T-2-receipts', message: 'T-2 Receipts', files: BROKEN });
    const bundle = await box.verify({}, { cwd: 'docs' });
    expectReady(bundle);
    expect(bundle.change.touched).toEqual(['api']);
  });

  test("a long-lived branch is never the task's", async () => {
    const box = clonedShop({ descriptor: { long_lived: ['release/*'] } });
    box.branch('docs', { name: 'release/1', message: 'T-1 Backport it', files: BROKEN });
    box.git('docs', 'switch', '-q', 'main');
    box.branch('api');
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.change.touched).toEqual(['api']);
  });

  test("a stacked branch stays its own task's, and brings the one below it along", async () => {
    const box = clonedShop();
    const lower = box.branch('api');
    await box.run();
    const upper = box.branch('api', { name: 'receipts', message: 'T-2 Receipts', files: BROKEN });
    const bundle = await box.bundle();
    expectReady(bundle);
    expect(bundle.change.repos.api).toMatchObject({ branch: BRANCH, head: lower, files: ['code.txt'] });
    const stacked = await box.verify({ task: 'T-2' });
    blocker(stacked, 'failed:unit@api');
    expect(stacked.change.repos.api).toMatchObject({ head: upper, files: ['broken', 'code.txt'] });
  });

  test('a branch that is only on the remote joins through a ticket-like id', async () => {
    const box = clonedShop();
    box.branch('api');
    const head = box.theyPush('docs', BROKEN, { to: 'T-1-docs' });
    const bundle = await box.verify();
    expect(bundle.change.repos.docs.head).toBe(head);
    blocker(bundle, 'failed:unit@docs');
  });

  test('a branch that is only on the remote does not join through an ordinary word', async () => {
    const box = clonedShop();
    box.branch('api', { name: 'logging', message: 'logging: Add levels' });
    box.theyPush('docs', BROKEN, { to: 'logging' });
    const bundle = await box.verify({ task: 'logging' });
    expectReady(bundle);
    expect(bundle.change.touched).toEqual(['api']);
  });

  test("a teammate's commit on the upstream of its branch is part of the change", async () => {
    const box = clonedShop();
    box.branch('api', { name: 'refunds' });
    box.push('api');
    await box.run();
    const head = box.theyPush('api', BROKEN, { from: 'refunds' });
    const bundle = await box.bundle();
    expect([bundle.verdict.ready, bundle.change.repos.api.head]).toEqual([false, head]);
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('a pushed tip that was amended here is replaced, and no rival', async () => {
    const box = clonedShop();
    box.branch('api', { files: BROKEN });
    box.push('api');
    box.git('api', 'rm', '-q', 'broken');
    box.write({ 'api/code.txt': 'mended' });
    box.git('api', 'add', '-A');
    box.git('api', 'commit', '-q', '--amend', '--no-edit');
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.change.repos.api.files).toEqual(['code.txt']);
  });

  test.each([
    ['squashed', (box) => [box.git('lib', 'merge', '--squash', BRANCH), box.commit('lib', 'Refunds (#1)')]],
    ['rebased', (box) => box.git('lib', 'cherry-pick', `main..${BRANCH}`)],
  ])('a branch that was %s onto the base is spent, also when the base then edits its lines', async (_, land) => {
    const box = clonedShop();
    box.branch('lib');
    box.change('lib');
    box.git('lib', 'switch', '-q', 'main');
    box.commit('lib', 'Other work', { 'other.txt': '1' });
    land(box);
    box.change('lib', 'Rework the refunds');
    box.push('lib');
    const head = box.branch('lib', { name: 'T-1-more', files: { 'more.txt': '1' } });
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.change.repos.lib.head).toBe(head);
  });

  test('two heads that diverge block, and the blocker says how to choose', async () => {
    const box = clonedShop();
    box.branch('api', { name: 'T-1-first', files: { 'first.txt': '1' } });
    box.git('api', 'switch', '-q', 'main');
    box.branch('api', { name: 'T-1-second', files: { 'second.txt': '1' } });
    const { why, fix } = blocker(await box.verify(), 'diverged:api');
    expect(why).toMatch(/T-1-second.*T-1-first/);
    expect(fix).toMatch(/Merge .* or delete/);
    await box.follow();
    const bundle = await box.follow();
    expectReady(bundle);
    expect(bundle.change.repos.api.files).toEqual(['first.txt', 'second.txt']);
  });

  test('a detached head with commits of its own counts as a branch', async () => {
    const box = clonedShop();
    box.git('docs', 'switch', '-q', '--detach');
    box.change('docs');
    const head = box.change('docs', 'tidy scripts', BROKEN);
    const bundle = await box.verify();
    blocker(bundle, 'failed:unit@docs');
    expect(bundle.change.repos.docs).toMatchObject({ head, files: ['broken', 'code.txt'] });
  });

  test('a detached head that a remote has is no work of the task', async () => {
    const box = clonedShop();
    box.branch('api');
    box.git('docs', 'switch', '-q', '--detach', box.theyPush('docs', BROKEN, { to: 'experiment' }));
    const bundle = await box.verify({}, { cwd: 'docs' });
    expectReady(bundle);
    expect(bundle.change.touched).toEqual(['api']);
  });

  test('an empty difference is no change', async () => {
    const box = clonedShop();
    box.branch('api');
    box.git('api', 'revert', '--no-edit', 'HEAD');
    const bundle = await box.verify();
    expect(bundle.change.touched).toEqual([]);
    expect(blocker(bundle, 'no_commit').why).toContain('changes anything');
  });
});

describe('a merge commit', () => {
  const repos = { cart: { path: 'mono/cart' }, search: { path: 'mono/search' } };
  const files = { 'mono/cart/code.txt': '1', 'mono/search/code.txt': '1' };

  test('that breaks a unit which no other commit touched has that unit checked', async () => {
    const box = clonedShop({ repos, files, checkouts: ['mono', 'packs'] });
    box.branch('mono', { name: 'work', message: 'G-1 Search', files: { 'search/code.txt': '2' } });
    box.theyPush('mono', { 'search/other.txt': '1' });
    box.git('mono', 'merge', '--no-commit', 'origin/main');
    box.commit('mono', 'G-1 merge main, and adapt the cart', { 'cart/broken': '' });
    const bundle = await box.verify({ task: 'G-1' });
    blocker(bundle, 'failed:unit@cart');
    expect(bundle.change.repos.search.files).toEqual(['code.txt']);
  });

  test('on the base branch counts by its first parent', async () => {
    const box = clonedShop({ repos, files, checkouts: ['mono', 'packs'], remote: false });
    box.branch('mono', { name: 'side', message: 'Adapt the cart', files: { 'cart/broken': '' } });
    box.git('mono', 'switch', '-q', 'main');
    box.commit('mono', 'G-1 Search', { 'search/code.txt': '2' });
    box.git('mono', 'merge', '--no-ff', '-m', 'G-1 merge the cart', 'side');
    blocker(await box.verify({ task: 'G-1' }), 'failed:unit@cart');
  });
});

describe('work on the base branch', () => {
  test('unpushed commits join those that name the task', async () => {
    const box = clonedShop();
    box.change('api');
    box.change('api', 'tidy scripts', { 'tidy.txt': '1' });
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.change.repos.api.files).toEqual(['code.txt', 'tidy.txt']);
    expect(caveat(bundle, 'unpushed')).toContain('api (2 commits)');
  });

  test('unpushed commits that name no task join in a second repository too', async () => {
    const box = clonedShop();
    box.change('api');
    box.change('docs', 'tidy scripts', BROKEN);
    blocker(await box.verify(), 'failed:unit@docs');
  });

  test('pushed commits that name no task join through "since"', async () => {
    const box = clonedShop();
    box.vars.GIT_COMMITTER_DATE = '2090-01-02T00:00:00Z';
    box.change('docs', 'tidy scripts', BROKEN);
    box.push('docs');
    expect((await box.bundle()).change.touched).toEqual([]);
    expect((await box.bundle({ since: '2090-01-01T00:00:00Z' })).change.touched).toEqual(['docs']);
    blocker(await box.follow(), 'failed:unit@docs');
  });

  test('unpushed commits that name another task stay out', async () => {
    const box = clonedShop();
    box.change('api');
    box.change('api', 'T-2 Receipts', { 'receipt.txt': '1' });
    box.change('docs', 'T-2 Describe receipts', BROKEN);
    const bundle = await box.verify();
    expect(bundle.change.touched).toEqual(['api']);
    expect(bundle.change.repos.api.files).toEqual(['code.txt']);
  });
});

describe('what the verdict does not cover is named:', () => {
  test('a commit of the task on a long-lived branch that is not the base', async () => {
    const box = clonedShop({ descriptor: { long_lived: ['release/*'] } });
    box.branch('api');
    box.branch('docs', { name: 'release/1' });
    expect(caveat(await box.verify(), 'stray')).toContain('release/1 in docs');
  });

  test('uncommitted work in a unit outside the reach', async () => {
    const box = clonedShop();
    box.branch('api');
    box.write({ 'docs/draft.md': 'Refunds' });
    const bundle = await box.verify();
    expect(blockerIds(bundle)).toEqual([]);
    expect(caveat(bundle, 'uncommitted')).toContain('docs (draft.md)');
  });

  test('a checkout with a commit of the task that the descriptor lacks', async () => {
    const box = clonedShop();
    box.branch('api');
    box.initRepos('mailer', 'idle');
    box.change('mailer');
    expect(caveat(await box.verify(), 'unregistered')).toMatch(/work in mailer, which the descriptor/);
  });

  test('a branch that was never pushed', async () => {
    const box = clonedShop();
    box.branch('api');
    expect(caveat(await box.verify(), 'unpushed')).toContain(`${BRANCH} was never pushed`);
    box.push('api');
    expect(caveat(await box.bundle(), 'unpushed')).toBe('');
  });

  test('a checkout that is gone, with when it was last seen', async () => {
    const box = clonedShop();
    box.branch('api');
    const seen = (await box.verify()).change.repos.api.reported;
    rmSync(box.path('api'), { recursive: true });
    const { verdict } = await box.bundle();
    expect(verdict.unseen).toMatchObject([{ repo: 'api', at: seen }]);
    expect(JSON.stringify(verdict)).not.toContain('current');
  });
});
