import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { listActivity } from '@/lib/operations/activity/list';
import { listShortcuts } from '@/lib/operations/activity/shortcuts';
import { acceptCriterion } from './accept';
import { claimTask, releaseTask } from './claim';
import { finishTask } from './done';
import { newBoardTask } from './new';
import { claimNext } from './next';

test("a task's trail starts with its creation, and what was forced is among the shortcuts", async () => {
  const box = shopWithBoard([]);
  const id = 'T-1';
  await callIn(box, newBoardTask, { id, title: 'Manual', repos: ['docs'], acceptance: ['It is short'] });
  await callIn(box, claimNext, { who: 'Bea' });
  await callIn(box, releaseTask, { id, force: true, why: 'She is away.' });
  await callIn(box, claimTask, { id });
  await callIn(box, acceptCriterion, { id, criterion: '1' });
  await callIn(box, finishTask, { id, force: true, why: 'It ships today.' });

  const { entries } = await callIn(box, listActivity, { task: id });
  expect(entries.map(({ text }) => text).toReversed()).toEqual([
    'added the task T-1 “Manual” to board.yaml.',
    expect.stringMatching(/Bea.*claimed T-1, the next free task|claimed T-1, the next free task.*Bea/),
    'released T-1, which Bea held.',
    'claimed T-1.',
    'marked “It is short” of T-1 as accepted.',
    'closed T-1 while it was not ready.',
  ]);
  expect((await callIn(box, listShortcuts, { kind: 'forced' })).shortcuts).toMatchObject([
    { owner: 'Ada', reason: 'It ships today.', state: 'stands' },
    { owner: 'Ada', reason: 'She is away.' },
  ]);
});
