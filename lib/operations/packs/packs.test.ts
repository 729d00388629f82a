import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { Knowledge } from '@/lib/engine/knowledge';
import { ladderOf } from '@/lib/engine/packs/toggles';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { initWorkspace } from '@/lib/operations/setup/setup';
import { parseYaml } from '@/lib/system/yaml-read';
import { listPacks } from './list';
import { newPack } from './new';

const DESCRIPTOR = '.deck/workspace.yaml';
const BASE =
  'packs_root: packs\nrepos:\n  schema: { path: schema }\n  orders: { path: orders }\nscopes: { pay: { repos: [orders] } }\n';
const inPacks = { cwd: 'packs' };
const shop = (files = {}) => sandbox({ [DESCRIPTOR]: BASE, 'packs/_workspaces/all/default/.keep': '', ...files });
const uncomment = (box, ...files) => {
  for (const file of files) box.write({ [file]: box.read(file).replace(/^( +)# /gm, '$1') });
};

test('a new pack is empty, and every commented example loads', async () => {
  const box = shop();
  const { files } = await callIn(box, newPack, { name: 'schema' }, inPacks);
  expect((await callIn(box, listPacks)).packs[1]).toMatchObject({ bound_to: 'schema', gates: [], toggles: [] });
  expect(box.exists('packs/_repos/schema/rules')).toBe(true);
  uncomment(box, ...files.map(({ file }) => file));
  const answer = await callIn(box, listPacks);
  expect(answer).toMatchObject({ problems: [], collisions: [] });
  expect(answer.packs[1]).toMatchObject({ gates: ['unit'], requires: ['all/default'] });
  const knowledge = new Knowledge(box.env());
  const { catalog } = new Toggles(knowledge, toggleContextOf(knowledge));
  expect([ladderOf(catalog)[1], catalog.profiles.has('release'), knowledge.warnings]).toEqual(['contract', true, []]);
});

test("the examples in a new workspace's files load too", async () => {
  const box = sandbox({ 'packs/_repos/.keep': '' });
  await callIn(box, initWorkspace, { packs_root: 'packs' });
  uncomment(box, DESCRIPTOR, '.deck/toggles.yaml');
  box.write({ '.deck/machine.yaml': box.read('.deck/machine.yaml').replace(/^# (\w+: )/gm, '$1') });
  const knowledge = new Knowledge(box.env());
  expect(knowledge.graph.reach(['schema'])).toEqual(['schema', 'orders', 'e2e']);
  expect(new Toggles(knowledge, toggleContextOf(knowledge)).get('gate_level', null).value).toBe('build');
  expect([knowledge.workspace.targets[0].alias, knowledge.workspace.scopeProblems, knowledge.warnings]).toEqual([
    'rig1',
    [],
    [],
  ]);
});

test("a template carries the team's facts, and lists what it leaves out", async () => {
  const box = shop({
    [DESCRIPTOR]: `packs_root: packs
repos:
  a: { path: a, impacts: [b], couples: [b], role: Core, lint: make lint, revision: main, sdk: 1.10 }
  b: { path: /home/ada/b, downstream: true }
targets: [{ host: rig }]
backlog: [{ type: jira, project: SHOP, user: ada }]
scopes: { pay: { repos: [a], backlog: [{ type: gerrit, user: ada }] } }
`,
  });
  const { left_out } = await callIn(box, newPack, { name: 'all/default', from_workspace: true }, inPacks);
  const template = box.read('packs/_workspaces/all/default/templates/workspace/workspace.yaml');
  expect(parseYaml('t', template).text).toEqual({
    repos: {
      a: { path: 'a', impacts: ['b'], couples: ['b'], role: 'Core', lint: 'make lint', sdk: '1.10' },
      b: { downstream: 'true' },
    },
    backlog: [{ type: 'jira', project: 'SHOP' }],
    scopes: { pay: { repos: ['a'], backlog: [{ type: 'gerrit' }] } },
  });
  expect(left_out).toContain('backlog.0.user');
  expect(template).toContain('#   scopes.pay.backlog.0.user');
});

test('--force changes only the template, and names it', async () => {
  const box = shop();
  await callIn(box, newPack, { name: 'orders', from_workspace: true }, inPacks);
  box.write({ 'packs/_repos/orders/config/gates.yaml': '# ours\n', [DESCRIPTOR]: `${BASE}ignore: [out]\n` });
  await expect(callIn(box, newPack, { name: 'orders' }, inPacks)).rejects.toThrow('not empty');
  const { files } = await callIn(box, newPack, { name: 'orders', from_workspace: true, force: true }, inPacks);
  expect(files.filter(({ change }) => change !== 'kept')).toEqual([
    { file: box.path('packs/_repos/orders/templates/workspace/workspace.yaml'), change: 'overwritten' },
  ]);
  expect(box.read('packs/_repos/orders/config/gates.yaml')).toBe('# ours\n');
});

test('--scope binds a pack to a declared scope', async () => {
  const box = shop({ [DESCRIPTOR]: `${BASE}packs: [kit]\n` });
  await expect(callIn(box, newPack, { name: 'kit', dir: 'kit', scope: 'pai' })).rejects.toThrow('Unknown scope');
  await expect(callIn(box, newPack, { name: '../kit' })).rejects.toMatchObject({ code: 'invalid_input' });
  expect(box.exists('kit')).toBe(false);
  await callIn(box, newPack, { name: 'kit', dir: 'kit', scope: 'pay' });
  expect((await callIn(box, listPacks)).dormant).toMatchObject([{ name: 'kit', scope: 'pay' }]);
  expect((await callIn(box, listPacks, {}, { scope: 'pay' })).packs.at(-1).name).toBe('kit');
});

test('packs reports overlays and collisions as data, and counts what a pack holds', async () => {
  const box = shop({
    'packs/_workspaces/all/default/config/gates.yaml': 'gates: [{ id: lint, per_repo: a }]',
    'packs/_repos/orders/config/gates.yaml': 'gates: [{ id: lint, per_repo: b }]',
    'packs/_repos/schema/config/toggles.yaml': 'toggles: [{ id: gate_level, overrides: true, default: build }]',
    ...Object.fromEntries(
      ['rules/a.md', 'rules/b/c.md', 'rules/NONE.md', 'skills/s/SKILL.md'].map((file) => [
        `packs/_repos/schema/${file}`,
        '',
      ]),
    ),
  });
  const answer = await callIn(box, listPacks, { repo: 'schema' });
  expect(answer.packs).toMatchObject([{ name: 'all/default' }, { name: 'schema', rules: 2, skills: 1, agents: 0 }]);
  expect(answer.collisions).toMatchObject([{ kind: 'gate', id: 'lint', packs: ['all/default', 'orders'] }]);
  expect(answer.overlaid).toMatchObject([{ kind: 'toggle', id: 'gate_level', packs: ['core', 'schema'] }]);
});
