// @module-tag slow

import { once } from 'node:events';
import { utimesSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { allJobs } from '@/db/queries/jobs';
import { findRun } from '@/db/queries/runs';
import { logFile } from '@/lib/engine/runs/logs/file';
import { linkBadge } from '@/lib/operations/bundles/badge';
import { askQuestion } from '@/lib/operations/consultations/new';
import { runGates } from '@/lib/operations/gates/run';
import { teammate } from '../support/client';
import { callIn } from '../support/fixtures';
import { listen, send } from '../support/http';
import { startServer } from '../support/server';
import { startTeam, TEAM_LAYER } from '../support/team';

const GATES = 'gates:\n  - { id: unit, from_level: static, per_repo: "echo checked ${repo.name}" }\n';
const JSON_BODY = { 'content-type': 'application/json' };
const until = (read) => expect.poll(read, { timeout: 60_000 });
const linesOf = ({ stdout }) => stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));

test('a backup taken under writes restores to the same bundles, and the restored server stops cleanly', async () => {
  const team = await startTeam({ files: { [`${TEAM_LAYER}/config/gates.yaml`]: GATES } });
  onTestFinished(() => team.close());
  const ada = await teammate(team, 'Ada');
  onTestFinished(() => ada.remove());
  const token = ada.vars.DECK_TOKEN;
  ada.commit('web', 'T-2: Print receipts', { 'receipt.txt': 'total\n' });
  ada.commit('lib', 'T-1: Refund', { 'refund.txt': 'back\n' });
  const run = await callIn(ada, runGates, { task: 'T-2' });
  await callIn(ada, runGates, { task: 'T-1', repos: ['web'] });
  const { check } = run.gates[0].cells[0];
  const get = async (server, path) => (await send(server, `/api/v1/${path}`, { token })).json;
  const bundlesOn = (server) =>
    Promise.all(['T-1', 'T-2'].map(async (task) => ({ ...(await get(server, `bundles/${task}`)), generated: null })));

  // Another task's run grows, row by row and byte by byte, for as long as the backup takes.
  const post = async (name, input) => {
    const reply = await send(team, `/api/v1/operations/${name}`, {
      token,
      method: 'POST',
      headers: JSON_BODY,
      body: { input },
    });
    expect(reply.status, reply.text).toBe(200);
  };
  const stored = findRun(openDatabase(team.state), run.id);
  const piece = Buffer.alloc(3000, 'x');
  let [written, isWriting] = [0, true];
  const writes = (async () => {
    for (; isWriting; written++) {
      const id = `busy-${written}`;
      await post('runs.record', { id, start: { ...stored, id, task: 'T-9' } });
      await post('runs.append_log', {
        id: 'busy-0',
        check,
        offset: written * piece.length,
        base64: piece.toString('base64'),
      });
    }
  })();
  await until(() => written).toBeGreaterThan(0);
  const before = written;
  const { file } = await team.box.json('backup .', team.where);
  isWriting = false;
  await writes;
  expect(written).toBeGreaterThan(before);
  const bundles = await bundlesOn(team);
  expect(bundles.map(({ verdict }) => verdict.ready)).toEqual([false, true]);

  openDatabase(team.state).$client.close();
  expect(await team.box.deck(['restore', file, '--replace'], team.where)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`The server at ${team.url} is using`),
  });
  const state = team.box.path('restored');
  const where = { vars: { ...team.where.vars, DECK_STATE: state } };
  expect(await team.box.deck(['restore', file], where)).toMatchObject({ code: 0, stderr: '' });
  utimesSync(logFile(state, 'busy-0', check), 0, 0);
  const args = ['serve', '--port', '0', '--keep-logs', '30', '--public-url', 'https://deck.example.com'];
  const started = await startServer(team.box, { args, ...where });
  onTestFinished(() => started.stop());
  const server = { ...started, url: linesOf(started.output)[0].listening };

  expect(await bundlesOn(server)).toEqual(JSON.parse(JSON.stringify(bundles).replaceAll(team.state, state)));
  const log = `runs/${run.id}/log?check=${encodeURIComponent(check)}`;
  expect(JSON.stringify(await get(server, log))).toContain('checked web');
  expect((await get(server, `runs/busy-${before - 1}`)).task).toBe('T-9');
  await until(() => team.box.exists('restored/logs/busy-0')).toBe(false);

  // Every sort of secret that a request can carry.
  const badge = new URL((await callIn(team.box, linkBadge, { task: 'T-2' }, where)).path, server.url).pathname;
  const link = new URL(server.link);
  await send(server, badge, { headers: { 'x-forwarded-for': '192.0.2.7' } });
  await send(server, link.pathname + link.search);
  await send(server, `/no/such/${token}`);

  // Under way at the stop: a stream, a wait for an answer, and an upload of which half has come.
  const { id } = await callIn(team.box, askQuestion, { question: 'Round up?', task: 'T-1' }, where);
  const waiting = get(server, `questions/${id}/wait?timeout=50`);
  const stream = await listen(server, token);
  const headers = { authorization: `Bearer ${token}`, expect: '100-continue', ...JSON_BODY };
  const upload = request(`${server.url}/api/v1/operations/runs.show`, { method: 'POST', headers, agent: false });
  await once(upload, 'continue');
  upload.write('{"input":');
  const stopped = server.stop();
  await stream.ended;
  const [reply] = await once(upload.end(`{"id":"${run.id}"}}`), 'response');
  expect(JSON.parse(await text(reply)).result.task).toBe('T-2');
  expect(await waiting).toMatchObject({ answered: false });

  const output = await stopped;
  expect(output.code).toBe(0);
  expect(allJobs(openDatabase(state)).filter(({ lease }) => lease)).toEqual([]);
  const lines = linesOf(output);
  expect(lines.at(-1)).toMatchObject({ msg: 'stopped', requests_cut: 0 });
  expect(lines).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ path: '/api/v1/badges/***.svg', status: 200, forwarded_for: '192.0.2.7' }),
      expect.objectContaining({ path: `/api/v1/runs/${run.id}/log`, method: 'GET', level: 'info', finished: true }),
      expect.objectContaining({ path: '/no/such/***', status: 404, level: 'warn' }),
    ]),
  );
  for (const secret of [token, link.searchParams.get('token'), badge.split('/').at(-1)])
    expect(output.stdout + output.stderr).not.toContain(secret);
});
