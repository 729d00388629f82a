import { expect, section, signIn, test } from '@/e2e/support/browser';

const SHARED = 'packs/_workspaces/all/default';
const OWN = 'packs/_repos/ledger';
const SHOP = {
  '.deck/workspace.yaml': `packs_root: packs
packs: [deck:foundations]
repos: { ledger: { path: ledger } }
scopes: { pay: { repos: [ledger] } }
`,
  [`${SHARED}/config/gates.yaml`]: 'gates:\n  - { id: lint, per_repo: exit 3 }\n',
  [`${OWN}/config/gates.yaml`]: 'gates:\n  - { id: smoke, from_level: deploy, per_repo: exit 0 }\n',
  [`${OWN}/config/toggles.yaml`]: 'toggles: [{ id: gate_level, overrides: true, default: build }]\n',
  [`${OWN}/rules/ui.md`]: '# <b>Layers</b>\n\nNo imports from `ui/`.\n',
  'packs/_workspaces/all/pay/rules/cents.md': 'Count in cents.\n',
};

test.use({ javaScriptEnabled: false });

test('shows order, overrides, cost and catches, and outlives a collision and a broken file', { tag: '@slow' }, async ({
  page,
  box,
  serve,
}) => {
  box.write(SHOP);
  box.initRepos('ledger');
  await box.deck('gate run --task T-1 --level build');
  const server = await serve();
  await signIn(page, server, '/packs');
  const order = section(page, 'Merge order').getByRole('listitem');
  await expect(order).toHaveText([
    /^1foundations.*8 rules.*\d characters/,
    /^2all\/default.*1 in 1 run/,
    /^3ledger.*never ran/,
  ]);
  await expect(section(page, 'Dormant')).toContainText('all/pay');
  await expect(section(page, 'Overrides')).toContainText('gate_levelledger overrides core');
  await expect(section(page, 'Review').getByRole('listitem')).toHaveText([/^Hintrules\/ui.md/]);

  await order.getByRole('link', { name: 'all/default' }).click();
  await section(page, 'Gates').getByRole('link', { name: 'T-1' }).click();
  await expect(page).toHaveURL(/\/runs\//);

  await page.goto(`${server.url}/repos/ledger`);
  await section(page, 'Packs').getByRole('link', { name: 'ledger' }).click();
  await expect(section(page, 'Rules')).toContainText('<b>Layers</b>');
  await expect(section(page, 'Gates')).toContainText('never ranSkipped in 1 run');
  for (const name of ['Toggles', 'Overrides']) {
    await expect(section(page, name).getByRole('link')).toHaveAttribute('href', '/toggles/gate_level');
  }

  box.write({ [`${OWN}/config/gates.yaml`]: 'gates:\n  - { id: lint, per_repo: x }\n' });
  await page.goto(`${server.url}/packs`);
  await expect(page.getByRole('main').getByRole('alert')).toContainText(`${OWN}/config/gates.yaml:2`);
  box.write({ [`${OWN}/config/gates.yaml`]: 'gates:\n  - id: a\n    timeout: soon\n' });
  await page.reload();
  await expect(order).toHaveText([/foundations/, /1 in 1 run/, /Has an error.*gates unreadable/]);
  await expect(section(page, 'Review')).toContainText(`${OWN}/config/gates.yaml:3`);
});

test('the API serves packs with a token, and schemas without', { tag: '@slow' }, async ({ request, box, serve }) => {
  box.write(SHOP);
  const server = await serve();
  const get = (path, headers = {}) => request.get(`${server.url}/api/v1/${path}`, { headers });
  const headers = { authorization: `Bearer ${await server.token()}` };
  expect(await (await get('schemas/gates.json')).json()).toEqual(await box.json('schema show gates'));
  expect((await get('schemas/gaets')).status()).toBe(404);
  expect((await get('pack-review')).status()).toBe(401);
  expect(await (await get('pack-review', headers)).json()).toEqual(await box.json('pack review'));
  expect(await (await get('packs/all%2Fdefault', headers)).json()).toMatchObject({ gates: [{ id: 'lint' }] });
  expect(await (await get('pack-sources', headers)).json()).toEqual(await box.json('pack sources'));
  expect((await get('pack-sources?into=/', headers)).status()).toBe(400);
});
