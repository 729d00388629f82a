import { readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startFakeTracker } from '@/e2e/fakes';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, caveatKinds } from '@/e2e/support/shop';
import { listBundles } from '@/lib/operations/bundles/list';
import { call } from '@/lib/operations/call';
import { mayAnswer } from '@/lib/operations/consultations/permissions';
import { createContext } from '@/lib/operations/context';
import { acceptCriterion } from './accept';
import { claimTask, releaseTask } from './claim';
import { finishTask } from './done';
import { newBoardTask } from './new';
import { explainConflict, planBoard } from './plan';
import { listBoard, whoamiOnBoard } from './show';
import { viewBoard } from './view';

const REFUNDS = { title: 'Refunds', labels: ['repo:web'], body: '## Acceptance\n\n- [x] It refunds\n' };

async function onTracker(kind, tickets, { source = {}, local = null, git = false } = {}) {
  const fake = await startFakeTracker(kind, { tickets });
  onTestFinished(() => fake.stop());
  const backlog = [...(local ? [{ type: 'tasks', file: 'board.yaml' }] : []), { ...fake.backlog, ...source }];
  const box = shopWithBoard(local ?? [], { descriptor: { backlog }, git });
  Object.assign(box.vars, fake.vars);
  return { fake, box, id: fake.idOf(1) };
}

describe.each(['github', 'gitlab', 'jira-cloud', 'jira-datacenter'])('%s', (kind) => {
  test('a ticket is claimed, verified, accepted and closed', async () => {
    const { fake, box, id } = await onTracker(kind, [REFUNDS], { git: true });
    expect((await callIn(box, claimTask, { id })).task).toMatchObject({
      repos: ['web'],
      acceptance: ['It refunds'],
      accepted: [],
      status: 'open',
    });
    expect(fake.tickets[0].holders).toEqual(['ana']);
    await expect(callIn(box, claimTask, { id, who: 'ben' })).rejects.toThrow(/ana.* holds/i);
    box.change('web', `${id} Refund`);
    await box.run({ task: id });
    expect(blockerIds(await box.bundle({ task: id }))).toEqual(['criterion:1']);
    await callIn(box, acceptCriterion, { id, criterion: '1' });
    await callIn(box, finishTask, { id });
    expect(fake.tickets[0].done).toBe(true);
    const stored = readdirSync(box.path('.deck'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    expect(stored.map(({ parentPath, name }) => box.read(`${parentPath}/${name}`)).join()).not.toContain(fake.token);
  });

  test('a new task reads back as it was given', async () => {
    const { box, id } = await onTracker(kind, [REFUNDS]);
    const draft = {
      title: 'Receipts',
      repos: ['orders'],
      acceptance: ['It prints'],
      depends_on: [id],
      exclusive: true,
    };
    expect((await callIn(box, newBoardTask, { ...draft, body: 'On paper:\n```\nleft open' })).task).toMatchObject(
      draft,
    );
  });
});

test('on Gerrit the owner is no holder, and done leaves submitting to a person', async () => {
  const { fake, box, id } = await onTracker('gerrit', [{ title: 'Speed up `web`' }]);
  expect((await callIn(box, claimTask, { id, who: 'ben' })).task).toMatchObject({ holder: 'ben', kind: 'change' });
  await expect(callIn(box, finishTask, { id, force: true })).rejects.toMatchObject({
    next: expect.stringContaining(fake.url),
  });
  await callIn(box, releaseTask, { id, who: 'ben' });
  expect(fake.tickets[0].holders).toEqual([]);
});

test('of several processes that claim one ticket, one wins and the rest learn who', async () => {
  const { fake, box, id } = await onTracker('github', [REFUNDS]);
  const results = await Promise.all(
    ['ana', 'ben', 'cleo', 'anatole'].map((who) => box.deck(['board', 'claim', id, who])),
  );
  expect(fake.tickets[0].holders).toHaveLength(1);
  expect(results.filter(({ code }) => code !== 0).map(({ stderr }) => stderr)).toEqual(
    Array(3).fill(expect.stringContaining(`${fake.tickets[0].holders} holds`)),
  );
});

test("repositories given with a claim are deck's own record, and beat a guess", async () => {
  const { box, id } = await onTracker('github', [{ title: 'The docs say that checkout is slow' }]);
  await callIn(box, claimTask, { id, repos: ['orders'] });
  expect((await callIn(box, listBoard)).tasks).toMatchObject([{ repos: ['orders'], holder: 'ana' }]);
  expect((await callIn(box, whoamiOnBoard)).sources).toMatchObject([
    { account: 'ana', token_origin: expect.stringContaining('TOKEN') },
  ]);
});

test('a tracker that is down is shown from the cache with its age, and refuses claim and done', async () => {
  const { fake, box, id } = await onTracker('github', [REFUNDS, { title: 'Other' }]);
  fake.expired = true;
  expect(await callIn(box, listBoard)).toMatchObject({
    tasks: [],
    partial: true,
    sources: [{ state: 'unreadable', count: null }],
  });
  expect((await box.bundle({ task: id })).verdict.blockers[0].kind).toBe('board');
  expect(
    blockerIds(await box.bundle({ task: undefined }, { vars: { DECK_SESSION: 'not-a-ticket' } })).join(),
  ).not.toContain('board');
  fake.expired = false;
  await callIn(box, listBoard);
  fake.expired = true;
  expect(await callIn(box, listBoard)).toMatchObject({
    tasks: [{ stale: true }, { stale: true }],
    problems: [expect.stringContaining('0 min ago')],
  });
  for (const operation of [claimTask, finishTask])
    await expect(callIn(box, operation, { id, force: true })).rejects.toThrow('only from the cache');
  expect(caveatKinds(await box.bundle({ task: id }))).toContain('from_cache');
  expect((await box.deck(['board', 'why', id, '#2'])).stdout).toContain('cannot be read, so this is as of');
});

test('a board that its ceiling cuts short says so in the list, the plan and the bundle', async () => {
  const { box, id } = await onTracker('gitlab', Array(5).fill(REFUNDS), { source: { limit: 3 } });
  for (const operation of [listBoard, planBoard]) {
    expect(await callIn(box, operation)).toMatchObject({
      partial: true,
      problems: [expect.stringContaining('partial')],
    });
  }
  expect(caveatKinds(await box.bundle({ task: id }))).toContain('partial_board');
});

test('a ticket closed on its tracker freezes its bundle and frees what waited, though the list no longer has it', async () => {
  const { fake, box, id } = await onTracker(
    'github',
    [
      { ...REFUNDS, body: '' },
      { title: 'Next', body: 'Depends on #1' },
    ],
    { git: true },
  );
  box.change('web', `${id} Refund`);
  await box.run({ task: id });
  fake.tickets[0].done = true;
  box.change('web', 'Later work');
  expect(await callIn(box, planBoard)).toMatchObject({ groups: [{ tasks: [{ id: '#2' }] }], unplaced: [] });
  expect((await callIn(box, listBundles, { state: 'in_flight' })).total).toBe(0);
  expect(await box.bundle({ task: id })).toMatchObject({ frozen: { cause: 'done' }, verdict: { ready: true } });
});

test('a linked task takes its state from the tracker and the rest from the file', async () => {
  const local = [{ id: 'L-1', repos: ['docs'], labels: ['mine'], ext_provider: 'github', ext_id: '#1' }];
  const { fake, box } = await onTracker('github', [{ ...REFUNDS, holders: ['ben'] }], {
    local,
    source: { in_progress: 'assignee' },
  });
  const linked = { id: 'L-1', linked: true, title: 'Refunds', repos: ['docs'], labels: ['mine', 'repo:web'] };
  expect((await callIn(box, listBoard)).tasks).toMatchObject([{ ...linked, status: 'in-progress', assignee: 'ben' }]);
  fake.tickets[0].done = true;
  expect((await callIn(box, listBoard)).tasks).toMatchObject([{ ...linked, status: 'done' }]);
});

test('a linked ticket keeps what it waits for, and goes by the id of its task alone', async () => {
  const link = (id, repo, ext_id) => ({ id, repos: [repo], ext_provider: 'github', ext_id });
  const local = [link('L-2', 'docs', '#2'), link('L-1', 'web', '#1')];
  const { fake, box } = await onTracker('github', [REFUNDS, { title: 'Next', body: 'Depends on #1' }], { local });
  expect(await callIn(box, planBoard)).toMatchObject({
    groups: [{ tasks: [{ id: 'L-1' }] }, { tasks: [{ id: 'L-2' }] }],
  });
  expect(await callIn(box, explainConflict, { a: 'L-1', b: 'L-2' })).toMatchObject({ parallel: false });
  for (const operation of [claimTask, finishTask])
    await expect(callIn(box, operation, { id: '#1', force: true })).rejects.toThrow('on the board as L-1');
  expect(fake.tickets[0]).toMatchObject({ done: false, holders: [] });
  await expect(callIn(box, newBoardTask, { title: 'Twin', ext: 'github:1' })).rejects.toThrow('L-1 stands for');
});

test('a member holds the ticket that they claimed, whatever the tracker calls them, and no other', async () => {
  const { box, id } = await onTracker('jira-cloud', [REFUNDS]);
  const as = (name, role = 'member') => createContext(box.env(), { name, role });
  const seenBy = async (...who) => (await call(viewBoard, as(...who), { view: 'table' })).rows[0];
  const { task } = await call(claimTask, as('ben@example.com'), { id });
  expect(task.holder).not.toBe('ben@example.com');
  expect(await seenBy('ben@example.com')).toMatchObject({ mine: true, anothers: false });
  expect(await seenBy('Cy')).toMatchObject({ mine: null, anothers: true });
  expect(await seenBy('Ada', 'admin')).toMatchObject({ mine: null, anothers: false });
  const answers = (name) => mayAnswer(as(name), { task: id });
  expect([await answers('ben@example.com'), await answers('Cy')]).toEqual([true, false]);
});

test("a claim keeps a ticket's labels, earlier and later, and what an earlier claim named", async () => {
  const { fake, box, id } = await onTracker('github', [{ title: 'Refunds', labels: ['repo:web', 'repo:wbe'] }]);
  const claim = async (input) => (await callIn(box, claimTask, { id, ...input })).task.repos.toSorted();
  expect(await claim({ repos: ['orders'] })).toEqual(['orders', 'web']);
  expect(await claim({ repos: ['docs'] })).toEqual(['docs', 'orders', 'web']);
  fake.tickets[0].labels.push('repo:schema');
  expect(await claim({})).toEqual(['docs', 'orders', 'schema', 'web']);
  expect(await claim({ repos: ['docs'], force: true })).toEqual(['docs']);
  expect(await claim({ repos: ['web'] })).toEqual(['docs', 'web']);
});
