import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/fixtures';
import { listen, send } from '../support/http';
import { startServer } from '../support/server';

const DESCRIPTOR = '.deck/workspace.yaml';
const SHOP = `repos:
  schema: { path: schema, impacts: [orders] }
  orders: { path: orders }
scopes:
  data: { repos: [schema] }
`;

async function serve(box, options = {}) {
  const server = await startServer(box, options);
  onTestFinished(() => server.stop());
  return server;
}

const until = (read) => expect.poll(read, { timeout: 20_000 });

test.each(['SIGTERM', 'SIGINT'])('%s ends open streams and stops the server cleanly', async (signal) => {
  const box = sandbox({ [DESCRIPTOR]: SHOP });
  const server = await serve(box);
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:[1-9]\d+$/);
  const stream = await listen(server, await server.token());

  expect(await server.stop(signal)).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/^deck is/) });
  await stream.ended;
  expect(readdirSync(box.root)).toEqual(['.deck']);
  expect(await box.deck('sign-in')).toMatchObject({ code: 1, stderr: expect.stringContaining('deck serve') });
});

test('what would not work is refused before serving, with the way out', async () => {
  const box = sandbox({ [DESCRIPTOR]: SHOP });
  const server = await serve(box);
  const refusals = [
    [`serve --port ${new URL(server.url).port}`, {}, 1, '--port'],
    ['serve --port 0 --keep-logs 30d', {}, 1, 'whole number of days'],
    ['serve --port 70000', {}, 2, '0 to 65535'],
    ['--scope date serve --port 0', {}, 1, 'Did you mean "data"'],
    ['serve --port 0', { cwd: box.home }, 1, 'deck setup'],
    ['serve --port 0', { vars: { DECK_PUBLIC_URL: 'deck.example.com' } }, 1, 'with a scheme'],
  ];
  for (const [args, where, code, said] of refusals) {
    expect(await box.deck(args, where)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(said) });
  }

  await server.stop('SIGKILL');
  expect((await box.deck('sign-in')).stderr).toContain('No dashboard is serving');
});

test('foreign hosts and cross-origin writes are refused', async () => {
  const box = sandbox({ [DESCRIPTOR]: SHOP });
  const server = await serve(box);
  const health = (options) => send(server, '/api/v1/health', options);

  const foreign = await health({ headers: { host: 'deck.example.com' } });
  expect(foreign.json).toMatchObject({ status: 403, next: expect.stringContaining('DECK_PUBLIC_URL') });
  expect((await health({ headers: { host: 'localhost:8080' } })).status).toBe(200);
  const crossOrigin = await send(server, '/sign-in', { method: 'POST', headers: { origin: 'http://127.0.0.1:1' } });
  expect(crossOrigin.json).toMatchObject({ status: 403, detail: expect.stringContaining('may not write') });
  expect((await health({ method: 'POST', headers: { origin: server.url } })).status).toBe(405);
});

test('the server keeps its workspace and scope when another is selected', async () => {
  const box = sandbox({ [DESCRIPTOR]: SHOP, '../other/.deck/workspace.yaml': 'repos: { ledger: { path: . } }' });
  const select = (name, root) =>
    box.write({ '../home/.deck/selected': `${name}/default`, [`../home/.deck/workspaces/${name}/machine.yaml`]: root });
  select('shop', `root: ${box.root}\ndescriptor: ${DESCRIPTOR}`);
  const server = await serve(box, { cwd: box.dir, args: ['--scope', 'data', 'serve', '--port', '0'] });
  const token = await server.token();

  select('other', `root: ${box.path('../other')}\ndescriptor: ${DESCRIPTOR}`);
  expect((await box.deck('impact schema', { cwd: box.dir })).stderr).toContain('Unknown repository');
  const { json } = await send(server, '/api/v1/impact/schema', { token });
  expect(json).toMatchObject({ scope: 'data', outside_scope: ['orders'] });
});

test('the stream tells of records and of edits, through a broken descriptor, until its token is revoked', async () => {
  const box = sandbox({ [DESCRIPTOR]: 'repos:\n  schema: [' });
  const server = await serve(box);
  const token = await server.token();
  const stream = await listen(server, token);
  expect(stream.response.headers.get('content-encoding')).toBeNull();
  const subjects = () => stream.changes().map(({ subject }) => subject);

  const broken = await send(server, '/api/v1/impact/schema', { token });
  expect(broken.json).toMatchObject({ status: 500, code: 'invalid_file', source: { file: box.path(DESCRIPTOR) } });
  expect(subjects()).toEqual([]);

  box.write({ [DESCRIPTOR]: `${SHOP}packs_root: [packs]\n` });
  await until(subjects).toContain(box.path(DESCRIPTOR));
  expect((await send(server, '/api/v1/impact/schema', { token })).json.order).toEqual(['schema', 'orders']);

  const gates = 'packs/_repos/schema/config/gates.yaml';
  box.write({ [gates]: 'gates: []' });
  await until(subjects).toContain(box.path(gates));

  const before = Date.now();
  const other = await server.token('ci');
  await until(stream.changes).toContainEqual(expect.objectContaining({ kind: 'token.create', subject: 'ci' }));
  const late = await listen(server, other, `?since=${before}`);
  await until(late.changes).toMatchObject([{ kind: 'token.create' }]);

  await box.deck('token revoke viewer');
  await stream.ended;
  expect(stream.seen.text).not.toContain('token.revoke');
  await until(late.changes).toContainEqual(expect.objectContaining({ kind: 'token.revoke' }));
});
