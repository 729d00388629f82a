import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { applyFiles, planText, unifiedDiff } from './file-plan';

test.each(['late', 'new/late'])('when %s changes after the plan was made, every write is taken back', async (late) => {
  const box = sandbox({ early: 'old', late: 'old' });
  const plan = ['early', 'deep/er/file', late].map((file) => planText(box.path(file), 'planned', true));
  box.write({ [late]: 'theirs' });
  await expect(applyFiles(plan)).rejects.toThrow('nothing was written');
  expect([box.read('early'), box.exists('deep'), box.read(late)]).toEqual(['old', false, 'theirs']);
});

test.each([
  [null, 'a: 1\n'],
  ['a: 1\r\nb: 2\r\n', 'a: 1\r\nb: 3\r\n'],
  ['-- a\nb', '++ a\nc'],
])('the diff from %j to %j applies', (before, after) => {
  expect(applyPatch(before ?? '', unifiedDiff('my choices.yaml', before, after))).toBe(after);
});

test('no change is no diff', () => {
  expect(unifiedDiff('a.yaml', 'a: 1\n', 'a: 1\n')).toBe('');
});
