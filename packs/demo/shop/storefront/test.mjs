import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from './index.mjs';

const order = { lines: [{ name: 'Enamel mug', quantity: 2 }], total: 2800, currency: 'EUR' };

test('a receipt lists the lines, then the total', () => {
  assert.equal(receipt(order), '2 × Enamel mug\nTotal: €28.00');
});
