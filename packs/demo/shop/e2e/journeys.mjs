import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit } from './index.mjs';

test('a shopper pays and gets a receipt', () => {
  assert.match(visit({ mug: 1, press: 1 }), /Total: €53\.00/);
});

test('a shopper whose card is declined is told so', () => {
  assert.match(visit({ mug: 1 }, 'declined'), /declined/);
});
