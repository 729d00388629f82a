import { copyDemo, expect, section, signIn, test } from '@/e2e/support/browser';
import { expectVerdict, verdictOf } from '@/e2e/support/small-shop';

const slow = { tag: '@slow' };
const [TASK, BUNDLE] = ['SHOP-112', '/bundles/SHOP-112'];
const LAYER = 'packs/_workspaces/shop/default';
const edit = (box, file, from, to) => box.write({ [file]: box.read(file).replace(from, to) });
const fact = (scope, label) => scope.getByRole('term').filter({ hasText: label }).locator('+ dd');

test('a consumer fails linked, and once it is adapted waits for the release', slow, async ({ page, box, serve }) => {
  await copyDemo(box);
  const server = await serve();
  await signIn(page, server, BUNDLE);
  await expect(fact(verdictOf(page), 'From a clean checkout')).toHaveText('4 of 4 results');
  await expect(section(page, 'Where the results came from')).toContainText(
    /linked to @shop\/money\s*syntax and unit in invoices\s*invoices got @shop\/money 1.0.0 from money: node_modules/,
  );
  await section(page, 'What stands in the way').getByRole('link', { name: 'See the log' }).click();
  await expect(fact(page, 'Why on the stage')).toHaveText('invoices must be linked to money');
  await expect(fact(section(page, 'Log'), 'Linked')).toContainText('@shop/money 1.0.0');
  await expect(fact(section(page, 'Log'), 'Clean checkout')).toContainText(/npm \d/);

  box.git('invoices', 'switch', '-qc', `${TASK}-rename`);
  edit(box, 'invoices/index.mjs', 'formatCents', 'formatPrice');
  box.git('invoices', 'commit', '-qam', `${TASK} Follow the rename`);
  await box.deck(`gate run --task ${TASK} --stale`);
  await page.goto(server.url + BUNDLE);
  await expectVerdict(page, 'PENDING');
  await expect(verdictOf(page)).toContainText('Do not merge invoices before the release.');
  await expect(section(page, 'What was checked')).toContainText('only linked');
  await section(page, 'What stands in the way').getByRole('link', { name: 'See the log' }).click();
  await expect(fact(section(page, 'Log'), 'With the versions that it pins')).toContainText('Passes only linked');

  await page.goto(server.url + BUNDLE);
  await page.getByRole('link', { name: 'Share' }).click();
  await page.getByRole('button', { name: 'Make a link' }).click();
  const shared = await page.goto(await page.getByText('/share?key=').innerText());
  await expect(section(page, 'Where the results came from')).toContainText('Passes only linked: unit in invoices');
  expect(await shared.text()).not.toContain(box.path('..'));
});

test(
  'a lead adds a missing edge from the bundle, and reads why an install failed',
  slow,
  async ({ page, box, serve }) => {
    await copyDemo(box);
    const prepare = 'echo Asking the mirror; echo It is down; exit 3';
    edit(box, `${LAYER}/workspace.yaml`, '    impacts: [invoices]\n', '');
    edit(
      box,
      `${LAYER}/workspace.yaml`,
      'path: invoices\n',
      `$&    prepare: ${prepare}\n    not_impacted_by: { catalog: Only its fixtures }\n`,
    );
    box.commit('packs', 'Drop an edge', {
      [`${LAYER}/config/ecosystems.yaml`]: 'ecosystems: [{ id: npm, overrides: true, versions: echo npm 1 }]\n',
    });
    const server = await serve();
    await signIn(page, server, BUNDLE);
    await page.getByRole('link', { name: 'Add the edge from money to invoices' }).click();
    await expect(fact(page, 'Prepares a clean checkout with')).toHaveText(prepare);
    await expect(section(page, 'Not impacted by')).toContainText('catalog: Only its fixtures');
    await section(page, 'Preview').getByRole('button', { name: /^Add/ }).click();
    await expect(section(page, 'Impacted by')).toContainText('money');

    box.commit('money', `${TASK} Add a note`, { 'index.mjs': `${box.read('money/index.mjs')}// A note.\n` });
    await box.deck(`gate run --task ${TASK}`);
    await page.goto(server.url + BUNDLE);
    await expect(section(page, 'What stands in the way')).toContainText('invoices could not be prepared');
    await expect(page.getByText('Edge missing')).toHaveCount(0);
    await section(page, 'What stands in the way').getByRole('link', { name: 'See the run' }).first().click();
    await expect(section(page, 'Log')).toContainText('Asking the mirror');
    await expect(section(page, 'Log')).toContainText('and mend the cause');
    await expect(fact(section(page, 'Log'), 'Needs a link to')).toHaveText('@shop/money 1.0.0');

    const { packs } = await box.json('pack review');
    await page.goto(`${server.url}/packs/${encodeURIComponent(packs.find(({ path }) => path.endsWith(LAYER)).id)}`);
    await expect(section(page, 'Ecosystems')).toContainText(/npm\s*Overrides\s*versions\s*echo npm 1/);
  },
);
