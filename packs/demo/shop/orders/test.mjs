import assert from 'node:assert/strict';
import { test } from 'node:test';
import { placeOrder } from './index.mjs';

test('the total is the sum of the lines', () => {
  assert.equal(placeOrder('o-1', { mug: 2, beans: 1 }).total, 3950);
});
