import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import Provider from 'oidc-provider';
import { button, expect, signIn, test } from '@/e2e/support/browser';
import { send } from '@/e2e/support/http';
import { freePort } from '@/e2e/support/nginx';
import { startTeam } from '@/e2e/support/team';
import { LIMITS } from '@/lib/system/limits';
import { startProxy } from '../fakes/proxy';
import { hasOpenssl, makeCertificate } from '../support/certificate';

const PASSWORD = 'a long enough password';

async function withPassword(page, email, password) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password', { exact: true }).fill(password);
  await button(page, 'Sign in').click();
}

test('an invited person sets a password and makes a token; their removal ends both at once', { tag: '@slow' }, async ({
  page,
  browser,
}) => {
  const team = await startTeam();
  try {
    await signIn(page, team, '/settings/people');
    const form = page.getByRole('form', { name: 'Invite a person' });
    await form.getByLabel('Name').fill('Grace & Co');
    await form.getByLabel('Email').fill('Grace@Example.com');
    await button(form, 'Invite').click();
    const link = await page.getByText('/sign-in?token=').textContent();

    const grace = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
    await grace.goto(link);
    await grace.getByLabel('New password').fill(PASSWORD);
    await button(grace, 'Set the password and sign in').click();
    await button(grace, 'Sign out').click();
    await grace.goto(link);
    await expect(grace.getByText('This link is used')).toBeVisible();

    await grace.goto(`${team.url}/settings`);
    await withPassword(grace, 'grace@example.com', 'not the password');
    await expect(grace.getByText('The email or the password is wrong.')).toBeVisible();
    await withPassword(grace, 'grace@example.com', PASSWORD);
    await grace.getByLabel('GitHub').fill('ghopper');
    await button(grace, 'Save the logins').click();
    await grace.getByRole('form', { name: 'Create a token' }).getByLabel('Name').fill('laptop');
    await button(grace, 'Create the token').click();
    const token = await grace.getByRole('note').locator('code').textContent();
    expect((await send(team, '/api/v1/account', { token })).text).toContain('ghopper');

    await expect(grace.getByRole('note')).toContainText('It expires in 90 days');
    await expect(page.getByText('/sign-in?token=')).toHaveCount(0);

    await page.reload();
    const account = page.getByRole('form', { name: 'Account of Grace & Co' });
    await account.getByText('Change or remove').click();
    await button(account, 'Remove…').click();
    await button(account, 'Go back').click();
    expect((await send(team, '/api/v1/account', { token })).text).toContain('ghopper');
    await button(account, 'Remove…').click();
    await button(page.getByRole('alertdialog', { name: 'Remove Grace & Co?' }), 'Remove').click();
    await expect(page.getByText('Revoked with them: laptop')).toBeVisible();
    expect((await send(team, '/api/v1/account', { token })).status).toBe(401);
    await grace.goto(`${team.url}/board`);
    await expect(grace).toHaveURL(/sign-in/);

    const { link: other } = await team.box.json('people add Lee --email lee@example.com', team.where);
    await grace.goto(other.url);
    await grace.getByLabel('New password').fill(PASSWORD);
    await button(grace, 'Set the password and sign in').click();
    await button(grace, 'Sign out').click();
    for (let tries = 0; tries < LIMITS.signInFailures; tries++) await withPassword(grace, 'lee@example.com', 'wrong');
    await withPassword(grace, 'lee@example.com', PASSWORD);
    await expect(grace.getByText('The sign-in rate limit is reached')).toBeVisible();

    await grace.goto((await team.box.json('people link Lee', team.where)).link.url);
    await grace.getByLabel('New password').fill(`${PASSWORD} again`);
    await button(grace, 'Set the password and sign in').click();
    await button(grace, 'Sign out').click();
    await withPassword(grace, 'lee@example.com', `${PASSWORD} again`);
    await expect(button(grace, 'Sign out')).toBeVisible();
  } finally {
    await team.close();
  }
});

/** The real provider. Its sign-in page is left out, which loads a font from elsewhere: `provider.user` signs in. */
async function startProvider(callback, { server = createServer(), origin = 'http://127.0.0.1' } = {}) {
  server.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `${origin}:${server.address().port}`;
  // As Entra ID has it, and one provider that contradicts itself.
  const vouching = {
    unverified: { email_verified: false, xms_edov: true },
    entra: { xms_edov: true },
    unowned: { xms_edov: false },
    silent: {},
  };
  const provider = { issuer, user: '', stop: () => server.close().closeAllConnections() };
  const oidc = new Provider(issuer, {
    clients: [{ client_id: 'deck', client_secret: 'secret', redirect_uris: [callback] }],
    claims: { email: ['email', 'email_verified', 'xms_edov'] },
    conformIdTokenClaims: false,
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, ...(vouching[sub] ?? { email_verified: true }) }),
    }),
  });
  const handle = oidc.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    const grant = new oidc.Grant({ accountId: provider.user, clientId: 'deck' });
    grant.addOIDCScope('openid email');
    const result = { login: { accountId: provider.user }, consent: { grantId: await grant.save() } };
    return oidc.interactionFinished(request, response, result);
  });
  return provider;
}

test('single sign-on lets in those who were invited, and nobody else', { tag: '@slow' }, async ({ page }) => {
  const port = await freePort();
  const provider = await startProvider(`http://127.0.0.1:${port}/sign-in/callback/oidc`);
  const vars = { DECK_OIDC_ISSUER: provider.issuer, DECK_OIDC_CLIENT_ID: 'deck', DECK_OIDC_CLIENT_SECRET: 'secret' };
  const team = await startTeam({ vars: { ...vars, DECK_OIDC_NAME: 'Acme' }, args: ['--port', String(port)] });
  async function signOnAs(user) {
    provider.user = user;
    await page.context().clearCookies();
    await page.goto(`${team.url}/board`);
    await page.getByRole('link', { name: 'Continue with Acme' }).click();
  }
  try {
    for (const name of ['grace', 'entra', 'unverified', 'unowned', 'silent'])
      await team.box.deck(`people add ${name} --email ${name}@example.com --role lead`, team.where);
    await signOnAs('stranger');
    await expect(page.getByText('That account is not invited')).toBeVisible();
    for (const name of ['unverified', 'unowned', 'silent']) {
      await signOnAs(name);
      await expect(page.getByText('has not verified your email address')).toBeVisible();
    }
    await signOnAs('entra');
    await expect(page.getByRole('banner').first()).toContainText('entralead');
    await signOnAs('grace');
    await expect(page).toHaveURL(`${team.url}/board`);
    await expect(page.getByRole('banner').first()).toContainText('gracelead');

    await team.box.deck('people remove grace', team.where);
    await signOnAs('grace');
    await expect(page.getByText('That account is not invited')).toBeVisible();
    expect((await team.box.json('people list', team.where)).people.map(({ name }) => name)).not.toContain('stranger');
  } finally {
    provider.stop();
    await team.close();
  }
});

test('the server reaches the provider through a proxy, over TLS', { tag: '@soak' }, async ({ box, browser }) => {
  test.skip(!hasOpenssl, 'It needs openssl.');
  // Chromium takes this name to loopback by itself.
  const host = 'id.localhost';
  makeCertificate(box.root, host);
  const [port, proxy, asked] = [await freePort(), await startProxy(), []];
  const server = createTlsServer({ key: box.read('key.pem'), cert: box.read('cert.pem') });
  server.on('request', ({ url, socket }) => asked.push({ url, from: socket.remotePort }));
  const provider = await startProvider(`http://127.0.0.1:${port}/sign-in/callback/oidc`, {
    server,
    origin: `https://${host}`,
  });
  provider.user = 'grace';
  proxy.tlsPorts.push(Number(new URL(provider.issuer).port));
  const vars = {
    ...{ DECK_OIDC_ISSUER: provider.issuer, DECK_OIDC_CLIENT_ID: 'deck', DECK_OIDC_CLIENT_SECRET: 'secret' },
    ...{ HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: box.path('cert.pem') },
  };
  const team = await startTeam({ vars, args: ['--port', String(port)] });
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  try {
    await team.box.deck('people add grace --email grace@example.com --role lead', team.where);
    const page = await context.newPage();
    await page.goto(`${team.url}/sign-in/sso`);
    await expect(page.getByRole('banner').first()).toContainText('gracelead');

    const tunnelled = asked.filter(({ from }) => proxy.onwardPorts.includes(from)).map(({ url }) => url);
    expect(tunnelled).toEqual(expect.arrayContaining(['/.well-known/openid-configuration', '/token', '/jwks']));
  } finally {
    await context.close();
    provider.stop();
    proxy.stop();
    await team.close();
  }
});
