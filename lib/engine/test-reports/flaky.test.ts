import { expect, test } from 'vitest';
import { passedSince } from './flaky';
import { summarize } from './summary';

const failed = { name: 'shop/tax › TestRounds', file: 'tax_test.go' };

test.each([
  ['passes', true, [failed]],
  ['passes, and so has no file', true, [{ ...failed, file: null }]],
  ['is in a package that passes and is named alone', true, [{ name: 'shop/tax' }]],
  ['is among numbered tests that pass', true, [{ name: 'shop/tax › (test 1)' }]],
  ['passes while another fails', true, [failed, { name: 'other', status: 'failed' }]],
  ['is skipped', false, [{ ...failed, status: 'skipped' }]],
  ['is not there', false, [{ name: 'shop/tax › TestAdds' }]],
  ['has only a namesake in another file', false, [{ ...failed, file: 'vat_test.go' }]],
  ['fails again beside numbered tests', false, [{ ...failed, status: 'failed' }, { name: 'shop/tax › (test 1)' }]],
])('a test that failed and now %s is flaky: %s', (_, isFlaky, tests) => {
  const report = { tests: tests.map((each) => ({ status: 'passed', file: null, ...each })), coverage: [] };
  expect(passedSince([failed], summarize(report), () => report)).toEqual(isFlaky ? [failed] : []);
});
