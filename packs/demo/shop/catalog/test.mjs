import assert from 'node:assert/strict';
import { test } from 'node:test';
import { product } from './index.mjs';

test('a product is found by its SKU', () => {
  assert.equal(product('mug').price, 1400);
});
