import assert from 'node:assert/strict';
import { test } from 'node:test';
import { search } from './index.mjs';

test('case does not matter', () => {
  assert.deepEqual(search('MUG'), ['mug']);
});

test('part of a word is enough', () => {
  assert.deepEqual(search('press'), ['press', 'beans']);
});
