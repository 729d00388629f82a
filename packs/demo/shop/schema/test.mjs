import assert from 'node:assert/strict';
import { test } from 'node:test';
import { problemsWith } from './index.mjs';

const order = { id: 'o-1', lines: [], total: 0, currency: 'EUR' };

test('a whole order is valid', () => {
  assert.deepEqual(problemsWith(order), []);
});

test('wrong types and unknown fields are named', () => {
  assert.deepEqual(problemsWith({ ...order, total: '9', tip: 1 }), ['tip is not a field', 'total must be a number']);
});
