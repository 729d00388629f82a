import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { startAudit } from '@/lib/operations/audit';
import { waive } from '@/lib/operations/bundles/waivers';
import { createContext } from '@/lib/operations/context';
import { addEdge } from '@/lib/operations/graph/edges';
import { setToggle } from '@/lib/operations/toggles/set';
import { listActivity } from './list';
import { listShortcuts } from './shortcuts';

const begin = (box, operation, note) =>
  startAudit(createContext(box.env(), { name: 'Bob', role: 'lead' }), operation, note);
const shortcuts = async (box, input) => (await callIn(box, listShortcuts, input)).shortcuts;

test("a sentence that ends in somebody's words has one closing mark", async () => {
  const box = shop({ git: false });
  for (const subject of ['It is logged.', 'Is it?', 'It is']) await begin(box, 'ask.fact', { subject });
  const endings = (await callIn(box, listActivity)).entries.map(({ text }) => text.split('fact ')[1]);
  expect(endings).toEqual(['“It is”.', '“Is it?”', '“It is logged.”']);
});

test('each call is one sentence, whatever became of it, and the trail filters and pages', async () => {
  const box = shop({ git: false });
  await callIn(box, setToggle, { id: 'gate_level', value: 'static', at: 'workspace', team: true, why: 'No rig' });
  await callIn(box, addEdge, { from: 'web', to: 'schema' }).catch(() => {});
  await begin(box, 'board.hand_over', { subject: '#31', task: '#31', onBehalfOf: 'Cy' });
  const trail = await callIn(box, listActivity);
  expect(trail).toMatchObject({ people: ['Ada', 'Bob', 'Cy'], kinds: ['board', 'edges', 'toggles'], next: null });
  expect(trail.entries).toMatchObject([
    { text: '(for Cy) began to use “board hand over” on #31.', note: expect.stringContaining('No outcome') },
    {
      text: 'tried to add the edge web → schema.',
      note: expect.stringContaining('cycle'),
      about: { kind: 'repo', id: 'web' },
    },
    { text: 'set gate_level to static at workspace (team); it was build.', reason: 'No rig', note: null },
  ]);
  const kinds = async (input) => (await callIn(box, listActivity, input)).entries.map(({ kind }) => kind);
  expect([await kinds({ person: 'Cy' }), await kinds({ task: '#31' }), await kinds({ kind: 'edges' })]).toEqual([
    ['board'],
    ['board'],
    ['edges'],
  ]);
  expect(await kinds({ before: (await callIn(box, listActivity, { limit: 2 })).next })).toEqual(['toggles']);
  await expect(kinds({ kind: 'egdes' })).rejects.toThrow('Unknown kind');
});

test('a lowered rung and a waiver stand until the task is run in full', async () => {
  const box = shop({
    repos: { api: { path: 'api' } },
    choices: { values: { gate_level: 'build', min_gate_level: 'build' } },
  });
  box.change('api');
  await box.run({ level: 'static', why: 'In a hurry' });
  await box.run({ level: 'static' });
  await box.run({ task: 'T-2', only: ['lint'] });
  expect((await callIn(box, listActivity)).entries[0].text).toBe(
    'ran only lint for T-2 at the level build; the run passed.',
  );
  await callIn(box, waive, { task: 'T-1', blocker: 'level', reason: 'I read it' });
  expect(await shortcuts(box, { task: 'T-1' })).toMatchObject([
    { kind: 'waiver', owner: 'Ada', reason: 'I read it', state: 'stands' },
    { kind: 'lowered', owner: 'Ada', reason: 'In a hurry', state: 'stands' },
  ]);
  expect(await shortcuts(box, { task: 'T-2' })).toEqual([]);
  await box.run({ level: 'build' });
  expect(await shortcuts(box, { task: 'T-1' })).toMatchObject([{ state: 'ended' }, { state: 'ended' }]);

  box.write({ '.deck/choices.yaml': 'a: [\n' });
  const broken = await callIn(box, listShortcuts);
  expect(broken).toMatchObject({ problems: [{}], shortcuts: [{ kind: 'waiver', state: 'unknown' }] });
  expect(broken.kinds[0]).toMatchObject({ kind: 'lowered', standing: null });
});

test('a value with no reason is owned by who set it, else who committed it, else nobody known', async () => {
  const committed = 'reasons:\n  gate_level: Enough\nvalues:\n  gate_level: build\n  unit_tests: required\n';
  const box = shop({ git: false, files: { '.deck/choices.yaml': committed } });
  box.git('.', 'init', '-q');
  box.git('.', 'add', '-A');
  box.git('.', 'commit', '-qm', 'Decide', '--author', 'Grace <grace@example.com>', '--date', '2024-01-02T03:04:05Z');
  box.write({ '.deck/choices.yaml': `${committed}  doc_sync: required\n` });
  await callIn(box, setToggle, { id: 'test_depth', value: 'full', task: 'fix/a' });
  expect(await shortcuts(box, { kind: 'no_reason' })).toMatchObject([
    { about: { id: 'test_depth' }, owner: 'Ada', task: 'fix/a' },
    { about: { id: 'unit_tests' }, owner: 'Grace', at: '2024-01-02T03:04:05.000Z' },
    { about: { id: 'doc_sync' }, owner: null, at: null, source: { line: 6 } },
  ]);
});

test('any record with forced: true is a forced action, unless it failed', async () => {
  const box = shop({ git: false });
  (await begin(box, 'board.done', { subject: 'T-1' }))('done', { forced: true });
  (await begin(box, 'board.done', { subject: 'T-2', detail: { forced: true } }))('failed', {});
  (await begin(box, 'board.done', { subject: 'T-3', detail: { forced: false } }))('done', {});
  expect(await shortcuts(box, { kind: 'forced' })).toMatchObject([
    { owner: 'Bob', text: 'Bob closed T-1 while it was not ready.' },
  ]);
});
