import { rmSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { openDatabase } from '@/db/open';
import { sandbox } from '@/e2e/support/fixtures';
import { Knowledge } from '@/lib/engine/knowledge';
import { locate } from '@/lib/engine/workspace/location';
import { acceptCriterion } from '@/lib/operations/board/accept';
import { planBoard } from '@/lib/operations/board/plan';
import { listBoard } from '@/lib/operations/board/show';
import { viewBoard } from '@/lib/operations/board/view';
import { listBundles } from '@/lib/operations/bundles/list';
import { waive } from '@/lib/operations/bundles/waivers';
import { call } from '@/lib/operations/call';
import { askQuestion } from '@/lib/operations/consultations/new';
import { listConsultations } from '@/lib/operations/consultations/show';
import { createContext } from '@/lib/operations/context';
import { runGates } from '@/lib/operations/gates/run';
import { listMetrics } from '@/lib/operations/metrics/list';
import { reviewPacks } from '@/lib/operations/packs/review';
import { listRuns } from '@/lib/operations/runs/show';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { cached } from './cache';
import { hideEdit, showEdits } from './write-guard';

const PACK = 'packs/_workspaces/all/default';
const DESCRIPTOR = `packs_root: packs
packs: [../linked]
backlog: [{ type: tasks, file: board.yaml }, { type: checklist, file: todo.md }]
repos: { api: { path: api }, web: { path: web } }
`;
const GATES = `gates:
  - { id: unit, per_repo: 'bash \${pack.dir}/unit.sh', measures: [{ id: size, pattern: '(\\d+)' }] }\n`;
const BOARD = 'tasks: [{ id: T-1, title: One, repos: [api], acceptance: [It works] }]\n';
const PUBLISHED = `${PACK}/consultations/20260302-101500-retry.json`;
const published = (question) =>
  JSON.stringify({ id: '20260302-101500-retry', status: 'open', question, asked_at: '2026-03-02', task: 'T-1' });
const gateNamed = (id) => `gates: [{ id: ${id}, per_repo: 'true' }]\n`;

function served() {
  const box = sandbox({
    '.deck/workspace.yaml': DESCRIPTOR,
    'board.yaml': BOARD,
    'todo.md': '- [ ] Tidy up\n',
    [`${PACK}/config/gates.yaml`]: GATES,
    [`${PACK}/unit.sh`]: 'echo 1',
    [`${PACK}/rules/errors.md`]: '# Errors\n\nName the next step.\n',
    [PUBLISHED]: published('Retry?'),
    '../first/config/gates.yaml': gateNamed('one'),
    '../second/config/gates.yaml': gateNamed('two'),
  });
  symlinkSync('first', box.path('../linked'));
  const server = { ...box.env(), pinned: locate(box.env()) };
  const ask = (operation, input = {}, env = server) =>
    call(operation, createContext(env, { name: 'Ada', role: 'admin' }), input);
  const run = (task) => ask(runGates, { task, repos: ['api'] }, box.env());
  return { box, server, ask, run };
}

/** Crowds every value out. */
function emptyCache() {
  for (let index = 0; index < 30_000; index++) cached(`filler ${index}`, [], () => index);
}

test('a value is computed again when any item of its key differs, and after a failure', () => {
  const [a, b] = [{}, {}];
  const valueFor = (...key) => cached('value', key, () => ({}));
  for (const other of [[a, 2], [b, 1], [a], [a, 1, undefined]]) {
    const first = valueFor(a, 1);
    expect(valueFor(a, 1)).toBe(first);
    expect(valueFor(...other)).not.toBe(first);
  }
  expect(() => cached('value', [3], () => JSON.parse('{'))).toThrow();
  expect(cached('value', [3], () => 'mended')).toBe('mended');

  const before = valueFor(a);
  emptyCache();
  expect(valueFor(a)).not.toBe(before);
});

test('calls share what was made from a text, and the next call sees an edit of the same length', () => {
  const { box, server } = served();
  expect(new Knowledge(server).workspace.declared).toBe(new Knowledge(server).workspace.declared);
  expect(new Knowledge(server).graph).toBe(new Knowledge(server).graph);
  box.write({ '.deck/workspace.yaml': DESCRIPTOR.replaceAll('api', 'app') });
  expect(new Knowledge(server).graph.names).toEqual(['app', 'web']);
});

test("every call hears a cached file's warnings, once", async () => {
  const { box, server } = served();
  box.write({ '.deck/workspace.yaml': `${DESCRIPTOR}target: []\n`, 'board.yaml': BOARD.replace('title', 'titel') });
  for (const _ of ['computed', 'cached']) {
    const context = createContext(server, { name: 'Ada', role: 'admin' });
    await call(listBoard, context, {});
    expect(context.knowledge.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('"target"'),
      expect.stringContaining('"titel"'),
    ]);
  }
});

test('what was read while a proposed edit was hidden does not outlast that', () => {
  const { box, server } = served();
  const writer = { admit: async () => {} };
  expect(new Knowledge(server).graph.names).toEqual(['api', 'web']);
  hideEdit(writer, box.path('.deck/workspace.yaml'), 'repos: { old: {} }\n');
  expect(new Knowledge(server).graph.names).toEqual(['old']);
  showEdits(writer);
  expect(new Knowledge(server).graph.names).toEqual(['api', 'web']);
});

test("after each change, a server's answers differ, and are those that it gives with nothing cached", async () => {
  const { box, ask, run } = served();
  box.initRepos('api', 'web');
  box.commit('api', 'T-1 Begin', { a: '1' });
  const reads = [listBundles, viewBoard, planBoard, listRuns, listMetrics, listConsultations, reviewPacks];
  const answers = () => Promise.all(reads.map((operation) => ask(operation)));
  const write = (file, text) => () => box.write({ [file]: text });
  const changes = {
    'a script that a gate names': write(`${PACK}/unit.sh`, 'echo 2'),
    async 'a waiver'() {
      const [{ verdict }] = (await ask(listBundles)).bundles;
      await ask(waive, { task: 'T-1', blocker: verdict.blockers[0].id, reason: 'It is known.' });
    },
    'a run': () => run('T-1'),
    "a measure's title": write(`${PACK}/config/gates.yaml`, GATES.replace('id: size', 'id: size, title: Bytes')),
    'a pack outside the root, behind a link': write('../first/config/gates.yaml', gateNamed('uno')),
    'the link'() {
      rmSync(box.path('../linked'));
      symlinkSync('second', box.path('../linked'));
    },
    'a new pack': write('packs/_repos/api/config/gates.yaml', gateNamed('own')),
    'a removed pack': () => rmSync(box.path('packs/_repos'), { recursive: true }),
    'a rule': write(`${PACK}/rules/errors.md`, '# Errors\n\nName the next step, and the file and line.\n'),
    "the team's choices": write('.deck/choices.yaml', 'values: { min_gate_level: behavior }\n'),
    "this machine's choices": write('.deck/toggles.yaml', 'values: { board_parallelism: 1 }\n'),
    'an edge': write('.deck/workspace.yaml', DESCRIPTOR.replace('path: api', 'path: api, impacts: [web]')),
    'a published consultation': write(PUBLISHED, published('Again?')),
    'a removed consultation': () => rmSync(box.path(PUBLISHED)),
    'a question in the records': () => ask(askQuestion, { task: 'T-1', question: 'Which currency is it in?' }),
    'an accepted criterion': () => ask(acceptCriterion, { id: 'T-1', criterion: 'It works' }),
    'a board': write('board.yaml', BOARD.replace('One', 'Two')),
    'a checklist': write('todo.md', '- [x] Tidy up\n'),
    "another task's run": () => box.commit('api', 'T-2 Go on', { a: '2' }) && run('T-2'),
    'a task that is done': write('board.yaml', BOARD.replace('title', 'status: done, title')),
    'the machine file': write('.deck/machine.yaml', 'packs_root: []\n'),
  };
  await run('T-1');
  let before = await answers();
  for (const [name, change] of Object.entries(changes)) {
    await change();
    const after = await answers();
    expect(after, name).not.toEqual(before);
    emptyCache();
    before = await answers();
    expect(after, name).toEqual(before);
  }
}, 60_000);

test("each table that the cached board and consultations read changes the records' stamp", async () => {
  const { box, server, ask } = served();
  await ask(askQuestion, { task: 'T-1', question: 'Which currency is it in?' });
  const db = openDatabase(box.path('.deck'));
  const statements = Object.getPrototypeOf(db.$client.prepare('select 1'));
  const spies = ['get', 'all'].map((method) => vi.spyOn(statements, method));
  emptyCache();
  await ask(listBoard);
  new ConsultationStore(db, new Knowledge(server)).allStages();
  const sources = spies.flatMap(({ mock }) => mock.contexts).map(({ source }) => source);
  const read = new Set(sources.flatMap((source) => source.match(/(?<=(?:from|join) "?)\w+/g) ?? []));
  read.delete('stamps');
  const stamped = db.$client.prepare("select tbl_name from sqlite_master where sql like '%INTO stamps%'").pluck().all();
  // On insert, update and delete.
  expect(stamped.sort()).toEqual([...read].flatMap((table) => [table, table, table]).sort());
});
