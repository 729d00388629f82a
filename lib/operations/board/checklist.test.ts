import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { planBoard } from './plan';

test('a board file that yields no task is named on the board, and in no bundle', async () => {
  const backlog = [{ file: 'PLAN.md' }, { file: 'theirs.yaml' }, { type: 'tasks', file: 'ours.yaml' }];
  const files = { 'PLAN.md': '# Plan\n\n- Refunds\n', 'theirs.yaml': '', 'ours.yaml': 'tasks: []\n' };
  const box = shop({ repos: { web: { path: 'web' } }, descriptor: { backlog }, files });
  expect((await callIn(box, planBoard)).problems).toEqual([
    expect.stringContaining('PLAN.md: This board file holds no task.'),
    expect.stringContaining('theirs.yaml: This board file holds no task.'),
  ]);
  box.change('web');
  expect(JSON.stringify(await box.bundle())).not.toContain('holds no task');
});
