import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { unifiedDiff } from './diff';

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
