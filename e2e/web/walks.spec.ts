import AxeBuilder from '@axe-core/playwright';
import { expect, signIn, test } from '@/e2e/support/browser';
import { expectVerdict } from '@/e2e/support/small-shop';

const manifest = (name, more = {}) =>
  JSON.stringify({ name: `@acme/${name}`, scripts: { test: 'node --version' }, ...more });
const PACKAGES = {
  schema: manifest('schema'),
  api: manifest('api', { dependencies: { '@acme/schema': 'file:../schema' } }),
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

const follow = (page, name) => page.getByRole('link', { name }).click();
const result = (page) => page.getByRole('region', { name: 'Result' });

async function arrive(page, server) {
  await page.goto(server.link);
  await press(page, 'Sign in');
}

test('adopting: a newcomer on main mends each mistake, and ends on gates that pass', { tag: '@slow' }, async ({
  page,
  box,
  serve,
}) => {
  test.slow();
  const command = page.getByRole('textbox', { name: 'Command' });
  for (const [name, text] of Object.entries(PACKAGES)) box.write({ [`${name}/package.json`]: text });
  box.initRepos(...Object.keys(PACKAGES));
  await arrive(page, await serve());
  await expect(page.getByRole('checkbox')).toHaveCount(3);
  await page.getByLabel('Folder of the collection').fill('api/packs');
  await press(page, 'Save and go on');
  await expect(page.getByText('This folder lies in the repository api')).toBeVisible();
  await expectNoBarrier(page);
  await page.getByLabel('Folder of the collection').fill('packs');
  await press(page, 'Save and go on');

  await press(page, 'Add the ticked edges');
  await expect(page.locator('[data-from=schema][data-to=api]')).toBeAttached();
  await page.getByLabel('A change to').selectOption('api');
  await page.getByLabel('Other repository').selectOption('schema');
  await press(page, 'Add this edge');
  await press(page, 'Couple them instead');
  await press(page, 'Remove: api is coupled to schema');
  await expect(page.getByRole('checkbox', { name: 'schema can break api' })).toBeChecked();
  await expectNoBarrier(page);
  await press(page, 'Add the ticked edges');
  await expect(page.locator('[data-from=schema][data-to=api]')).toBeAttached();

  await follow(page, 'Overview');
  await follow(page, 'Go on with the set-up');
  await expect(page.getByRole('checkbox', { name: 'npm-test' })).toBeChecked();
  await expectNoBarrier(page);
  await follow(page, 'Add a gate by hand');
  await command.fill('tuoch report.xml');
  await press(page, 'Add the gate');
  await press(page, 'Run the gates');
  await expect(result(page)).toContainText('tuoch is not installed');
  await follow(page, 'Correct the gate');
  await command.fill('touch report.xml');
  await expectNoBarrier(page);
  await press(page, 'Save the gate');
  await press(page, 'Run again');
  await press(page, 'Make it an output, and run again');
  await expect(result(page)).toContainText('Your gates pass on main');
  await expect(page.getByRole('region', { name: 'Make a first change' })).toBeVisible();
  await expectNoBarrier(page);

  await follow(page, 'Go to the overview');
  await expect(page.getByRole('heading', { name: 'On the board' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText(/NOT READY|not finished/);
  expect((await box.json('impact schema', { cwd: 'web' })).order).toEqual(['schema', 'api']);
  expect((await box.deck('doctor')).code).toBe(0);
});

test("adopting: a monorepo on a branch ends on that branch's verdict", async ({ page, box, serve }) => {
  for (const [name, text] of Object.entries(PACKAGES)) box.write({ [`packages/${name}/package.json`]: text });
  box.write({ 'package.json': '{ "workspaces": ["packages/*"] }' });
  box.initRepos('.');
  box.git('.', 'switch', '--quiet', '--create', 'add-a-field');
  box.commit('.', 'Add a field', { 'packages/schema/field.txt': '' });
  await arrive(page, await serve({ cwd: 'packages/web' }));
  await press(page, 'Save and go on');
  await press(page, 'Add the ticked edges');
  await follow(page, 'Go on to the gates');
  await press(page, 'Add what is ticked');
  await press(page, 'Run the gates');
  await follow(page, 'Open the bundle');
  await expect(page).toHaveURL(/\/bundles\/add-a-field$/);
  await expectVerdict(page, 'READY');
  expect(box.git('.', 'status', '--porcelain')).toBe('');
});

test('the palette finds each kind by keyboard alone', { tag: '@slow' }, async ({ page, demo }) => {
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
