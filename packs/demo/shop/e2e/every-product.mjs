import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PRODUCTS } from '../catalog/index.mjs';
import { checkout } from '../storefront/index.mjs';

for (const { sku, name } of PRODUCTS) {
  test(`${name} can be bought`, () => {
    assert.ok(checkout({ id: sku, cart: { [sku]: 1 }, gateway: () => 'approved' }).includes(name));
  });
}
