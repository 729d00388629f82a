import AxeBuilder from '@axe-core/playwright';
import { expect, signIn, test } from '@/e2e/support/browser';
import { expectVerdict, verdictOf } from '@/e2e/support/small-shop';

const manifest = (name, more = {}) => JSON.stringify({ name: `@acme/${name}`, scripts: { test: 'true' }, ...more });
const PACKAGES = {
  schema: manifest('schema'),
  api: manifest('api', { dependencies: { '@acme/schema': '*' } }),
  web: manifest('web'),
};
const press = (page, name) => page.getByRole('button', { name }).click();

async function expectNoBarrier(page) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  expect(violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))).toEqual([]);
}

/** From the link that `deck serve` prints to the first bundle, pressing only what each step offers. */
async function adopt(page, server, look = async () => {}) {
  await page.goto(server.link);
  await press(page, 'Sign in');
  await expect(page.getByRole('checkbox')).toHaveCount(3);
  await look(page);
  await press(page, 'Create the collection');
  await expect(page.getByText('The package.json of api depends on @acme/schema.')).toBeVisible();
  await look(page);
  await press(page, 'Add the ticked edges');
  await expect(page.locator('[data-from=schema][data-to=api]')).toBeAttached();
  await page.getByLabel('A change to').selectOption('api');
  await page.getByRole('combobox', { name: 'can break' }).selectOption('web');
  await press(page, 'Add this edge');
  await expect(page.locator('[data-from=api][data-to=web]')).toBeAttached();
  await page.getByRole('link', { name: 'Go on to the gate' }).click();
  await expect(page.getByLabel('Command')).toHaveValue('npm test');
  await look(page);
  await press(page, 'Add the gate');
  await expect(page.getByLabel('Task', { exact: true })).toHaveValue('ACME-7');
  await press(page, 'Run the gates');
  await page.getByRole('link', { name: 'Open the bundle' }).click();
}

test('adopting: several checkouts reach a READY bundle in the browser', async ({ page, box, serve }) => {
  for (const [name, text] of Object.entries(PACKAGES)) box.write({ [`${name}/package.json`]: text });
  box.initRepos(...Object.keys(PACKAGES));
  box.commit('schema', 'ACME-7 Add a field', { 'field.txt': '' });
  await adopt(page, await serve(), expectNoBarrier);
  await expectVerdict(page, 'READY');
  expect((await box.json('impact schema', { cwd: 'web' })).order).toEqual(['schema', 'api', 'web']);
  expect((await box.deck('doctor')).code).toBe(0);
});

test('adopting: a monorepo is READY once its collection is committed', async ({ page, box, serve }) => {
  for (const [name, text] of Object.entries(PACKAGES)) box.write({ [`packages/${name}/package.json`]: text });
  box.write({ 'package.json': '{ "workspaces": ["packages/*"] }' });
  box.initRepos('.');
  box.commit('.', 'ACME-7 Add a field', { 'packages/schema/field.txt': '' });
  await adopt(page, await serve({ cwd: 'packages/web' }));
  await expectVerdict(page, 'NOT READY');
  await expect(verdictOf(page)).toContainText(/files in schema \(deck-packs[^()]+\)\./);
  expect(box.git('.', 'status', '--porcelain')).toBe('?? deck-packs/');
  box.commit('.', 'ACME-7 Adopt deck');
  await page.reload();
  await expectVerdict(page, 'READY');
});

test('the palette finds each kind by keyboard alone', async ({ page, demo }) => {
  await signIn(page, demo.server);
  const places = {
    payments: '/repos/payments',
    'busy gateway ask': '/tasks/SHOP-102',
    push_pol: '/toggles/push_policy',
    'note appear logs': '/questions/',
  };
  for (const [text, path] of Object.entries(places)) {
    await expect(async () => {
      await page.keyboard.press('Control+k');
      await expect(page.getByRole('combobox', { name: 'Search' })).toBeFocused({ timeout: 500 });
    }).toPass();
    await page.keyboard.type(text);
    await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText(
      /Repository|Task|Toggle|Question/,
    );
    if (text === 'payments') await expectNoBarrier(page);
    await page.keyboard.press('Enter');
    await page.waitForURL((url) => url.pathname.startsWith(path));
  }
});

test('reviewing: the first screen of a bundle says whether it can merge, and leads to what did not run', async ({
  page,
  demo,
}) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await signIn(page, demo.server, '/bundles/SHOP-101');
  await expect(page.getByText('This change can merge.')).toBeInViewport();
  const leftOut = page.getByRole('link', { name: '1 gate did not run' });
  await expect(leftOut).toBeInViewport();
  await leftOut.click();
  await expect(page.getByText('it needs test_depth to be full, and it is smoke by default')).toBeInViewport();
});
