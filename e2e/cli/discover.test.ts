import { expect, test } from 'vitest';
import { sandbox } from '../support/fixtures';

const manifest = (name, dependencies = {}) =>
  JSON.stringify({ name, version: '1.0.0', scripts: { test: 'node --test' }, dependencies });

test('setup and discover describe related repositories, and the doctor sees a dependency that comes later', async () => {
  const box = sandbox({
    'schema/package.json': manifest('@shop/schema'),
    'apps/package.json': '{ "workspaces": ["*"], "scripts": { "lint": "node --check api/index.js" } }',
    'apps/api/package.json': manifest('@shop/api', { '@shop/schema': '^1.0.0' }),
    'apps/web/package.json': manifest('@shop/web'),
    ...Object.fromEntries(['schema', 'apps/api', 'apps/web'].map((dir) => [`${dir}/test.js`, ''])),
  });
  box.initRepos('schema', 'apps');
  for (const repo of ['schema', 'apps']) box.git(repo, 'remote', 'add', 'origin', `git@example.com:shop/${repo}.git`);
  expect((await box.deck('setup --packs-root ../packs')).stdout).toContain('deck discover');
  expect((await box.deck('discover')).stdout).toMatch(
    /api +apps\/api[\s\S]*schema → api[\s\S]*deck:npm[\s\S]*npm-lint-apps \(static\)[\s\S]*npm-test \(build\)[\s\S]*Nothing was written/,
  );
  expect((await box.deck('discover --write')).stdout).toMatch(/^Added 2 units, 1 edge, 2 packs, 2 gates and 2 choices/);
  expect(await box.json('doctor')).toMatchObject({ problems: 0, warnings: 0 });
  for (const repo of ['schema', 'apps']) expect(box.git(repo, 'status', '--porcelain', '--ignored')).toBe('');

  box.write({ 'apps/web/package.json': manifest('@shop/web', { '@shop/api': '*' }) });
  const { code, stdout } = await box.deck('doctor');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/web depends on api.*\n.*apps\/web\/package\.json/)]);
  await box.deck(/deck (discover.*)/.exec(stdout)[1]);
  expect((await box.json('impact schema')).order).toEqual(['schema', 'api', 'web']);
});
