import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkout } from '../storefront/index.mjs';

test('a shopper pays and gets a receipt', () => {
  assert.match(checkout({ id: 'o-1', cart: { mug: 1, press: 1 }, gateway: () => 'approved' }), /Total: €53\.00/);
});

test('a shopper whose card is declined is told so', () => {
  assert.match(checkout({ id: 'o-2', cart: { mug: 1 }, gateway: () => 'declined' }), /declined/);
});
