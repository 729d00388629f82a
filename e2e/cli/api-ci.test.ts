// @module-tag slow

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { exportRuns } from '@/lib/operations/gates/report';
import { runGates } from '@/lib/operations/gates/run';
import { ROUTES } from '@/lib/server/api/routes';
import { callIn } from '../support/fixtures';
import { listen, send } from '../support/http';
import { contractOf } from '../support/openapi';
import { DECK_BIN, PACKAGE_ROOT } from '../support/sandbox';
import { startTeam, TEAM_LAYER } from '../support/team';

const RECIPES = [...readFileSync(`${PACKAGE_ROOT}/docs/api.md`, 'utf8').matchAll(/```sh\n(.*?)```/gs)].map(
  ([, text]) => text,
);
const MIB = 1024 * 1024;

let [team, runner, token, document, contract] = [];

const api = (path, options = {}) => send(team, `/api/v1${path}`, { token, ...options });
const post = (path, body, options = {}) => api(path, { method: 'POST', body, ...options });
const verdictOf = async (task) => (await api(`/bundles/${task}/verdict`)).json;

/** Runs the manual's recipe that holds these words, in the runner's checkout. */
function recipe(words, task, vars = { DECK_SERVER: team.url, DECK_TOKEN: token }) {
  const env = { ...runner.vars, PATH: `${runner.path('bin')}:${runner.vars.PATH}`, TASK: task, ...vars };
  const script = RECIPES.find((text) => text.includes(words));
  return new Promise((resolve) => {
    execFile('sh', ['-ec', script], { cwd: runner.path('lib'), env }, (error, stdout) =>
      resolve({ code: error?.code ?? 0, stdout }),
    );
  });
}

async function evidenceOf(task) {
  runner.commit('lib', `${task} Change it`, { 'code.txt': `${Math.random()}` });
  await callIn(runner, runGates, { task, repos: ['lib'] });
  return callIn(runner, exportRuns, { task });
}

beforeAll(async () => {
  const gates = 'gates:\n  - { id: unit, from_level: static, per_repo: "echo checked ${repo.name}" }\n';
  team = await startTeam({ files: { [`${TEAM_LAYER}/config/gates.yaml`]: gates } });
  token = await team.token('ci');
  runner = team.laptop();
  runner.write({
    'lib/.gitignore': 'evidence.json\nbadge.svg\n',
    'bin/deck': `#!/bin/sh\nexec "${process.execPath}" "${DECK_BIN}" "$@"\n`,
  });
  chmodSync(runner.path('bin/deck'), 0o755);
  runner.initRepos('lib', 'api', 'web');
  document = (await api('/openapi.json', { token: '' })).json;
  contract = contractOf(document);
});

afterAll(async () => {
  runner.remove();
  await team.close();
});

test('the built document has every route that the source declares, with its roles', () => {
  expect(Object.keys(document.paths)).toEqual([...new Set(ROUTES.map(({ path }) => path))]);
  expect(document.paths['/bundles/{task}/waivers'].post.security).toEqual([{ token: ['lead'] }, { token: ['admin'] }]);
});

test("the manual's recipes send a run, ask for the verdict and fetch a badge, and open pages hear of it", async () => {
  const stream = await listen(team, token);
  stream.ended.catch(() => {});
  expect(await recipe('require=ready', 'A-1')).toMatchObject({ code: 22 });
  await recipe('badge.svg', 'A-1');
  expect(runner.read('lib/badge.svg')).toContain('A-1: unknown');

  runner.commit('lib', 'A-1 Add refunds', { 'code.txt': 'refunds' });
  runner.commit('api', 'A-1 Call them', { 'code.txt': 'refunds' });
  runner.commit('web', 'A-1 Show them', { 'code.txt': 'refunds' });
  expect(await recipe('gate export', 'A-1', {})).toMatchObject({ code: 0 });
  expect(contract.body('post', '/evidence', JSON.parse(runner.read('lib/evidence.json')))).toEqual([]);
  const [run] = JSON.parse((await recipe('@evidence.json', 'A-1')).stdout).runs;
  expect(run.added).toBe(5);
  expect(JSON.parse((await recipe('@evidence.json', 'A-1')).stdout).runs).toEqual([{ id: run.id, added: 0 }]);
  expect((await api('/runs?task=A-1')).json.runs).toMatchObject([{ origin: 'ci', status: 'passed' }]);
  expect((await api(`/runs/${run.id}/log/raw?check=unit@web`)).text).toContain('checked web');

  expect(await recipe('require=ready', 'A-1')).toMatchObject({ code: 0 });
  await recipe('badge.svg', 'A-1');
  expect(runner.read('lib/badge.svg')).toContain('A-1: READY');
  await vi.waitFor(
    () =>
      expect(stream.changes().map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['reports.changed', 'runs.ended']),
      ),
    20_000,
  );

  runner.commit('lib', 'A-1 Unverified', { 'code.txt': 'more' });
  expect(await recipe('require=ready', 'A-1')).toMatchObject({
    code: 22,
    stdout: expect.stringContaining('is not about'),
  });
});

test('no slip in the address lets the recipe for a verdict pass', async () => {
  const sloppy = { DECK_SERVER: `${team.url}/`, DECK_TOKEN: token };
  expect(await recipe('require=ready', 'A-0', sloppy)).toMatchObject({
    code: 22,
    stdout: expect.stringContaining('A-0'),
  });
  for (const task of ['', '#31'])
    expect(await recipe('require=ready', task)).toMatchObject({
      code: 22,
      stdout: expect.stringContaining('empty part'),
    });

  const proxy = createServer((_, response) => response.writeHead(302, { location: '/log-in' }).end());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const redirected = await recipe('require=ready', 'A-0', { DECK_SERVER: `http://127.0.0.1:${proxy.address().port}` });
  proxy.close();
  expect(redirected.code).toBe(47);
});

test('a badge link opens one verdict without a token, uncached, until it is revoked', async () => {
  await team.box.deck(['board', 'new', 'Escape it', '--id', '<b>&'], team.where);
  const { url, path } = (await api('/bundles/%3Cb%3E%26/badge/link', { method: 'PUT' })).json;
  expect((await team.box.deck(['badge', '--task', '<b>&'], team.where)).stdout).toBe(`${url}\n`);
  expect(url).toBe(team.url + path);
  const badge = await send(team, path);
  expect(badge.headers).toMatchObject({
    'content-type': 'image/svg+xml; charset=utf-8',
    'cache-control': expect.stringContaining('no-cache'),
  });
  expect(badge.text).toContain('&lt;b&gt;&amp;: NOT READY');
  expect((await api('/bundles', { token: path.match(/([\w-]+)\.svg/)[1] })).status).toBe(401);
  await team.box.deck(['badge', '--task', '<b>&', '--revoke'], team.where);
  expect((await send(team, path)).status).toBe(404);
});

test('a document that comes late does not turn the verdict back to older code', async () => {
  const early = await evidenceOf('B-1');
  runner.commit('lib', 'B-1 Not verified', { 'code.txt': 'later' });
  const { sightings } = await callIn(runner, exportRuns, { task: 'B-1' });
  expect((await post('/bundles/B-1/reports', { sightings })).json).toEqual({ changed: true });
  expect((await post('/evidence', early)).json.outdated).toContain('lib');
  expect((await verdictOf('B-1')).blockers.map(({ id }) => id)).toContain('stale:unit@lib');
  expect((await post('/evidence', { ...early, task: 'B-2' })).json).toMatchObject({ status: 400 });
});

test.each([
  ['no snapshot', 'C-1', { snapshot: '' }],
  ['no snapshot and an unknown repository', 'C-2', { snapshot: '', repo: 'nowhere' }],
  ['no definition', 'C-3', { definition: '' }],
])('a pass with %s is stored, and does not count', async (_, task, changes) => {
  const { sightings, runs } = await evidenceOf(task);
  const [{ start, snapshots, results, end }] = runs;
  await post(`/bundles/${task}/reports`, { sightings });
  const rows = { id: start.id, start, snapshots, results: results.map((result) => ({ ...result, ...changes })), end };
  expect((await post('/runs', rows)).json).toEqual({ added: 5 });
  expect((await api(`/bundles/${task}`)).json).toMatchObject({
    verdict: { ready: false },
    verification: { passed: 0 },
  });
});

test('the start of a run over 1,000 units fits, and a body past a limit is refused by its name', async () => {
  const [{ start }] = (await evidenceOf('D-1')).runs;
  const [gate] = start.gates;
  const checks = Array.from({ length: 1000 }, (_, unit) => ({
    ...gate.checks[0],
    key: `unit@u${unit}`,
    repo: `u${unit}`,
  }));
  const big = JSON.stringify({ id: 'big', start: { ...start, gates: Array(20).fill({ ...gate, checks }) } });
  expect(big.length).toBeGreaterThan(MIB);
  expect((await post('/runs', big)).json).toEqual({ added: 1 });

  const refusal = async (path, body, headers = {}) => (await post(path, body, { headers })).json;
  const past = (words) => ({ status: 413, code: 'limit', detail: expect.stringContaining(words) });
  expect(await refusal('/runs', '', { 'content-length': 32 * MIB + 1 })).toMatchObject(past('32 MiB'));
  expect(await refusal('/operations/board.list', '', { 'content-length': MIB + 1 })).toMatchObject(past('1 MiB'));
  const nested = (depth) => `{"id":"big","running":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
  expect(await refusal('/runs', nested(33))).toMatchObject(past('32 levels'));
  expect(await refusal('/runs', nested(32))).toMatchObject({ status: 400 });
  expect(await refusal('/runs', { id: 'big', running: [`\\"${'['.repeat(99)}`] })).toEqual({ added: 0 });
});

test.each([
  ['/runs', 'runs'],
  ['/bundles', 'bundles'],
  ['/repos', 'repos'],
  ['/board', 'tasks'],
  ['/activity', 'entries'],
  ['/questions', null],
  ['/inbox?view=all', 'items'],
])('following the links of %s gives the whole list, once', async (path, key) => {
  if (!key) {
    const agent = await team.token('agent');
    for (const question of ['Cents?', 'Rounding?', 'Which bank?'])
      await post('/questions', { question }, { token: agent });
  }
  const itemsOf = ({ json }) => (key ? json[key] : json).map((item) => item.id ?? item.name ?? item.task.id);
  const pages = [];
  for (let next = `/api/v1${path}${path.includes('?') ? '&' : '?'}limit=1`; next; ) {
    const page = await send(team, next, { token });
    pages.push(itemsOf(page));
    next = page.headers.link?.match(/^<(.*)>; rel="next"$/)[1].replace(team.url, '');
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages).toEqual(itemsOf(await api(path)).map((item) => [item]));
});

test('real replies, and refusals, fit the document', async () => {
  const [question] = (await api('/questions')).json;
  const ids = { runs: 'big', questions: question.id, tasks: 'T-1', toggles: 'gate_level' };
  const answered = [];
  for (const [path, { get }] of Object.entries(document.paths)) {
    if (!get?.responses[200].content['application/json']) continue;
    const values = { task: 'A-1', repo: 'lib', id: ids[path.split('/')[1]] };
    const target = path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 'nothing');
    const reply = await api(path.endsWith('/wait') ? `${target}?timeout=0` : target);
    expect([path, reply.json.code === 'internal', contract.reply('get', path, reply)]).toEqual([path, false, []]);
    if (reply.status === 200) answered.push(path);
  }
  expect(answered).toEqual(expect.arrayContaining(['/bundles/{task}', '/runs/{id}', '/questions/{id}/wait', '/board']));
  const wrong = { status: 200, headers: { 'content-type': 'application/json' }, json: { runs: 1 } };
  expect(contract.reply('get', '/runs', wrong)).not.toEqual([]);
});
