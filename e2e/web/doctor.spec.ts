import { expect, signIn, test, withAndWithoutScripts } from '@/e2e/support/browser';

const FILE = '.deck/workspace.yaml';
const TEXT = 'repos:\n  a: { path: a, impacts: [b] }\n  b: { path: b, impacts: [c] }\n  c: { path: c }\n';

withAndWithoutScripts(() => {
  test('a cycle becomes a coupling, which the other side removes, and the trail tells it', { tag: '@slow' }, async ({
    page,
    box,
    serve,
  }) => {
    box.write({ [FILE]: TEXT });
    const server = await serve();
    await signIn(page, server, '/repos/c');
    const preview = page.getByRole('region', { name: 'Preview' });
    await page.getByLabel('Other repository').fill('a');
    await page.getByRole('button', { name: 'Preview' }).click();
    await expect(preview).toContainText('c → a → b → c');
    await page.getByRole('link', { name: 'Couple them instead' }).click();
    await expect(preview.locator('ins')).toContainText('couples: [a]');
    await page.getByRole('button', { name: 'Add the coupling' }).click();
    await page.getByRole('region', { name: 'Coupled to' }).getByRole('link', { name: 'a', exact: true }).click();
    await page.getByRole('link', { name: 'Remove: a is coupled to c' }).click();
    await page.getByRole('button', { name: 'Remove the coupling' }).click();
    await expect(preview).toBeHidden();
    expect(box.read(FILE)).toBe(TEXT);

    await page.goto(`${server.url}/activity`);
    await page.getByLabel('Kind').selectOption('edges');
    await page.getByRole('button', { name: 'Filter' }).click();
    await expect(page.getByRole('main').getByRole('listitem')).toHaveText([
      /Ada removed the coupling of a and c/,
      /Ada added the coupling of c and a/,
    ]);
  });
});

test.describe('as plain pages', () => {
  test.use({ javaScriptEnabled: false });

  test('an old form is refused, and the doctor, the shortcuts and the API follow the files', { tag: '@slow' }, async ({
    page,
    box,
    serve,
  }) => {
    box.write({ [FILE]: TEXT, '.deck/choices.yaml': 'values: { gate_level: build }\n' });
    const server = await serve();
    await signIn(page, server, '/repos/a?edge=remove&relation=impacts&other=b');
    await expect(page.getByText('no longer reaches')).toHaveCount(1);
    const newer = `${TEXT}  d: { path: d, impacts: [a] }\n`;
    box.write({ [FILE]: newer });
    await page.getByRole('button', { name: 'Remove the edge' }).click();
    await expect(page.getByText('changed since the preview')).toBeVisible();
    await expect(page.getByText('no longer reaches')).toHaveCount(2);
    expect(box.read(FILE)).toBe(newer);

    await page.goto(`${server.url}/activity?view=shortcuts`);
    await expect(page.getByRole('main').getByRole('listitem')).toHaveText([
      /gate_level is set to build.*Owner unknown/,
    ]);

    const token = await server.token('lead');
    const api = (method, path, data) =>
      page.request.fetch(`${server.url}/api/v1/${path}`, {
        method,
        data,
        headers: { authorization: `Bearer ${token}` },
      });
    expect((await api('POST', 'edges', { from: 'c', to: 'a' })).status()).toBe(409);
    expect(await (await api('DELETE', 'edges/a/b?dry_run')).json()).toMatchObject({ written: false });
    expect((await api('GET', 'doctor?net=true')).status()).toBe(400);
    expect(await (await api('GET', 'doctor')).json()).toMatchObject({ ok: false });
    expect((await (await api('GET', 'activity?person=lead')).json()).entries).toMatchObject([{ outcome: 'failed' }]);
    expect(await (await api('GET', 'activity/shortcuts')).json()).toMatchObject({ total: 1 });

    box.write({ [FILE]: 'repos:\n  a: { impacts: b }\n' });
    await page.goto(`${server.url}/doctor`);
    await expect(page.getByRole('region', { name: 'Workspace' })).toContainText('workspace.yaml:2');
    await expect(page.getByRole('main').getByRole('listitem').filter({ hasText: 'Graph' })).toContainText('Not tested');
  });
});
