import { expect, section, signIn, test } from '@/e2e/support/browser';

const GATES = 'packs/_workspaces/all/default/config/gates.yaml';
const DESCRIPTOR = '.deck/workspace.yaml';
const SHOP = {
  [DESCRIPTOR]: `packs_root: packs
repos:
  schema: { path: schema, impacts: [ledger] }
  ledger: { path: ledger, role: Money, impacts: [api] }
  api: { path: api, impacts: [web] }
  web: { path: web }
  docs: { path: docs, couples: [ledger] }
scopes:
  core: { repos: [ledger] }
`,
  [GATES]: `gates:
  - { id: lint, per_repo: test -f README.md }
  - { id: browser, per_repo: exit 0, only_repos: [web] }
`,
  'packs/_repos/ledger/config/gates.yaml': 'gates:\n  - { id: audit, from_level: build, per_repo: exit 3 }\n',
};

test.describe('without scripts', () => {
  test.use({ javaScriptEnabled: false });

  test('shows both directions, packs, gates and runs, and outlives a broken gates file', { tag: '@slow' }, async ({
    page,
    box,
    serve,
  }) => {
    // docs is not checked out, so it is coupled only after the runs.
    box.write({ ...SHOP, [DESCRIPTOR]: SHOP[DESCRIPTOR].replace(', couples: [ledger]', '') });
    box.initRepos('schema', 'ledger', 'api', 'web');
    await box.deck('gate run --task #31 --repos ledger --level build');
    await box.deck('gate run --task #32 --repos ledger --level build --only lint');
    box.write(SHOP);
    await signIn(page, await serve(), '/repos/ledger');

    await expect(section(page, 'Impacted by')).toContainText('schemaworkspace.yaml:3');
    await expect(section(page, 'Impacts')).toContainText('apiworkspace.yaml:4Indirectly: web');
    await expect(section(page, 'Coupled to')).toContainText('docsworkspace.yaml:7');
    await expect(page.getByRole('link', { name: 'core' })).toHaveAttribute('href', '/graph?repo=ledger&scope=core');
    await expect(section(page, 'Packs').getByRole('listitem')).toHaveText([/^all\/default/, /^ledgerIts own/]);
    await expect(section(page, 'Gates').getByRole('listitem')).toHaveText([
      /^staticlint.*test -f README.md.*gates.yaml:2/,
      /^buildaudit.*exit 3/,
    ]);
    await expect(section(page, 'Recent runs')).toContainText(/#31.*lint passed.*audit failed/);
    await expect(page.getByRole('row', { name: '#32' })).toContainText(/Passed.*chosen gates only/);

    box.write({ [GATES]: 'gates:\n  - id: lint\n    timeout: soon\n' });
    await page.reload();
    await expect(section(page, 'Gates').getByRole('alert')).toContainText(`${GATES}:3`);
    await expect(section(page, 'Recent runs')).toContainText('audit failed');

    await section(page, 'Coupled to').getByRole('link', { name: 'docs', exact: true }).click();
    await expect(page.getByText('Not checked out')).toBeVisible();
    await expect(section(page, 'Recent runs')).toContainText('No gate has run here yet');
  });
});

test('an edge to an unknown name is removed on the page', { tag: '@soak' }, async ({ page, box, serve }) => {
  box.write({ '.deck/workspace.yaml': 'repos:\n  api: { path: api, impacts: [gone] }\n' });
  await signIn(page, await serve(), '/repos/api');
  await page.getByRole('link', { name: 'Remove: api impacts gone' }).click();
  await page.getByRole('button', { name: 'Remove the edge' }).click();
  await expect(section(page, 'Impacts')).toContainText('No edge leads from it.');
  expect(box.read('.deck/workspace.yaml')).not.toContain('gone');
});

test('odd names stay text and survive their links', { tag: '@soak' }, async ({ page, box, serve }) => {
  const names = ['@shop/ui', '100%', '%41', '#31', '<img src=x>'];
  box.write({
    '.deck/workspace.yaml': `repos:\n${names.map((name) => `  "${name}": { role: "<b>${name}</b>" }\n`).join('')}`,
  });
  const server = await serve();
  await signIn(page, server, '/graph');
  for (const name of names) {
    await page.getByRole('table').getByRole('link', { name, exact: true }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
    await page.reload();
    await expect(page.getByText(`<b>${name}</b>`)).toBeVisible();
    await expect(page).toHaveTitle(`${name} · deck`);
    await page.getByRole('link', { name: 'Show reach' }).click();
    await expect(page.getByRole('link', { name: `${name}, changed, step 1` })).toBeVisible();
    await expect(page.locator('main img, main b')).toHaveCount(0);
    await page.getByRole('link', { name: 'Clear' }).click();
  }
  const headers = { authorization: `Bearer ${await server.token()}` };
  const answer = await page.request.get(`${server.url}/api/v1/repos/%40shop%2Fui`, { headers });
  expect(await answer.json()).toMatchObject({ name: '@shop/ui', source: { line: 2 } });

  await page.goto(`${server.url}/repos/shop-ui`);
  await expect(page.getByRole('main').getByRole('alert')).toContainText('Did you mean "@shop/ui"?');
});
