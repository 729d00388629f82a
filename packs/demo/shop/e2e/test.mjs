import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gatewayThat } from './index.mjs';

test('the stand-in gateway gives its answer', () => {
  assert.equal(gatewayThat('declined')(), 'declined');
});
