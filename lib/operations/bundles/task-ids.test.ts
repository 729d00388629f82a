// @module-tag slow

import { describe, expect, test } from 'vitest';
import { BRANCH, BROKEN, blocker, clonedShop, expectReady } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds } from '@/e2e/support/shop';
import { finishTask } from '@/lib/operations/board/done';
import { newBoardTask } from '@/lib/operations/board/new';
import { listBundles } from './list';

describe('an id that could be an ordinary word or number', () => {
  test("a new task does not take another's commit that uses its word, and cannot close with no work", async () => {
    const box = clonedShop({ tasks: [], remote: false });
    box.change('api', 'SHOP-202 Add logging to the cart');
    const { id } = (await callIn(box, newBoardTask, { title: 'Logging', repos: ['api'] })).task;
    expect(id).toBe('logging');
    blocker(await box.verify({ task: id }), 'no_commit');
    await expect(callIn(box, finishTask, { id })).rejects.toThrow('No commit of logging');
  });

  test('a number does not take a commit that happens to hold it', async () => {
    const box = clonedShop({ remote: false });
    box.change('api', 'Bump timeout to 12 seconds');
    expect(blocker(await box.verify({ task: '12' }), 'no_commit').why).toContain('No commit of 12');
  });

  test.each(['12: Bump the timeout', 'Bump the timeout\n\nTask: 12'])('a number takes %j', async (message) => {
    const box = clonedShop({ remote: false });
    box.change('api', message);
    expectReady(await box.verify({ task: '12' }));
  });
});

describe("a task's card", () => {
  test.each([
    ['in another case', 'K-1', 'k-1'],
    ['of over 32 characters', ...Array(2).fill('refund-an-order-in-more-than-one-part')],
  ])('is found by an id %s, so its criteria block', async (_, id, task) => {
    const box = clonedShop({ tasks: [{ id, title: 'Refunds', acceptance: ['works'] }] });
    box.branch('api', { name: 'work', message: `${task}: Refund` });
    const bundle = await box.verify({ task });
    expect(bundle.task).toMatchObject({ on_board: true, title: 'Refunds' });
    expect(bundle.verdict.blockers).toMatchObject([{ kind: 'criterion', why: expect.stringContaining('works') }]);
  });
});

describe('a finished task', () => {
  async function finished(options = {}) {
    const box = clonedShop({ tasks: [{ id: 'T-1', title: 'Refunds' }], ...options });
    box.branch('api');
    box.change('api', 'T-1 Add more', { 'more.txt': '1' });
    await box.run();
    await callIn(box, finishTask, { id: 'T-1' });
    return box;
  }

  test('shows a later commit in the list, though nobody opens the bundle', async () => {
    const box = await finished();
    box.change('api', 'T-1 follow-up', BROKEN);
    blocker((await callIn(box, listBundles)).bundles[0], 'later:api');
  });

  test.each([
    [
      'on a second branch',
      (box) => [
        box.git('api', 'switch', '-q', 'main'),
        box.branch('api', { name: 'T-1-more', files: BROKEN }),
        box.git('api', 'switch', '-q', BRANCH),
      ],
    ],
    [
      'that brings in a newer base',
      (box) => [box.theyPush('api', BROKEN), box.git('api', 'merge', '--no-edit', 'origin/main')],
    ],
  ])('does not cover an unmerged commit %s', async (_, move) => {
    const box = await finished();
    move(box);
    blocker(await box.bundle(), 'later:api');
  });

  test.each([BRANCH, 'main'])('does not cover a later commit on %s', async (branch) => {
    const box = await finished({ remote: false });
    box.git('api', 'switch', '-q', 'main');
    box.git('api', 'merge', '-q', BRANCH);
    box.git('api', 'switch', '-q', branch);
    box.change('api', 'T-1 follow-up', BROKEN);
    expect(blocker(await box.verify(), 'later:api').why).toContain('"T-1 follow-up"');
  });

  test.each([
    ['a squash', (box) => [box.git('api', 'merge', '--squash', BRANCH), box.commit('api', 'T-1 Refunds (#1)')]],
    ['a merge', (box) => box.git('api', 'merge', '--no-ff', '-m', 'T-1 Refunds (#1)', BRANCH)],
    ['a rebase', (box) => box.git('api', 'cherry-pick', `main..${BRANCH}`)],
  ])('is still READY when %s has landed it on a base that moved', async (_, land) => {
    const box = await finished();
    box.git('api', 'switch', '-q', 'main');
    box.commit('api', 'Other work', { 'other.txt': '1' });
    land(box);
    box.push('api');
    box.git('api', 'branch', '-D', BRANCH);
    const bundle = await box.bundle();
    expectReady(bundle);
    expect(bundle.frozen.cause).toBe('done');
  });

  test('does not cover a squash that holds more than was verified', async () => {
    const box = await finished();
    box.git('api', 'switch', '-q', 'main');
    box.git('api', 'merge', '--squash', BRANCH);
    box.commit('api', 'T-1 Refunds (#1)', BROKEN);
    box.push('api');
    expect(blockerIds(await box.bundle())).toEqual(['later:api']);
  });
});

describe('a list of bundles', () => {
  const listed = async (box) => (await callIn(box, listBundles)).bundles[0].verdict;

  test.each([
    ['without a remote', false, (box) => box.change('lib', 'Other work')],
    ['that was fetched', true, (box) => box.theyPush('lib', { 'other.txt': '1' })],
  ])('follows an upstream commit %s, though nobody opens the bundle', async (_, remote, move) => {
    const box = clonedShop({ remote });
    box.branch('api');
    await box.run();
    expect((await listed(box)).headline).toContain('passed on the current code');
    move(box);
    expect(await listed(box)).toMatchObject({
      state: 'pending',
      headline: expect.stringContaining('lib changed after it ran'),
    });
  });

  test('follows an edit that is not committed', async () => {
    const box = clonedShop();
    box.branch('api');
    await box.run();
    expect((await listed(box)).ready).toBe(true);
    box.write({ 'api/code.txt': 'edited' });
    expect(blockerIds({ verdict: await listed(box) })).toContain('dirty');
  });
});
