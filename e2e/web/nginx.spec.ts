import { expect, signIn, test } from '@/e2e/support/browser';
import { freePort, hasNginx, startNginx } from '@/e2e/support/nginx';
import { startTeam } from '@/e2e/support/team';
import config from '../../playwright.config';

// A name that is not deck's own, as in production. Only this browser resolves it, and to loopback.
const NAME = 'deck.test';
const { launchOptions } = config.use;

test.skip(!hasNginx, 'nginx and openssl are not both installed');
test.use({
  ignoreHTTPSErrors: true,
  launchOptions: {
    ...launchOptions,
    args: [...launchOptions.args, '--no-proxy-server', `--host-resolver-rules=MAP ${NAME} 127.0.0.1`],
  },
});

const PROXIES = {
  'the shipped server block': {},
  "nginx's defaults, which rewrite the host and buffer": {
    'proxy_set_header Host $http_host;': '',
    'proxy_set_header X-Forwarded-Proto $scheme;': '',
    'proxy_buffering off;': 'gzip on; gzip_types *; gzip_proxied any;',
  },
  'a host without its port': { 'Host $http_host': 'Host $host' },
};

test('behind nginx, forms post and pages update live at the public address', { tag: '@slow' }, async ({
  page,
  browser,
}) => {
  const [port, ownPort] = [await freePort(), await freePort()];
  const address = `https://${NAME}:${port}`;
  const team = await startTeam({ vars: { DECK_PUBLIC_URL: address }, args: ['--port', String(ownPort)] });
  const strays = [];
  page.on('request', (request) => request.url().startsWith(address) || strays.push(request.url()));
  try {
    for (const [index, [proxy, edits]] of Object.entries(PROXIES).entries()) {
      const stop = await startNginx(team.box, { port, upstream: `http://127.0.0.1:${ownPort}`, edits });
      await test.step(proxy, () => workThrough(page, browser, team, `N-${index}`)).finally(stop);
    }
    expect([team.url, strays]).toEqual([address, []]);
  } finally {
    await team.close();
  }
});

async function workThrough(page, browser, team, id) {
  await page.goto('about:blank');
  await page.context().clearCookies();
  await signIn(page, team);
  const cookies = await page.context().cookies();
  expect(cookies.filter(({ name }) => name.endsWith('session_token'))).toMatchObject([{ secure: true }]);

  // With scripts: an action that redirects.
  await page.goto(`${team.url}/board/new`);
  await page.getByLabel('Title').fill(id);
  await page.getByRole('button', { name: /^Add/ }).click();
  await page.waitForURL(`${team.url}/tasks/*`);
  const task = new URL(page.url()).pathname.split('/').at(-1);

  const listening = page.waitForResponse(/\/api\/v1\/events/);
  await page.goto(`${team.url}/settings/shares`);
  await listening;

  // Without scripts, in another browser: a plain form, whose answer holds a link.
  const plain = await browser.newContext({ javaScriptEnabled: false, storageState: { cookies, origins: [] } });
  const other = await plain.newPage();
  await other.goto(`${team.url}/bundles/${task}?share=new`);
  await other.getByLabel('Whom is it for?').fill(`Reader of ${id}`);
  await other.getByRole('button', { name: 'Make a link' }).click();
  await expect(other.getByText('/share?key=')).toContainText(`${team.url}/share?key=`);
  await plain.close();

  await expect(page.getByText(`Reader of ${id}`)).toBeVisible();
  await page.goto('about:blank');
}
