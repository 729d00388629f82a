import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PRODUCTS } from '../catalog/index.mjs';
import { visit } from './index.mjs';

for (const { sku, name } of PRODUCTS) {
  test(`${name} can be bought`, () => {
    assert.ok(visit({ [sku]: 1 }).includes(name));
  });
}
