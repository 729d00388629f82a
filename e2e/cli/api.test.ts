import { afterAll, beforeAll, expect, test } from 'vitest';
import { pathsOf, send, sql } from '../support/http';
import { Sandbox } from '../support/sandbox';
import { startServer } from '../support/server';

const IDS = ['#31', 'fix/a', '100%', '%41', '@shop/ui', 'a b?é'];

const box = new Sandbox({
  '.deck/workspace.yaml': `repos:
  schema: { path: schema, impacts: [orders] }
  orders: { path: orders }
${IDS.map((name) => `  "${name}": { path: other }`).join('\n')}
scopes:
  data: { repos: [schema] }
packs: [pack]
`,
  'pack/config/gates.yaml': 'gates:\n  - { id: unit, per_repo: "echo checked ${repo.name}" }\n',
});
let server = null;
let token = '';

const get = (path, options = {}) => send(server, `/api/v1${path}`, { token, ...options });

beforeAll(async () => {
  box.initRepos('schema', 'orders', 'other');
  server = await startServer(box);
  token = await server.token('viewer');
});

afterAll(async () => {
  const { stderr } = await server.stop();
  box.remove();
  expect(stderr).toBe('');
});

test('only health answers without a credential', async () => {
  expect((await get('/health', { token: '' })).json).toMatchObject({ status: 'ok' });
  const routes = pathsOf('route.ts').filter((path) => path !== '/api/v1/health');
  expect(routes).toContain('/api/v1/impact/schema');
  for (const path of routes) {
    const statuses = [];
    for (const method of ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']) {
      statuses.push((await send(server, path, { method })).status);
    }
    expect([path, new Set(statuses)]).toEqual([path, new Set([401, 405])]);
  }
});

test('every page sends a stranger to sign-in, and tells nothing of the workspace', async () => {
  const pages = pathsOf('page.tsx').filter((path) => path !== '/sign-in');
  expect(pages).toContain('/graph');
  for (const path of pages) {
    const page = await send(server, path);
    expect([path, page.status, page.headers.location]).toEqual([path, 307, expect.stringMatching(/^\/sign-in/)]);
    // What the client router asks for can skip the layout, so each page must check for itself.
    const flight = await send(server, `${path}?_rsc`, { headers: { rsc: '1' } });
    expect(page.text + flight.text).not.toContain('orders');
  }
});

test('token create prints the token alone, and it works until it is revoked or expires', async () => {
  const { stdout, stderr } = await box.deck('token create --name short --role ci');
  expect([stdout, stderr]).toEqual([expect.stringMatching(/^deck_[\w-]+\n$/), '']);
  const ask = async (secret) => (await get('/impact/schema', { token: secret })).json;
  expect(await ask(stdout.trim())).toMatchObject({ repo: 'schema' });

  sql(box, "update tokens set expires_at = '2020-01-01T00:00:00.000Z' where name = 'short'");
  expect(await ask(stdout.trim())).toMatchObject({ status: 401, detail: expect.stringContaining('expired') });

  const agent = await server.token('agent');
  await box.deck('token revoke agent');
  expect(await ask(agent)).toMatchObject({ status: 401, detail: expect.stringContaining('revoked') });
  expect(await ask('deck_unknown')).toMatchObject({ status: 401, code: 'unauthenticated' });
  expect((await box.deck('token list')).stdout).toMatch(/short +ci +Ada +expired/);
});

test.each([
  ['/impact/schema', 'impact schema'],
  ['/impact/schema?why=orders', 'impact schema --why orders'],
  ['/impact/schema?scope=data', '--scope data impact schema'],
  ['/order?repos=orders,schema', 'order orders schema'],
  ['/order?repos=orders&repos=schema', 'order orders schema'],
])('%s is the JSON of deck %s', async (path, command) => {
  expect((await get(path)).json).toEqual(await box.json(command));
});

test.each(IDS)('the name %s survives a URL', async (id) => {
  expect((await get(`/impact/${encodeURIComponent(id)}`)).json).toMatchObject({ repo: id });
});

test.each([
  ['GET', '/impact/shema', 404, 'not_found', 'Did you mean "schema"'],
  ['GET', '/impact/schema?wyh=orders', 400, 'invalid_input', 'Did you mean "why"'],
  ['GET', '/impact/schema?why=a&why=b', 400, 'invalid_input', 'once'],
  ['GET', '/impact/schema?scope=date', 404, 'not_found', 'Did you mean "data"'],
  ['GET', '/impact/100%', 400, 'invalid_input', '100%25'],
  ['GET', '/order', 400, 'invalid_input', 'repos'],
  ['GET', '/nothing/here', 404, 'not_found', 'docs/api.md'],
  ['DELETE', '/impact/schema', 405, 'method_not_allowed', 'GET'],
])('%s %s is a %i problem', async (method, path, status, code, next) => {
  const response = await get(path, { method });
  expect([response.status, response.headers['content-type']]).toEqual([status, 'application/problem+json']);
  expect(response.json).toMatchObject({ status, code, next: expect.stringContaining(next) });
});
