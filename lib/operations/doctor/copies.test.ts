import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { SHARED_PACK, shop } from '@/e2e/support/shop';
import { addToPack } from '@/lib/operations/packs/vendoring';
import { writeSchemas } from '@/lib/operations/setup/json-schemas';
import { doctor } from './check';

const small = (files = {}) => shop({ repos: { api: { path: 'api' } }, git: false, files });
const area = async (box, id) => (await callIn(box, doctor)).areas.find((each) => each.id === id);
const said = async (box, id) => (await area(box, id)).findings.map(({ level, message }) => `${level}: ${message}`);

test('a vendored item that was edited or is gone is a warning, and a broken record a problem', async () => {
  const box = small({ '../source/rules/a.md': 'A\n', '../source/rules/b.md': 'B\n' });
  box.initRepos('../source');
  await callIn(box, addToPack, { source: box.path('../source'), into: SHARED_PACK, all: true, yes: true });
  expect(await area(box, 'vendored')).toMatchObject({ status: 'ok', summary: expect.stringContaining('2 items') });

  box.write({ [`${SHARED_PACK}/rules/a.md`]: 'Mine\n' });
  rmSync(box.path(`${SHARED_PACK}/rules/b.md`));
  expect((await said(box, 'vendored')).join('\n')).toMatch(
    /^warning: rules\/a.md was edited.*\nwarning: rules\/b.md.*gone/,
  );

  box.write({ [`${SHARED_PACK}/config/sources.yaml`]: 'vendored: [{ path: rules/a.md, source: ./x }]\n' });
  expect((await area(box, 'vendored')).status).toBe('not_tested');
  box.write({ [`${SHARED_PACK}/config/sources.yaml`]: 'vendored: [\n' });
  expect((await area(box, 'vendored')).status).toBe('problem');
});

test('a schema copy that is stale or absent is a warning, until it is written anew', async () => {
  const box = small();
  expect(await said(box, 'schemas')).toEqual([]);
  await callIn(box, writeSchemas);
  const copy = 'packs/.schemas/gates.json';
  box.write({ [copy]: box.read(copy).replaceAll('\n', '\r\n') });
  expect(await said(box, 'schemas')).toEqual([]);

  box.write({ [copy]: '{}\n' });
  rmSync(box.path('.deck/.schemas/workspace.json'));
  expect((await area(box, 'schemas')).findings).toMatchObject([
    { message: expect.stringContaining('absent'), command: 'deck schema write' },
    { level: 'warning', source: { file: box.path(copy) } },
  ]);
  await callIn(box, writeSchemas);
  expect(await said(box, 'schemas')).toEqual([]);
});
