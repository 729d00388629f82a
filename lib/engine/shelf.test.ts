import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { openDatabase } from '@/db/open';
import { sandbox } from '@/e2e/support/fixtures';
import { viewBoard } from '@/lib/operations/board/view';
import { listBundles } from '@/lib/operations/bundles/list';
import { bundleFromStore } from '@/lib/operations/bundles/stored';
import { waive as waiveBlocker } from '@/lib/operations/bundles/waive';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { runGates } from '@/lib/operations/gates/run';
import { listMetrics } from '@/lib/operations/metrics/list';
import { listRuns } from '@/lib/operations/runs/list';
import { unveil, veil } from '@/lib/system/write-guard';
import { Knowledge } from './knowledge';
import { readPacks } from './packs/load';
import { locate } from './workspace/location';

const PACK = 'packs/_workspaces/all/default';
const DESCRIPTOR = 'packs_root: packs\nbacklog: [{ type: tasks, file: board.yaml }]\nrepos: { api: { path: api } }\n';
const GATES = `gates:
  - { id: unit, per_repo: 'bash \${pack.dir}/unit.sh', measures: [{ id: size, pattern: '(\\d+)' }] }\n`;
/** A file that has only just changed is never trusted, which would hide a fault in the check. */
const settle = () => sleep(70);

function served() {
  const box = sandbox({
    '.deck/workspace.yaml': DESCRIPTOR,
    'board.yaml': 'tasks: [{ id: T-1, title: One, repos: [api] }]\n',
    [`${PACK}/config/gates.yaml`]: GATES,
    [`${PACK}/unit.sh`]: 'echo 1',
  });
  const server = { ...box.env(), pinned: locate(box.env()) };
  const ask = (env, operation, input = {}) =>
    call(operation, createContext(env, { name: 'Ada', role: 'admin' }), input);
  return { box, server, ask };
}

test('a server keeps what it has read, and sees each edit at its next call', async () => {
  const { box, server } = served();
  await settle();
  const packs = () => new Knowledge(server).part(readPacks);
  expect(packs()).toBe(packs());

  // Of the same length, and within the same second.
  box.write({ '.deck/workspace.yaml': DESCRIPTOR.replaceAll('api', 'web') });
  expect(new Knowledge(server).graph.names).toEqual(['web']);
  await settle();
  packs();
  box.write({ 'packs/_repos/web/rules/a.md': '# A\n' });
  expect(packs().packs.map(({ name }) => name)).toEqual(['all/default', 'web']);
  await settle();
  packs();
  rmSync(box.path('packs/_repos'), { recursive: true });
  expect(packs().packs).toHaveLength(1);
});

test("every call hears a kept file's warnings, once", async () => {
  const { box, server } = served();
  box.write({ '.deck/workspace.yaml': `${DESCRIPTOR}target: []\n` });
  await settle();
  for (const knowledge of [new Knowledge(server), new Knowledge(server)]) {
    knowledge.part(readPacks);
    expect(knowledge.warnings.map(({ message }) => message)).toEqual([expect.stringContaining('"target"')]);
  }
});

test('what was read behind the veil of a proposed edit is not kept', async () => {
  const { box, server } = served();
  await settle();
  const writer = { admit: async () => {} };
  veil(writer, box.path('.deck/workspace.yaml'), 'repos: { old: {} }\n');
  expect(new Knowledge(server).graph.names).toEqual(['old']);
  unveil(writer);
  expect(new Knowledge(server).graph.names).toEqual(['api']);
});

test("after each change, a server's lists are those of a fresh command", async () => {
  const { box, server, ask } = served();
  box.initRepos('api');
  box.commit('api', 'T-1 Begin', { a: '1' });
  const run = (task) => ask(box.env(), runGates, { task, repos: ['api'] });
  const lists = (env) => Promise.all([listBundles, viewBoard, listRuns, listMetrics].map((each) => ask(env, each)));
  const waive = async () => {
    const [{ verdict }] = (await ask(box.env(), listBundles)).bundles;
    await ask(box.env(), waiveBlocker, { task: 'T-1', blocker: verdict.blockers[0].id, reason: 'It is known.' });
  };
  const changes = [
    () => box.write({ [`${PACK}/unit.sh`]: 'echo 2' }),
    waive,
    () => run('T-1'),
    () => box.write({ '.deck/choices.yaml': 'values: { min_gate_level: behavior }\n' }),
    () => box.write({ 'board.yaml': 'tasks: [{ id: T-1, title: Two, repos: [api] }]\n' }),
    () => box.commit('api', 'T-2 Go on', { a: '2' }) && run('T-2'),
    () => box.write({ 'board.yaml': 'tasks: [{ id: T-1, title: Two, repos: [api], status: done }]\n' }),
  ];
  await run('T-1');
  for (const change of changes) {
    await settle();
    const before = await lists(server);
    await change();
    const after = await lists(server);
    expect(after).not.toEqual(before);
    expect(after).toEqual(await lists(box.env()));
  }
});

test('each table that a bundle reads changes a stamp when it is written', async () => {
  const { box, ask } = served();
  box.initRepos('api');
  await ask(box.env(), runGates, { task: 'T-1' });
  const db = openDatabase(box.path('.deck'));
  const statements = Object.getPrototypeOf(db.$client.prepare('select 1'));
  const spies = ['get', 'all'].map((method) => vi.spyOn(statements, method));
  bundleFromStore(db, new Knowledge(box.env()), 'T-1');
  const read = new Set(
    spies.flatMap(({ mock }) => mock.contexts).flatMap(({ source }) => source.match(/(?<=(?:from|join) "?)\w+/g) ?? []),
  );
  const stamped = db.$client.prepare("select tbl_name from sqlite_master where sql like '%INTO stamps%'").pluck().all();
  // Nothing is kept of a task while a run lasts, and no list shows a cost.
  expect([...read].filter((table) => !stamped.includes(table)).sort()).toEqual([
    'costs',
    'heartbeats',
    'run_ends',
    'stamps',
  ]);
});
