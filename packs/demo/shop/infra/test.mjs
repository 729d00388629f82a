import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PAYMENTS } from './index.mjs';

test('a request outlasts a call to the gateway', () => {
  assert.ok(PAYMENTS.requestTimeoutMs > PAYMENTS.gatewayTimeoutMs);
});
