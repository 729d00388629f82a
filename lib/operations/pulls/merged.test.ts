// @module-tag slow
import { expect, onTestFinished, test, vi } from 'vitest';
import { findFrozen, putFrozen } from '@/db/queries/bundles';
import { callIn } from '@/e2e/support/fixtures';
import { listed, shopOnGitHub } from '@/e2e/support/pulls';
import { blockerIds, caveatKinds } from '@/e2e/support/shop';
import { finishTask } from '@/lib/operations/board/done';
import { listBundles } from '@/lib/operations/bundles/list';
import { createContext } from '@/lib/operations/context';
import { openPulls } from './open';

/** T-1, verified and followed, with a pull request in each repository. */
async function inReview(published, options = {}) {
  const shop = await shopOnGitHub({ published, ...options });
  const pulls = published.map((repo) => shop.box.propose(repo, { title: 'T-1: Refunds' }));
  await shop.box.run();
  await shop.box.bundle({ pr: true });
  return { ...shop, pulls };
}

const inFlight = async (box) => (await callIn(box, listBundles, { state: 'in_flight' })).total;

test('squashed out of order, it is partly merged, then frozen as it stood before the checkouts moved on', async () => {
  const { box, hub, pulls } = await inReview(['schema', 'orders']);
  hub.merge('acme/orders', pulls[1]);
  hub.backToMain('acme/orders');
  const partly = await box.bundle();
  expect(partly).toMatchObject({ frozen: null, verdict: { ready: true }, pull_status: { state: 'partly_merged' } });
  expect(caveatKinds(partly)).toEqual(expect.arrayContaining(['partly_merged', 'merged_out_of_order']));

  hub.merge('acme/schema', pulls[0]);
  hub.push('acme/schema', 'main');
  hub.backToMain('acme/schema');
  const merged = await box.bundle();
  expect(merged).toMatchObject({ frozen: { cause: 'merged' }, verdict: { state: 'ready' } });
  expect(merged.pull_requests.map(({ merged_before }) => merged_before)).toEqual([[], ['schema']]);
  box.change('schema', 'Later work');
  expect(await box.bundle()).toEqual(merged);
});

test('a look at the checkouts while GitHub is down does not spoil the freeze', async () => {
  const { box, hub, fake, pulls } = await inReview(['orders']);
  hub.merge('acme/orders', pulls[0]);
  hub.push('acme/orders', 'main');
  hub.backToMain('acme/orders');
  fake.fail('html');
  expect(await box.bundle()).toMatchObject({ frozen: null, verdict: { ready: false } });
  fake.mend();
  const merged = await box.bundle();
  expect(merged).toMatchObject({ frozen: { cause: 'merged' }, verdict: { ready: true } });
  expect(caveatKinds(merged)).not.toContain('merged_unready');
});

test.each(['somebody pushed', 'a commit stayed local', 'the ticket was closed first'])(
  'it never freezes READY over a head that was not verified: %s',
  async (how) => {
    const { box, hub, pulls } = await inReview(['orders']);
    if (how === 'a commit stayed local') {
      box.change('orders');
      await box.run();
    } else hub.push('acme/orders', 't-1-refunds');
    hub.merge('acme/orders', pulls[0]);
    if (how === 'the ticket was closed first') {
      box.write({ 'board.yaml': 'tasks: [{ id: T-1, status: done }]' });
      expect(await inFlight(box)).toBe(0);
    }
    const bundle = await box.bundle();
    expect([bundle.frozen.cause, bundle.verdict.state, ...blockerIds(bundle)]).toEqual([
      'merged',
      'not_ready',
      'merged:orders:1',
    ]);
    expect(caveatKinds(bundle)).toContain('merged_unready');
  },
);

test('a touched repository without a pull request keeps it from freezing', async () => {
  const { box, hub, pulls } = await inReview(['orders']);
  box.branch('web');
  await box.run();
  hub.merge('acme/orders', pulls[0]);
  expect(await box.bundle()).toMatchObject({ frozen: null, pull_status: { state: 'partly_merged' } });
});

test('the overview notices the merge, and a new pull request thaws the bundle', async () => {
  const { box, hub, fake, pulls } = await inReview(['orders']);
  hub.merge('acme/orders', pulls[0]);
  expect(await inFlight(box)).toBe(1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  await expect.poll(() => inFlight(box), { timeout: 30_000 }).toBe(0);
  const { frozen } = await box.bundle();

  hub.backToMain('acme/orders');
  box.branch('orders', 't-1-more');
  box.push('orders');
  const thawed = await callIn(box, openPulls, { task: 'T-1' });
  expect(listed(thawed)).toEqual(['acme/orders#1 merged', 'acme/orders#2 open']);
  expect([thawed.frozen, thawed.verdict.ready, await inFlight(box)]).toEqual([null, false, 1]);
  fake.repos['acme/orders'].pulls[1].closed = true;
  expect(await box.bundle()).toMatchObject({ frozen, verdict: { ready: true } });
});

test('board done judges the criteria as they are now, and keeps the merged record', async () => {
  const { box, hub, pulls } = await inReview(['orders'], { task: { acceptance: ['It refunds'] } });
  hub.merge('acme/orders', pulls[0]);
  const merged = await box.bundle();
  expect(merged.verdict.headline).toContain('merged while not ready');
  hub.backToMain('acme/orders');
  box.change('orders', 'Later work');
  await expect(callIn(box, finishTask, { id: 'T-1' })).rejects.toThrow('It refunds');
  expect(await callIn(box, finishTask, { id: 'T-1', accept: ['1'] })).toMatchObject({ overridden: [] });
  hub.open('acme/orders', { title: 'Revert T-1', head: 'revert' });
  const done = await box.bundle();
  expect(done).toMatchObject({
    task: { status: 'done', criteria: [{ accepted: true }] },
    frozen: { cause: 'merged', at: merged.frozen.at, actor: 'Ada' },
    verdict: { ready: true },
    pull_requests: merged.pull_requests,
  });
  expect(caveatKinds(done)).toContain('merged_unready');
});

test('done before the merge, the verdict stays and the list goes on, also from a bundle stored without one', async () => {
  const { box, hub, pulls } = await inReview(['orders']);
  await callIn(box, finishTask, { id: 'T-1' });
  const db = await createContext(box.env(), { name: 'Ada', role: 'admin' }).records();
  const row = findFrozen(db, 'T-1');
  putFrozen(db, { ...row, bundle: { ...row.bundle, pull_requests: undefined, pull_status: undefined } });
  hub.merge('acme/orders', pulls[0]);
  const bundle = await box.bundle();
  expect([bundle.frozen.cause, bundle.verdict.state, ...listed(bundle)]).toEqual([
    'done',
    'ready',
    'acme/orders#1 merged',
  ]);
});
