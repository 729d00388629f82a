import { expect, test } from 'vitest';
import { clonedShop, LAYER } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';

const PATTERNS = `packs/${LAYER}/config/patterns.yaml`;
const TEST = "test('adds the tax', () => {});\n";

test.each([
  ['markers: [{ id: javascript-skips, overrides: true, enabled: false }]', ['new-pattern:markers.javascript-skips']],
  ["kinds: [{ id: all, kind: generated, files: '*' }]", ['new-pattern:kinds.all']],
  ["markers: [{ id: all, means: idle, files: '*.js', pattern: . }]", ['new-pattern:markers.all']],
  ["markers: [{ id: more, means: skip, files: '*.js', pattern: later }]", []],
])("a task is held to the team's patterns, though it has %s", async (text, weakened) => {
  const box = clonedShop({ files: { 'api/tax.test.js': TEST } });
  box.branch('api', { files: { 'tax.test.js': TEST.replace('test', 'test.skip') } });
  box.write({ [PATTERNS]: text });
  expect(blockerIds(await box.verify()).sort()).toEqual([
    'check_change:api',
    ...weakened.map((id) => `weakened:${id}`),
  ]);
});

test('the doctor names an entry that overrides nothing', async () => {
  const box = clonedShop();
  box.write({ [PATTERNS]: 'markers: [{ id: javascript-skip, overrides: true }]' });
  expect(JSON.stringify(await callIn(box, doctor, {}))).toContain('Did you mean \\"javascript-skips\\"?');
});
