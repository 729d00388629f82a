import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { agentShop } from '@/e2e/support/agent-shop';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { DECK_BIN, PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { startServer } from '@/e2e/support/server';
import { startTeam, TEAM_LAYER } from '@/e2e/support/team';
import { listActivity } from '@/lib/operations/activity/list';
import { acceptCriterion } from '@/lib/operations/board/accept';
import { claimTask } from '@/lib/operations/board/claim';
import { delegateConsultation, resolveConsultation } from '@/lib/operations/consultations/reply';
import { judgeStage } from '@/lib/operations/consultations/stages';
import { listRuns } from '@/lib/operations/runs/show';

const { args } = JSON.parse(readFileSync(`${PACKAGE_ROOT}/packs/core/.mcp.json`, 'utf8')).mcpServers.deck;
const task = 'SHOP-4';

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const expecting = (failure) => async (name, input, options) => {
    const { content, isError } = await client.callTool({ name, arguments: input ?? {} }, undefined, options);
    expect(isError, content[0].text).toBe(failure);
    return content[0].text;
  };
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, faults, names, use: expecting(false), refused: expecting(true) };
}

function overStdio(box, vars = {}) {
  const env = { ...box.vars, ...vars };
  return connect(
    new StdioClientTransport({ command: process.execPath, args: [DECK_BIN, ...args], cwd: box.root, env }),
  );
}

function overHttp(url, token) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL('/api/mcp', url), { requestInit }));
}

test("the SDK's client drives a whole task over stdio, and reads it back over HTTP", async () => {
  const box = agentShop(sandbox());
  const { client, use, refused, names, faults } = await overStdio(box);
  expect(JSON.stringify(await client.listTools())).not.toMatch(/\\p\{/i);
  expect(await use('board')).toContain('Next:\nSHOP-4');
  expect(await refused('board_claim', { task })).toContain('needs a confirmation');
  await use('board_claim', { task, yes: true });
  await use('toggle_set', { task, id: 'tracker_writes', value: 'allow', why: 'Ada said so' });
  expect(await use('brief', { task })).toContain('in-progress, held by Ada');
  expect(await use('impact', { repo: 'schema' })).toContain('2.  orders');
  expect(await refused('impact', { repo: 'shcema' })).toContain('schema');
  expect(await use('toggles', { id: 'gate_level' })).toContain('Nothing is built here.');
  expect(await use('gate_list', { task })).toContain('unit@orders');
  expect(await use('mount', { task })).toContain('money');

  const options = ['keep', 'delete'].map((value) => ({ value, description: `We ${value} them.` }));
  const question = { question: 'Keep old notes?', decision: 'Storage', options, recommendation: 'keep' };
  await use('ask_round', { task, theme: 'Notes', questions: [question] });
  await use('ask', { task, question: 'Allow emoji?', options: ['yes', 'no'], affects: ['scope'] });
  expect(await refused('ask_decide', { id: 'old-notes', text: 'keep' })).toContain('delegate');
  expect(await use('ask_wait', { id: 'allow-emoji' })).toContain('Still open.');
  const waiting = use('ask_wait', { id: 'allow-emoji', timeout: 50 });
  await callIn(box, resolveConsultation, { id: 'allow-emoji', text: 'Yes, all of them' });
  expect(await waiting).toContain('Yes, all of them');
  await callIn(box, delegateConsultation, { id: 'old-notes' });
  await use('ask_decide', { id: 'old-notes', text: 'keep' });
  await callIn(box, judgeStage, { task, verdict: 'approve' });

  // A gate that reads stdin or writes stdout must not touch the protocol.
  box.commit('schema', `${task} Add notes`, { 'test.sh': 'cat; echo no notes yet; exit 1' });
  const progress = [];
  const failed = await use('gate_run', { task }, { onprogress: ({ message }) => progress.push(message) });
  expect(failed).toMatch(/no notes yet.*Failed at level static/s);
  expect(progress).toContain('unit@schema: failed');
  expect(await use('brief', { task })).toMatch(/Current failures\n- unit@schema failed.*no notes yet/s);
  expect(await use('gate_log', { task, check: 'unit@schema' })).toMatch(/no notes yet.*the end of the log/s);
  expect(await use('diff', { task })).toMatch(/=== test.sh \(modified\).*\+cat; echo no notes yet/s);
  box.commit('schema', `${task} Mend notes`, { 'test.sh': 'echo covered 81' });
  expect(await use('gate_run', { task, stale: true })).toContain('Passed at level static');
  box.write({ '.claude/rules/deck-money.md': 'Amounts are whole cents, never floats.\n' });
  await use('save', { task });
  expect(box.read('packs/_workspaces/all/default/rules/money.md')).toContain('never floats');
  await use('unmount', { task });

  expect(await use('bundle', { task })).toMatch(/^NOT READY.*criterion:1/s);
  expect(await refused('board_done', { task })).toContain('A note is kept');
  expect(await refused('board_done', { task, force: true })).toContain('force');
  expect(await refused('board_done', { task, accept: ['1'] })).toContain('accept');
  await callIn(box, acceptCriterion, { id: task, criterion: '1', yes: true });
  expect(await use('bundle', { task })).toMatch(/^NOT READY.*This script changes/s);
  await box.deck(['acknowledge', '--task', task]);
  expect(await use('bundle', { task })).toMatch(/^READY/);
  await use('board_done', { task });
  expect(await actionOf(box, /^closed/)).toMatchObject({ actor: 'Ada', role: 'agent' });
  expect(faults).toEqual([]);

  const server = await startServer(box);
  onTestFinished(() => server.stop());
  const token = await server.token('viewer');
  const remote = await overHttp(server.url, token);
  expect(await remote.use('bundle', { task })).toMatch(/^READY.*Mend notes/s);
  expect(await remote.use('brief', { task })).toMatch(/done, held by Ada.*\[x\] A note is kept.*Yes, all of them/s);
  expect(await remote.use('ask_search', { query: 'emoji' })).toContain('Yes, all of them');
  expect(await remote.refused('ask', { task, question: 'May I?' })).toContain('"viewer" may not');
  const served = await remote.names();
  expect((await names()).filter((name) => !served.includes(name))).toEqual([
    'advisor_ask',
    'advisor_moderate',
    'gate_run',
    'mount',
    'save',
    'unmount',
  ]);
  expect(await remote.refused('gate_run', { task })).toContain('not found');

  const statusWith = async (headers, method = 'POST') => {
    const body = method === 'POST' ? JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }) : undefined;
    const usual = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const response = await fetch(`${server.url}/api/mcp`, { method, body, headers: { ...usual, ...headers } });
    await response.text();
    return response.status;
  };
  const authorization = `Bearer ${token}`;
  expect(await statusWith({})).toBe(401);
  expect(await statusWith({ authorization, origin: server.url })).toBe(200);
  expect(await statusWith({ authorization, origin: 'https://elsewhere.example' })).toBe(403);
  expect(await statusWith({ authorization }, 'GET')).toBe(405);
});

async function actionOf(box, words, where = {}) {
  const { entries } = await callIn(box, listActivity, {}, where);
  return entries.find(({ text }) => words.test(text));
}

test("a lead's token acts as an agent, forwarded from stdio and over HTTP", { tags: 'slow' }, async () => {
  const gates = 'gates:\n  - { id: unit, from_level: static, per_repo: "! cat broken" }\n';
  const team = await startTeam({ files: { [`${TEAM_LAYER}/config/gates.yaml`]: gates } });
  const laptop = team.laptop();
  onTestFinished(() => team.close().then(() => laptop.remove()));
  const token = await team.token('lead');
  const vars = { DECK_SERVER: team.url, DECK_TOKEN: token };
  await team.box.deck('people add Bo --email bo@example.com --role member', team.where);
  await callIn(laptop, claimTask, { id: 'T-2', who: 'Bo' }, { vars });

  const [local, remote] = [await overStdio(laptop, vars), await overHttp(team.url, token)];
  await local.use('ask', { task: 'T-1', question: 'Refund in part?' });
  expect(await actionOf(team.box, /Refund in part/, team.where)).toMatchObject({ actor: 'lead', role: 'agent' });
  await remote.use('board_claim', { task: 'T-1' });
  expect(await actionOf(team.box, /^claimed.*T-1/, team.where)).toMatchObject({ actor: 'lead', role: 'agent' });
  for (const { use } of [local, remote]) {
    expect(await use('brief', { task: 'T-1' })).toMatch(
      /held by lead.*- unit \(static\) in lib, api, web\n.*Refund in part\?/s,
    );
  }
  laptop.initRepos('lib', 'api', 'web');
  laptop.commit('lib', 'T-1 Break it', { broken: 'It broke\n' });
  await local.use('gate_run', { task: 'T-1' });
  for (const { use } of [local, remote]) {
    expect(await use('brief', { task: 'T-1' })).toContain('Current failures\n- unit@lib failed');
    expect(await use('gate_log', { task: 'T-1', check: 'unit@lib' })).toMatch(/It broke.*the end of the log/s);
  }
  expect(await local.use('diff', { task: 'T-1' })).toContain('=== broken (added)');
  expect(await remote.refused('diff', { task: 'T-1' })).toContain('no checkouts');
  // The server itself refuses, where only it can tell.
  const forcing = callIn(laptop, claimTask, { id: 'T-2', force: true }, { vars, role: 'agent' });
  await expect(forcing).rejects.toMatchObject({ code: 'forbidden' });

  await team.stop();
  expect(await local.use('brief', { task: 'T-1' })).toMatch(/Warning: .*cannot be reached.*from the copy/);
});

test('when the client leaves, a running gate is stopped and its run is interrupted', async () => {
  const box = agentShop(sandbox());
  box.write({ 'schema/test.sh': 'sleep 100' });
  const { client, use } = await overStdio(box);
  await new Promise((onprogress) => use('gate_run', { task }, { onprogress }).catch(() => {}));
  await client.close();
  expect((await callIn(box, listRuns)).runs).toMatchObject([{ status: 'interrupted' }]);
});

test('no other command loads the SDK', () => {
  const hasSdk = (bundle) => readFileSync(`${PACKAGE_ROOT}/dist/${bundle}.cjs`, 'utf8').includes('tools/list');
  expect([hasSdk('cli'), hasSdk('mcp')]).toEqual([false, true]);
});
