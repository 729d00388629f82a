// @module-tag slow

import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { clonedShop, LINT, UNIT } from '@/e2e/support/cloned-shop';
import { ADAPTED, ECOSYSTEMS, RENAME, TOY, toyManifest, toyShop } from '@/e2e/support/toy-shop';
import { differencesBetween } from '@/lib/engine/bundles/differences';
import { forOutsiders } from '@/lib/engine/bundles/for-outsiders';
import { freezeBundle, stateAtMerge } from '@/lib/engine/bundles/frozen';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { renderBundle } from './bundles';

const writtenForms = (bundle) => [stripVTControlCharacters(renderBundle(bundle).join('\n')), bundleMarkdown(bundle)];
const toyWith = (keys) => ({ [ECOSYSTEMS]: stringify({ ecosystems: [{ ...TOY, ...keys }] }) });

test('each result has its place and its links, and a wait for a release holds up the consumer alone', async () => {
  const box = toyShop();
  box.work('lib', { ...RENAME, ...toyManifest('lib', '2') });
  box.work('web', { ...ADAPTED, ...toyManifest('web', '1', { api: '1', lib: '2' }) });
  const bundle = await box.verify();
  const wait = 'Only what is upstream of web can merge before the release.';
  for (const written of writtenForms(bundle)) {
    expect(written).toContain('Clean checkout: test in lib\n');
    expect(written).toContain('Clean checkout, linked to lib: test in api\n');
    expect(written).toMatch(/Clean checkout, linked to api and lib: test in web\n.*Passes only linked\n/);
    expect(written).toContain('The clean checkouts had toy 1.0.');
    expect(written).toContain(wait);
  }
  expect(bundleMarkdown(bundle)).toContain("(web could not be prepared, because toy's prepare failed).");
  for (const written of writtenForms(freezeBundle(bundle, { cause: 'done', actor: null, forced: null }))) {
    expect(written).toContain('linked to lib: test in api');
    expect(written).not.toContain(wait);
  }

  const atMerge = (repo) => {
    const pull = { repository: `acme/${repo}`, number: 1, repos: [repo], head_state: 'current' };
    return stateAtMerge({ ...bundle, pull_requests: [pull] }, pull);
  };
  expect(['lib', 'web'].map(atMerge)).toMatchObject([{ verified: true }, { verified: false }]);
});

test('many results of one place are counted, and the exceptions are named', async () => {
  const box = clonedShop({ gates: [...['a', 'b', 'c', 'd'].map((id) => ({ ...LINT, id, outputs: [] })), UNIT] });
  box.branch('lib');
  const inPlace = await box.verify();
  for (const written of writtenForms(inPlace)) expect(written).toContain('Working copy: all 10 results');
  const mixed = await box.verify({ clean: true, only: ['unit'], repos: ['api'] });
  for (const written of writtenForms(mixed))
    expect(written).toMatch(/Clean checkout: unit in api\n.*Working copy: the other 9 results/);
  expect(differencesBetween(inPlace, mixed)).toMatchObject([
    { subject: 'unit in api', after: 'passed, on a laptop. Clean checkout' },
  ]);
});

test.each([
  ['an install that fails', { prepare: 'echo "Private words in $PWD/deps"; exit 1' }, "toy's prepare failed."],
  ['a reader that fails', { read: 'echo "Private words in $PWD/toy.json"; exit 1' }, "toy's read failed."],
  ['a tool that names its folder', { versions: 'echo "toy 1.0 from $TOY_REGISTRY/bin/toy"' }, 'toy 1.0 from toy.'],
])('outsiders get no folder and no output from %s', async (_, keys, said) => {
  const box = toyShop({ files: toyWith(keys) });
  box.vars.DECK_STAGE_DIR = box.path('../my stages');
  box.work('lib', RENAME);
  const bundle = await box.verify({ clean: true });
  const folder = new RegExp(`${box.path('..')}|my stages|deck-manifests-`);
  expect(bundleMarkdown(bundle)).toContain(said);
  expect(JSON.stringify(forOutsiders(bundle))).not.toContain('Private words');
  for (const output of [false, true]) expect(JSON.stringify(forOutsiders(bundle, { output }))).not.toMatch(folder);
});

test("a gate's output that a person chose to share has its paths from the workspace's top", async () => {
  const box = clonedShop({ gates: [{ ...UNIT, per_repo: 'echo "at check (file://$PWD/test.js:3)"; exit 1' }] });
  box.vars.DECK_STAGE_DIR = box.path('../my stages');
  box.branch('api');
  const { verification } = forOutsiders(await box.verify({ clean: true }), { output: true });
  expect(verification.gates[0].checks[0].tail).toBe('at check (api/test.js:3)');
});
