import { expect, test } from 'vitest';
import { suggestName } from './nearest';

const KNOWN = ['schema', 'catalog', 'why', 'SHOP-98', '@acme/ui', '20261231-105357-which-currency'];

test.each([
  ['shema', 'schema'],
  ['wyh', 'why'],
  ['shop-89', 'SHOP-98'],
  ['acme-ui', '@acme/ui'],
  ['which-currency', '20261231-105357-which-currency'],
])('%s is taken for %s', (typed, meant) => {
  expect(suggestName(typed, KNOWN)).toContain(`Did you mean "${meant}"? Known: schema`);
});

test.each(['NOPE-1', 'ghost', 'phantom', 'logs-kept'])('%s is near to nothing', (typed) => {
  expect(suggestName(typed, KNOWN)).toMatch(/^Known: schema/);
});
