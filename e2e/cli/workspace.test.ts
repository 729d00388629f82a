import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';

const DESCRIPTOR = `repos:
  schema:
    path: libs/schema
    build_target: gen
    impacts:
      - orders
  orders: { path: orders, impacts: [qa, web], couples: [infra] }
  web: { path: web, build_target: site }
  qa: { path: qa, downstream: true, build_target: never }
  infra:
scopes:
  core: { repos: [schema, orders] }
paths: { sdk: sdk }
targets: [{ host: rig.example.com, role: rig, port: 22 }]
`;
const shop = (descriptor = DESCRIPTOR) => sandbox({ '.deck/workspace.yaml': descriptor });

test('the read commands print what scripts expect', async () => {
  const box = shop();
  const expected = {
    root: `${box.root}\n`,
    'repos --buildable-only': 'schema\norders\nweb\ninfra\n',
    '--sc core repos --verb': 'schema\tlibs/schema\tgen\norders\torders\t\n',
    'path schema': `${box.path('libs/schema')}\n`,
    'get repos.qa.downstream': 'true\n',
    'get repos.orders.impacts': '["qa","web"]\n',
    paths: `sdk\t${box.path('sdk')}\t(missing)\n`,
    targets: 'rig.example.com\trig\t\n',
    'order qa web,schema': 'schema\nweb\nqa\n',
  };
  for (const [command, stdout] of Object.entries(expected)) {
    const stderr = command === 'root' ? `from ${box.path('.deck/workspace.yaml')}\n` : '';
    expect(await box.deck(command), command).toMatchObject({ code: 0, stdout, stderr });
  }
  expect(await box.json('targets')).toEqual([{ host: 'rig.example.com', role: 'rig', port: 22 }]);
  expect(box.exists('.deck/deck.db')).toBe(false);
});

test('impact gives the reach, and --why the line of each edge', async () => {
  const box = shop();
  expect(await box.json('--scope core impact schema')).toMatchObject({
    impacted: ['orders', 'qa', 'web'],
    order: ['schema', 'orders', 'web', 'qa'],
    coupled: [],
    outside_scope: ['web', 'qa'],
    build_targets: ['gen', 'site'],
    downstream: ['qa'],
  });
  expect(await box.json('impact infra --why=web')).toMatchObject({ coupled: ['orders'], why: { reached: false } });
  const { stdout } = await box.deck('impact schema --why web');
  expect(stdout).toMatch(/schema → orders .*workspace.yaml:6\n.*orders → web .*workspace.yaml:7/);
});

test.each([
  ['impact order', 1, 'Did you mean "orders"?'],
  ['order web shema --json', 1, 'Did you mean "schema"?'],
  ['--scope cor repos', 1, 'Did you mean "core"?'],
  ['path infra', 1, 'workspace.yaml:10: infra has no path'],
  ['impact', 2, 'name a repository'],
  ['scope', 2, 'missing required argument'],
  ['setup --f', 2, 'unknown option'],
  ['impcat web', 2, 'Did you mean impact?'],
])('deck %s exits %i', async (command, code, said) => {
  expect(await shop().deck(command)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(said) });
});

test('a cycle is shown by impact, and refused by order', async () => {
  const box = shop('repos:\n  a: { impacts: [b, x] }\n  b: { impacts: [a] }\n');
  expect(await box.deck('impact a')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/unknown repository "x"[\s\S]*a → b → a/),
  });
  expect(await box.deck('order a b')).toMatchObject({ code: 1, stderr: expect.stringContaining('cycle') });
});

test('problems give the same exit code in text and JSON', async () => {
  const box = shop('packs_root: gone\nscopes: { empty: }\n');
  for (const command of ['scopes', 'scopes --json', 'packs', 'packs --json']) {
    expect(await box.deck(command), command).toMatchObject({ code: 1, stdout: expect.stringMatching(/problems/i) });
  }
});

test('large JSON arrives whole through a slow pipe', async () => {
  const box = shop(`notes: ${'x'.repeat(1_000_000)}\n`);
  const { child, done } = box.start(['get', 'notes', '--json']);
  child.stdout.once('data', async () => {
    child.stdout.pause();
    await setTimeout(200);
    child.stdout.resume();
  });
  expect(JSON.parse((await done).stdout).value).toHaveLength(1_000_000);
});

test('from a folder of checkouts to a selected scope', async () => {
  const box = sandbox();
  box.initRepos('orders', 'schema');
  const { stdout } = await box.deck('setup --packs-root ../packs');
  expect(stdout).toMatch(/Without a pack\n {2}orders and schema[\s\S]*Edges: [\s\S]*Targets: /);
  expect((await box.deck('setup --dry')).code).toBe(1);
  for (const command of [
    'pack new orders',
    'scope new shop/pay orders --title Pay',
    'scope add-repos pay schema',
    'scope select pay',
  ]) {
    expect(await box.deck(command, { cwd: '../packs' }), command).toMatchObject({ code: 0, stderr: '' });
  }
  expect(await box.json('scope pay')).toMatchObject({ title: 'Pay', repos: ['orders', 'schema'], active: true });
  expect((await box.json('packs')).packs.map(({ name }) => name)).toEqual(['shop/default', 'shop/pay', 'orders']);
});
