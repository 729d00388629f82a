import { afterAll, beforeAll, expect, test } from 'vitest';
import { pathsOf, send, sql } from '../support/http';
import { Sandbox } from '../support/sandbox';
import { startServer } from '../support/server';

const IDS = ['#31', 'fix/a', '100%', '%41', '@shop/ui', 'a b?é'];

const FILES = {
  '.deck/workspace.yaml': `repos:
  schema: { path: schema, impacts: [orders] }
  orders: { path: orders }
${IDS.map((name) => `  "${name}": { path: other }`).join('\n')}
scopes:
  data: { repos: [schema] }
packs: [pack]
`,
  'pack/config/gates.yaml': 'gates:\n  - { id: unit, per_repo: "echo checked ${repo.name}" }\n',
};
let box = null;
let server = null;
let token = '';

// A route outside /api is a download of the dashboard, and is guarded as a page is.
const DOWNLOADS = pathsOf('route.ts');

const get = (path, options = {}) => send(server, `/api/v1${path}`, { token, ...options });

beforeAll(async () => {
  box = new Sandbox(FILES);
  box.initRepos('schema', 'orders', 'other');
  box.commit('schema', 'T-1 Change the schema', { 'order.txt': 'id' });
  await box.deck('gate run --task T-1 --repos schema');
  server = await startServer(box);
  token = await server.token('viewer');
});

afterAll(async () => {
  const { stderr } = await server.stop();
  box.remove();
  expect(stderr).toBe('');
});

test('every page sends a stranger to sign-in, and tells nothing of the workspace', async () => {
  const pages = [...pathsOf('page.tsx'), ...DOWNLOADS].filter((path) => !['/sign-in', '/share'].includes(path));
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
  ['/workspace', 'info'],
  ['/repos', 'repos'],
  ['/repos?downstream_only=true', 'repos --downstream-only'],
  ['/targets', 'targets'],
  ['/scopes', 'scopes'],
  ['/scopes/data', 'scope data'],
  ['/packs', 'packs'],
  ['/toggles?group=quality&repo=schema', 'toggle --repo schema list --group quality'],
  ['/toggles/gate_level', 'toggle explain gate_level'],
  ['/gates?repos=orders&level=static', 'gate list --repos orders --level static'],
  ['/gates/report/T-1', 'gate report --task T-1'],
  ['/bundles/T-1', 'bundle --task T-1'],
])('%s is the JSON of deck %s', async (path, command) => {
  // Each look at the checkouts has its own time.
  const timeless = (value) => JSON.stringify(value, null, 1).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'time');
  expect(timeless((await get(path)).json)).toBe(timeless(await box.json(command)));
});

test.each(IDS)('the name %s survives a URL', async (id) => {
  expect((await get(`/impact/${encodeURIComponent(id)}`)).json).toMatchObject({ repo: id });
  expect((await get(`/bundles/${encodeURIComponent(id)}`)).json).toMatchObject({ task: { id } });
});

test('the routes that have no command answer too', async () => {
  const { runs } = (await get('/runs?task=T-1&limit=1')).json;
  expect(runs).toMatchObject([{ task: 'T-1', status: 'passed' }]);
  expect((await get(`/runs/${runs[0].id}`)).json).toMatchObject({ covered_repos: ['schema', 'orders'] });
  const log = (part) => get(`/runs/${runs[0].id}/log${part}check=unit%40orders`);
  for (const part of ['?', '/raw?', '/search?q=checked+orders&'])
    expect((await log(part)).text).toContain('checked orders');
  expect((await get('/bundles')).json.bundles).toMatchObject([{ task: { id: 'T-1' }, verdict: { ready: true } }]);
  expect((await get('/repos/orders')).json).toMatchObject({ upstream: ['schema'] });
  expect((await get('/graph?repos=schema&page=1')).text).toContain('orders');
});

test('a lead may waive and withdraw, under the name of the token, and no other role may', async () => {
  box.commit('orders', 'fix/b Change the orders', { 'cart.txt': 'sum' });
  await box.deck('gate run --task fix/b --repos schema');
  box.commit('orders', 'fix/b Change them again', { 'cart.txt': 'total' });
  const waivers = '/bundles/fix%2Fb/waivers';
  const body = { blocker: 'stale:unit@orders', reason: 'Only a word changed.' };
  const lead = await server.token('lead');
  const post = (options) => get(waivers, { method: 'POST', token: lead, body, ...options });

  for (const role of ['viewer', 'member', 'ci', 'agent']) {
    expect((await post({ token: await server.token(role) })).json).toMatchObject({ status: 403, code: 'forbidden' });
  }
  expect((await post({ body: '{"blocker":' })).json).toMatchObject({ status: 400, code: 'invalid_input' });
  expect((await post({ body: { ...body, actor: 'Ada' } })).json.detail).toContain('no field "actor"');
  const chunked = { 'transfer-encoding': 'chunked' };
  expect((await post({ headers: chunked, body: ' '.repeat(1024 * 1024 + 1) })).json).toMatchObject({ status: 413 });

  expect((await post()).json.verdict).toMatchObject({ ready: true, waivers: [{ actor: 'lead' }] });
  expect((await post()).status).toBe(409);
  const withdrawn = await get(`${waivers}/${encodeURIComponent(body.blocker)}`, { method: 'DELETE', token: lead });
  expect(withdrawn.json.verdict).toMatchObject({ ready: false, waivers: [] });
});

test.each([
  ['GET', '/impact/shema', 404, 'not_found', 'Did you mean "schema"'],
  ['GET', '/impact/schema?wyh=orders', 400, 'invalid_input', 'Did you mean "why"'],
  ['GET', '/impact/schema?why=a&why=b', 400, 'invalid_input', 'once'],
  ['GET', '/impact/schema?scope=date', 404, 'not_found', 'Did you mean "data"'],
  ['GET', '/impact/100%', 400, 'invalid_input', '100%25'],
  ['GET', '/order', 400, 'invalid_input', 'Correct it', '"repos" is not valid'],
  ['GET', '/runs?limit=many', 400, 'invalid_input', 'Correct it', '"limit" is not valid'],
  ['GET', '/nothing/here', 404, 'not_found', 'openapi.json'],
  ['DELETE', '/impact/schema', 405, 'method_not_allowed', 'GET'],
])('%s %s is a %i problem', async (method, path, status, code, next, detail = '') => {
  const response = await get(path, { method });
  expect([response.status, response.headers['content-type']]).toEqual([status, 'application/problem+json']);
  expect(response.json).toMatchObject({
    status,
    code,
    next: expect.stringContaining(next),
    detail: expect.stringContaining(detail),
  });
});
