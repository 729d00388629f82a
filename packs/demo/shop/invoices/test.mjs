import assert from 'node:assert/strict';
import { test } from 'node:test';
import { invoice } from './index.mjs';

test('an invoice names the order and its total', () => {
  assert.equal(invoice({ id: 'o-1', total: 2800 }), 'Invoice for o-1: €28.00');
});
