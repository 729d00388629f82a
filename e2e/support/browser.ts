import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { fillWithDemo } from './demo';
import { Sandbox } from './sandbox';
import { startServer } from './server';

export { expect };

export const section = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Signs in as a person would, then opens `path`. */
export async function signIn(page, server, path = undefined) {
  await page.goto(await server.nextLink());
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.waitForURL((url) => url.pathname !== '/sign-in');
  if (path) await page.goto(server.url + path);
}

/** Adds to `faults` each uncaught error of a page, and whatever its content security policy refuses. */
export async function watchForFaults(page, faults) {
  page.on('pageerror', ({ message }) => faults.push(`${page.url()}: ${message}`));
  await page.exposeFunction('noteViolation', (what) => faults.push(`${page.url()}: refused ${what}`));
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) =>
      noteViolation(`${event.effectiveDirective} ${event.blockedURI}`),
    ),
  );
}

/** React marks each element that it has taken over. */
export const expectHydrated = (page) =>
  expect.poll(() => page.evaluate(() => Object.keys(document.querySelector('main')).join())).toContain('__reactFiber');

/** Fills a sandbox with the demo. Run alone, Playwright keeps it in the folder that it empties at the start. */
export const copyDemo = (box, { project: { outputDir } } = base.info()) =>
  fillWithDemo(box, process.env.DECK_TEST_DEMO ?? join(outputDir, 'demo'));

/**
 * `box` is an empty sandbox, and `serve()` starts the production build on it. Both end with the test.
 *
 *     box.write({ '.deck/workspace.yaml': '…' });
 *     await signIn(page, await serve(), '/graph');
 *
 * `demo` is the demo's `box` and `server`, one copy for each worker. Only read it: a test that writes calls `copyDemo`.
 */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    box.remove();
  },
  serve: async ({ box }, use) => {
    const servers = [];
    await use(async (options = {}) => {
      servers.push(await startServer(box, options));
      return servers.at(-1);
    });
    await Promise.all(servers.map((server) => server.stop()));
  },
  demo: [
    // biome-ignore lint/correctness/noEmptyPattern: as above.
    async ({}, use, workerInfo) => {
      const box = new Sandbox();
      await copyDemo(box, workerInfo);
      const server = await startServer(box);
      await use({ box, server });
      await server.stop();
      box.remove();
    },
    { scope: 'worker', timeout: 240_000 },
  ],
});

/** Declares tests twice. The second pass, without scripts, is in the slow suite, or for a slow test in the soak. */
export function withAndWithoutScripts(declareTests) {
  test.describe('with scripts', () => declareTests(true));
  test.describe('without scripts', { tag: '@slow' }, () => {
    test.use({ javaScriptEnabled: false });
    declareTests(false);
  });
}
