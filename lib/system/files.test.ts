import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { readFileEnd } from './files';

test.each([
  [14, 'one\ntwo\nthree\n'],
  [13, 'two\nthree\n'],
  [10, 'two\nthree\n'],
  [9, 'three\n'],
  [3, 'ee\n'],
  [0, ''],
])('the last %i bytes of a file have every line that begins in them', (bytes, text) => {
  const box = sandbox({ log: 'one\ntwo\nthree\n' });
  expect(readFileEnd(box.path('log'), bytes)).toEqual({ text, whole: bytes === 14 });
});
