import assert from 'node:assert/strict';
import { test } from 'node:test';
import { charge } from './index.mjs';

const order = { id: 'o-1', lines: [], total: 1400, currency: 'EUR' };

test('an order is paid only when the gateway approves', () => {
  assert.equal(charge(order, () => 'approved').paid, true);
  assert.equal(charge(order, () => 'declined').paid, false);
});
