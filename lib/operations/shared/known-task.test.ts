import { expect, onTestFinished, test } from 'vitest';
import { startFakeTracker } from '@/e2e/fakes';
import { question, round } from '@/e2e/support/ask';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { teamIn } from '@/e2e/support/people';
import { blockerIds, shop } from '@/e2e/support/shop';
import { claimTask } from '@/lib/operations/board/claim';
import { finishTask } from '@/lib/operations/board/done';
import { linkBadge } from '@/lib/operations/bundles/badge';
import { publishBundle } from '@/lib/operations/bundles/revisions';
import { showBundle } from '@/lib/operations/bundles/show';
import { askQuestion, fileQuestion, proposeConstraint, recordFact } from '@/lib/operations/consultations/new';
import { listConsultations } from '@/lib/operations/consultations/show';
import { askRound, setRoute, showStageSummaries } from '@/lib/operations/consultations/stages';
import { setToggle } from '@/lib/operations/toggles/set';

const BLOCKING = { question: 'Is it legal?', weight: 'blocking' };
const TASKS = [{ id: 'SHOP-1', repos: ['docs'] }];

test('a mistyped task is refused, with the id that was meant', async () => {
  const box = shopWithBoard(TASKS);
  box.change('docs', 'SHOP-110 Not this one');
  for (const [operation, input] of [
    [fileQuestion, BLOCKING],
    [askRound, round([question('Keep?')])],
    [recordFact, { text: 'It is so', source: 'a.ts:1' }],
    [proposeConstraint, { text: 'Old rows stay', risk: 'data-loss' }],
    [setRoute, { route: 'off-road' }],
    [setToggle, { id: 'test_depth', value: 'smoke' }],
    ...[showStageSummaries, listConsultations, showBundle, publishBundle, linkBadge].map((each) => [each, {}]),
  ])
    await expect(callIn(box, operation, { ...input, task: 'SHOP-11' }), operation.name).rejects.toMatchObject({
      code: 'not_found',
      next: expect.stringContaining('SHOP-1'),
    });
});

test('a branch, a commit or a session makes a task, and with no board any id may begin one', async () => {
  const box = shopWithBoard(TASKS);
  box.git('web', 'branch', 'fix/typo');
  box.change('docs', 'OPS-7 Reword');
  for (const task of ['fix/typo', 'OPS-7', 'spike'])
    expect(await callIn(box, askQuestion, { ...BLOCKING, task }, { vars: { DECK_SESSION: 'spike' } })).toMatchObject({
      task,
    });
  expect(await callIn(shop({ git: false }), askQuestion, { ...BLOCKING, task: 'new' })).toMatchObject({ task: 'new' });
});

test('a tracker that is down keeps no question from being filed', async () => {
  const fake = await startFakeTracker('github', { tickets: [{ title: 'Refunds' }] });
  onTestFinished(() => fake.stop());
  const box = shopWithBoard([], { descriptor: { backlog: [fake.backlog] }, git: false });
  Object.assign(box.vars, fake.vars);
  await expect(callIn(box, askQuestion, { ...BLOCKING, task: '#9' })).rejects.toThrow('Unknown task');
  await fake.stop();
  expect(await callIn(box, askQuestion, { ...BLOCKING, task: '#8' })).toMatchObject({ task: '#8' });
});

test('a blocking question blocks the current task, or is refused', async () => {
  const box = shopWithBoard(TASKS);
  await expect(callIn(box, fileQuestion, BLOCKING)).rejects.toThrow('would block nothing');
  box.git('docs', 'switch', '-qc', 'shop-1-reword');
  const { id } = await callIn(box, fileQuestion, BLOCKING, { cwd: 'docs' });
  expect(blockerIds(await box.bundle({ task: 'SHOP-1' }))).toContain(`question:${id}`);
  await callIn(box, finishTask, { id: 'SHOP-1', force: true });
  await expect(callIn(box, askQuestion, { ...BLOCKING, task: 'SHOP-1' })).rejects.toThrow('is finished');
});

test('on a team, an owner or a holder is somebody who can do the work', async () => {
  const { agent, grace } = teamIn(shopWithBoard(TASKS, { git: false }));
  const ask = (owner, more = {}) => agent(askQuestion, { ...BLOCKING, task: 'SHOP-1', owner, again: true, ...more });
  await expect(ask('Grase')).rejects.toMatchObject({ code: 'not_found', next: expect.stringContaining('Grace') });
  await expect(ask('Vi')).rejects.toThrow('viewer');
  await expect(agent(askRound, round([question('Keep?', { owner: 'Grase' })], { task: 'SHOP-1' }))).rejects.toThrow(
    'Grase',
  );
  expect(await ask('cy@example.com')).toMatchObject({ owner: 'Cy' });
  expect(await ask('Grase', { late: true })).toMatchObject({ owner: null, weight: 'blocking' });
  await expect(grace(claimTask, { id: 'SHOP-1', who: 'Boo' })).rejects.toThrow('Unknown person');
});
