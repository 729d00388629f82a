import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatCents } from './index.mjs';

test('cents are shown as euros', () => {
  assert.equal(formatCents(1400), '€14.00');
});
