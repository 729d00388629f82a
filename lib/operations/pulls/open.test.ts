import { expect, test } from 'vitest';
import { githubViolations } from '@/e2e/fakes/github-contract';
import { writesTo } from '@/e2e/fakes/open';
import { callIn } from '@/e2e/support/fixtures';
import { shopOnGitHub } from '@/e2e/support/pulls';
import { openPulls } from './open';

const open = (box, input = {}, where = {}) => callIn(box, openPulls, { task: 'T-1', ...input }, where);
const outcomes = ({ pull_writes }) => pull_writes.map(({ repos, outcome }) => `${repos} ${outcome}`);

test("it opens what is missing, from a fork too, and updates deck's part alone", { tags: 'slow' }, async () => {
  const { box, hub, fake } = await shopOnGitHub();
  hub.publish(box, 'orders', 'ana/orders', { parent: 'acme/orders', personal: true });
  const theirs = box.propose('schema', { body: 'Please look at the rounding.' });
  box.branch('orders', 'ana/refunds');
  box.push('orders');
  await box.run();
  expect(outcomes(await open(box))).toEqual(['schema updated', 'orders opened']);
  const [opened] = fake.repos['acme/orders'].pulls;
  expect(opened).toMatchObject({ title: 'T-1: Refunds', head: 'ana/refunds', from: 'ana/orders', base: 'main' });
  expect(theirs.body).toMatch(/^Please look at the rounding\.\n[\s\S]*# READY[\s\S]*acme\/orders#1/);
  expect(outcomes(await open(box))).toEqual(['schema unchanged', 'orders unchanged']);

  theirs.body += '\nOne more thing.';
  box.change('schema');
  expect(outcomes(await open(box, { repo: 'schema' }))).toEqual(['schema updated']);
  expect(theirs.body).toMatch(/^Please look[\s\S]*# NOT READY[\s\S]*One more thing\.$/);
  expect(theirs.body + opened.body).toMatch(/^[^#]*# NOT READY[\s\S]*# READY/);
  hub.merge('acme/schema', theirs);
  await box.bundle();
  expect(githubViolations(fake.requests)).toEqual([]);
});

test('it pushes nothing, says what to push, and refuses the base as a head', async () => {
  const { box, fake } = await shopOnGitHub();
  await expect(open(box)).rejects.toThrow('No commit names T-1');
  box.change('schema');
  box.branch('orders');
  expect((await open(box)).pull_writes.map(({ problem }) => problem)).toMatchObject([
    { message: expect.stringContaining('is on main, which is the base') },
    { next: 'In orders, run "git push -u origin t-1-refunds".' },
  ]);
  expect(writesTo(fake)).toEqual([]);
  expect(Object.keys(fake.repos['acme/orders'].branches())).toEqual(['main']);
});

test('a lost answer opens no second one, and a write that did not hold is reported', async () => {
  const { box, fake } = await shopOnGitHub({ published: ['orders'] });
  box.branch('orders');
  box.push('orders');
  fake.fail('reset', { on: /^POST/, applied: true });
  expect(outcomes(await open(box))).toEqual(['orders opened']);
  const { pulls } = fake.repos['acme/orders'];
  expect(pulls).toHaveLength(1);
  await box.run();
  fake.afterWrite = () => Object.assign(pulls[0], { body: 'Mine' });
  expect(outcomes(await open(box))).toEqual(['orders failed']);
});
