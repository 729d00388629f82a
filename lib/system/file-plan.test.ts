import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { applyFiles, planText } from './file-plan';

test.each(['late', 'new/late'])('when %s changes after the plan was made, every write is taken back', async (late) => {
  const box = sandbox({ early: 'old', late: 'old' });
  const plan = ['early', 'deep/er/file', late].map((file) => planText(box.path(file), 'planned', true));
  box.write({ [late]: 'theirs' });
  await expect(applyFiles(plan)).rejects.toThrow('nothing was written');
  expect([box.read('early'), box.exists('deep'), box.read(late)]).toEqual(['old', false, 'theirs']);
});
