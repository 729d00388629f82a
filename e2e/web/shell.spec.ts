import { expect, signIn, test } from '@/e2e/support/browser';

const WORKSPACE = { '.deck/workspace.yaml': 'repos:\n  a: { impacts: [b] }\n  b: {}\n' };
const [LIGHT, DARK] = ['rgb(255, 255, 255)', 'rgb(18, 19, 22)'];

test.describe('on a phone, without scripts', () => {
  test.use({ javaScriptEnabled: false, colorScheme: 'dark', viewport: { width: 390, height: 800 } });

  test('the menu leads to the pages and holds a theme that overrides the system', async ({ page, box, serve }) => {
    box.write(WORKSPACE);
    await signIn(page, await serve(), '/repos/a');
    await expect(page.locator('body')).toHaveCSS('background-color', DARK);
    await page.getByText('Menu').click();
    await page.getByRole('button', { name: 'Light theme' }).click();
    await expect(page.locator('body')).toHaveCSS('background-color', LIGHT);

    await page.getByText('Menu').click();
    await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name: 'Graph' }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Graph');
    await expect(page.locator('body')).toHaveCSS('background-color', LIGHT);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});

test('the heaviest page loads under 200 KB of scripts from its own origin, and prints light', async ({
  page,
  box,
  serve,
}) => {
  box.write(WORKSPACE);
  const server = await serve();
  await signIn(page, server, '/graph');
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.toJSON()));
  expect(loaded.filter(({ name }) => !name.startsWith(server.url))).toEqual([]);
  const bytes = loaded
    .filter(({ name }) => name.includes('.js'))
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(200_000);

  await page.keyboard.press('Tab');
  await expect(page.getByRole('link', { name: 'Skip to content' })).toBeInViewport();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('main')).toBeFocused();

  await page.getByRole('button', { name: 'Dark theme' }).click();
  await expect(page.locator('body')).toHaveCSS('background-color', DARK);
  await page.emulateMedia({ media: 'print' });
  await expect(page.locator('body')).toHaveCSS('background-color', LIGHT);
  await expect(page.getByRole('navigation', { name: 'Pages' })).toBeHidden();
});

test('a stranger gets every icon, and the manifest under the policy of the page', async ({ page, box, serve }) => {
  box.write(WORKSPACE);
  await page.goto(`${(await serve()).url}/sign-in`);
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send('Page.getAppManifest');
  expect(errors).toEqual([]);
  const { name, icons } = JSON.parse(data);
  expect(name).toBe('deck');

  const linked = await page.locator('link[rel$=icon]').evaluateAll((links) => links.map((link) => link.href));
  const widths = await page.evaluate(
    async (addresses) => {
      const images = addresses.map((src) => Object.assign(new Image(), { src }));
      await Promise.all(images.map((image) => image.decode()));
      return Object.fromEntries(images.map(({ src, naturalWidth }) => [new URL(src).pathname, naturalWidth]));
    },
    [...linked, ...icons.map(({ src }) => src)],
  );
  expect(widths).toEqual({
    '/favicon.ico': 32,
    '/icon.svg': expect.any(Number),
    '/apple-touch-icon.png': 180,
    '/icon-192.png': 192,
    '/icon-512.png': 512,
  });
});
