import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { firstUnlessSoak } from '@/e2e/support/soak';
import { sandbox } from '../support/fixtures';
import {
  appCode,
  clientCode,
  contentsOf,
  inFolder,
  manifest,
  npmShop,
  schemaCode,
  withNpmRegistry,
  writeWorkspace,
} from '../support/npm-shop';
import { blockerIds } from '../support/shop';

const slow = { tags: 'slow' };
const pathOf = (program) => execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim();

async function shop(options) {
  const box = await npmShop(sandbox(), options);
  onTestFinished(() => box.registry.stop());
  return box;
}

/** Commits on the task's branch. */
function change(box, dir, files) {
  box.git(dir, 'checkout', '-qB', 'T-1');
  box.commit(dir, 'T-1: Change it', files);
}

async function check(box, { flags = '', ...where } = {}) {
  const run = await box.json(`gate run --task T-1 ${flags}`.trim(), where);
  const bundle = await box.json('bundle --task T-1', where);
  const cells = Object.fromEntries(run.gates.flatMap((gate) => gate.cells.map((cell) => [cell.check, cell])));
  return { cells, state: bundle.verdict.state, blockers: blockerIds(bundle).sort() };
}

test('a function that is renamed upstream fails the consumers that have the published copy installed', async () => {
  const box = await shop();
  change(box, 'schema', schemaCode({ price: 'price' }));
  const before = contentsOf(box, 'schema', 'client', 'app');
  const { cells, blockers } = await check(box);
  expect(cells['test@schema'].status).toBe('passed');
  expect(blockers).toEqual(['failed:test@app', 'failed:test@client']);
  expect((await box.deck('bundle --task T-1')).stdout).toContain('NOT READY');
  expect(contentsOf(box, 'schema', 'client', 'app')).toEqual(before);
});

test.for(firstUnlessSoak('npm', 'berry'))(
  '%s: a major version breaks a consumer two levels down',
  slow,
  async (manager) => {
    const box = await shop({ manager });
    const before = contentsOf(box, 'client');
    change(box, 'schema', {
      ...schemaCode({ unit: 'unit' }),
      'package.json': manifest('schema', { version: '2.0.0' }),
    });
    expect((await check(box)).blockers).toEqual(['failed:test@app']);

    change(box, 'app', appCode({ unit: 'unit' }));
    expect(await check(box)).toMatchObject({ state: 'pending', blockers: ['release:app'] });
    expect(contentsOf(box, 'client')).toEqual(before);
  },
);

test('an upstream in a worktree is linked, also for a consumer that pins its next version', {
  tags: 'soak',
}, async () => {
  const box = await shop({ command: 'npm ci && npm test' });
  box.git('schema', 'worktree', 'add', '-q', '-b', 'T-1', '../../schema-next');
  const next = { ...schemaCode({ price: 'price' }), 'package.json': manifest('schema', { version: '2.0.0' }) };
  box.commit('../schema-next', 'T-1: Rename it', next);
  expect((await check(box)).blockers).toEqual(['failed:test@app', 'failed:test@client']);

  const dependencies = { '@shop/schema': '^2.0.0' };
  change(box, 'client', { ...clientCode({ price: 'price' }), 'package.json': manifest('client', { dependencies }) });
  expect(await check(box)).toMatchObject({ state: 'pending', blockers: ['release:client'] });
});

test('a consumer on an older major is not linked', { tags: 'soak' }, async () => {
  const box = await shop();
  box.commit('schema', 'Release 2', { 'package.json': manifest('schema', { version: '2.0.0' }) });
  change(box, 'schema', schemaCode({ price: 'price' }));
  expect(await check(box, { flags: '--clean' })).toMatchObject({ state: 'ready', blockers: [] });
});

/** Why the check of `client` is blocked. */
async function blockOf(box, options) {
  const { cells, state } = await check(box, options);
  expect([cells['test@client'].status, state]).toEqual(['blocked', 'not_ready']);
  return cells['test@client'].reason;
}

const TWO_UNITS = { schema: { path: 'schema', impacts: ['client'] }, client: { path: 'client' } };

test('a file that would not be published fails a consumer, and a link that does not hold blocks it', slow, async () => {
  const box = await shop();
  writeWorkspace(box, TWO_UNITS);
  change(box, 'schema', {
    'index.js': "module.exports = require('./price.js');\n",
    'price.js': schemaCode()['index.js'],
  });
  expect((await check(box)).blockers).toEqual(['failed:test@client']);

  change(box, 'schema', { 'package.json': manifest('schema', { files: ['*.js'] }) });
  writeWorkspace(box, TWO_UNITS, 'test ! -d node_modules/@shop || npm ci --omit=dev; npm test');
  expect(await blockOf(box)).toMatch(/is not the linked copy/);
});

test('a failed build, a failed install and a missing package manager block the consumer', {
  tags: 'soak',
}, async () => {
  const box = await shop();
  writeWorkspace(box, TWO_UNITS);
  change(box, 'schema', { 'package.json': manifest('schema', { scripts: { build: 'exit 3' } }) });
  expect(await blockOf(box)).toMatch(/could not be built.*npm run build/);

  const dependencies = { '@shop/schema': '^1.0.0', missing: '1' };
  change(box, 'client', { 'package.json': manifest('client', { dependencies }) });
  expect(await blockOf(box)).toMatch(/could not be prepared.*did not succeed/);

  change(box, 'client', { 'package.json': manifest('client', { dependencies, packageManager: 'pnpm@10.0.0' }) });
  box.write({ '../few/.keep': '' });
  for (const program of ['node', 'npm', 'git', 'bash', 'sh'])
    symlinkSync(pathOf(program), box.path(`../few/${program}`));
  expect(await blockOf(box, { vars: { PATH: box.path('../few') } })).toMatch(/pnpm is not installed/);
});

test.for(firstUnlessSoak('npm', 'pnpm'))(
  '%s: a member is built before the gates of the members that use it',
  slow,
  async (manager) => {
    const box = await withNpmRegistry(sandbox(), manager);
    onTestFinished(() => box.registry.stop());
    const build = 'mkdir -p dist && cp index.js dist';
    box.write({
      'mono/.gitignore': 'node_modules/\ndist/\n',
      // In one, the member has the script, and in the other, the root.
      'mono/package.json': JSON.stringify({
        private: true,
        workspaces: ['*'],
        scripts: { build: `cd schema && ${build}` },
      }),
      ...(manager === 'pnpm' && { 'mono/pnpm-workspace.yaml': 'packages: ["*"]\ndedupeInjectedDeps: false\n' }),
      'mono/schema/package.json': manifest('schema', {
        main: 'dist/index.js',
        files: ['dist'],
        scripts: manager === 'pnpm' ? { build } : {},
      }),
      'mono/client/package.json': manifest('client', {
        dependencies: { '@shop/schema': manager === 'pnpm' ? 'workspace:^' : '^1.0.0' },
        // pnpm then installs a copy, which has no dist/ yet.
        dependenciesMeta: { '@shop/schema': { injected: true } },
      }),
      ...inFolder('mono/schema', schemaCode()),
      ...inFolder('mono/client', clientCode()),
    });
    await box.pm('mono', 'install');
    box.initRepos('mono');
    writeWorkspace(box, { schema: { path: 'mono/schema', impacts: ['client'] }, client: { path: 'mono/client' } });
    change(box, 'mono', { 'schema/test.js': `${schemaCode()['test.js']}// Checked.\n` });
    expect(await check(box, { flags: '--clean' })).toMatchObject({ state: 'ready' });
    change(box, 'mono', inFolder('schema', schemaCode({ price: 'price' })));
    expect((await check(box, { flags: '--clean' })).blockers).toEqual(['failed:test@client']);
  },
);

test('a member that pnpm takes from the registry is linked to the one beside it', { tags: 'soak' }, async () => {
  const box = await withNpmRegistry(sandbox(), 'pnpm');
  onTestFinished(() => box.registry.stop());
  const schema = { 'package.json': manifest('schema'), ...schemaCode() };
  const client = {
    'package.json': manifest('client', { dependencies: { '@shop/schema': '^1.0.0' } }),
    ...clientCode(),
  };
  box.registry.publish(schema);
  box.write({ 'mono/.gitignore': 'node_modules/\n', 'mono/pnpm-workspace.yaml': 'packages: ["*"]\n' });
  box.write({ ...inFolder('mono/schema', schema), ...inFolder('mono/client', client) });
  await box.pm('mono', 'install');
  box.initRepos('mono');
  writeWorkspace(box, { schema: { path: 'mono/schema', impacts: ['client'] }, client: { path: 'mono/client' } });
  change(box, 'mono', inFolder('schema', schemaCode({ price: 'price' })));
  expect((await check(box)).blockers).toEqual(['failed:test@client']);
});
