import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { listPacks } from '@/lib/operations/packs/list';
import { setUpWorkspace } from '@/lib/operations/setup/setup';
import { listRepos, showInfo } from './lookups';
import { addScopeRepos, listScopes, newScope, selectScope, showScope } from './scopes';

const DESCRIPTOR = '.deck/workspace.yaml';
const OWN_FILE = 'packs/_workspaces/all/ops/scope.yaml';
const BASE = `packs_root: packs
repos:
  a: { path: a, impacts: [b] }
  b: { path: b, impacts: [c], couples: [d] }
  c: { path: c }
  d: { path: d }
scopes:
  pay:
    repos: [b, a] # for now
    lives_in: [{ type: wiki, url: "https://wiki.example.com/pay" }]
`;
const shop = (files = {}) =>
  sandbox({ [DESCRIPTOR]: BASE, [OWN_FILE]: 'title: Operations\nrepos:\n  - d\n', ...files });

test('a scope shows where it leaks, its links and its choices', async () => {
  const box = shop({
    '.deck/choices.yaml':
      'scopes: { pay: { profile: guided, values: { unit_tests: off, gate_level: build }, reasons: { gate_level: r } } }',
    '.deck/toggles.yaml': 'scopes: { pay: { values: { gate_level: static } } }',
  });
  const scope = await callIn(box, showScope, { name: 'pay' });
  expect(scope).toMatchObject({
    reaches_outside: ['c'],
    coupled_outside: ['d'],
    lives_in: [{ type: 'wiki' }],
    own_board: false,
  });
  expect(scope.posture).toEqual({ profile: 'guided', values: { unit_tests: 'off', gate_level: 'static' } });
  expect((await callIn(box, showScope, { name: 'ops' })).posture).toEqual({});
});

test('the active scope narrows the repositories: the flag, then the variable, then the selection', async () => {
  const box = shop({ '../home/.deck/selected': 'ops\n' });
  const names = async (where) => (await callIn(box, listRepos, {}, where)).repos.map(({ name }) => name).join('');
  expect(await names({})).toBe('d');
  expect(await names({ vars: { DECK_SCOPE: 'pay' } })).toBe('ab');
  expect(await names({ vars: { DECK_SCOPE: 'pay' }, scope: 'ops' })).toBe('d');
  expect(await names({ vars: { DECK_SCOPE: 'gone' } })).toBe('abcd');
  await expect(names({ scope: 'gone' })).rejects.toThrow('Unknown scope');
});

test('problems are reported, and a name defined twice is never merged', async () => {
  const box = shop({
    'packs/_workspaces/all/pay/scope.yaml': 'repos: [c]',
    [OWN_FILE]: 'repos: [d, e]\nlives_in: [{ type: doc, file: x.md }]',
  });
  const { scopes, problems } = await callIn(box, listScopes, {}, { vars: { DECK_SCOPE: 'gone' } });
  expect(scopes[1]).toMatchObject({ repos: ['d'], declared: ['d', 'e'] });
  const expected = [
    /scope.yaml:1.*"e"/,
    /x.md/,
    /pay\/scope.yaml:1.*twice.*workspace.yaml:8/,
    /"gone" is not declared/,
  ];
  expect(problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  await expect(callIn(box, showScope, { name: 'pay' })).rejects.toThrow('defined twice');
});

test.each([
  '{ type: wiki }',
  '{ type: wiki, url: wiki.example.com }',
  '{ type: a, url: "https://a.example", file: a }',
])('the link %s is refused', async (link) => {
  const box = shop({ [OWN_FILE]: `repos: [d]\nlives_in: [${link}]` });
  await expect(callIn(box, showScope, { name: 'ops' })).rejects.toMatchObject({ source: { line: 2 } });
});

test('add-repos writes where the scope is defined, and only the new names', async () => {
  const box = shop();
  await expect(callIn(box, addScopeRepos, { name: 'pay', repos: ['c', 'x'] })).rejects.toThrow('Unknown repository');
  await callIn(box, addScopeRepos, { name: 'all/pay', repos: ['a', 'c', 'c'] });
  await callIn(box, addScopeRepos, { name: 'ops', repos: ['a'], title: 'Ops' });
  await callIn(box, addScopeRepos, { name: 'web', repos: ['c'] });
  expect(box.read(DESCRIPTOR)).toBe(`${BASE.replace('[b, a]', '[b, a, c]')}  web:\n    repos: [c]\n`);
  expect(box.read(OWN_FILE)).toBe('title: Ops\nrepos:\n  - d\n  - a\n');
});

test('new makes a layer that wakes under its scope, or nothing at all', async () => {
  const box = shop();
  await expect(callIn(box, newScope, { name: 'web', repos: ['x'] })).rejects.toThrow('Unknown repository');
  await expect(callIn(box, newScope, { name: 'select' })).rejects.toThrow('cannot name a scope');
  await expect(callIn(box, newScope, { name: 'ops' })).rejects.toThrow('exists');
  expect(box.exists('packs/_workspaces/all/web')).toBe(false);
  await callIn(box, newScope, { name: 'web', repos: ['c'], title: 'Web: all of it' });
  expect((await callIn(box, showScope, { name: 'web' })).title).toBe('Web: all of it');
  expect((await callIn(box, listPacks, {}, { scope: 'web' })).packs).toMatchObject([{ name: 'all/web' }]);
  const alone = sandbox({ [DESCRIPTOR]: 'repos:\n' });
  await expect(callIn(alone, newScope, { name: 'web' })).rejects.toThrow('no collection');
});

test('select keeps the workspace under a bare name, and switches between workspaces', async () => {
  const box = sandbox({ 'a/Gemfile': '', '../blog/b/Gemfile': '' });
  const select = async (name) => (await callIn(box, selectScope, { name })).selected;
  await callIn(box, setUpWorkspace, { packs_root: '../packs' }, { cwd: '../blog' });
  await callIn(box, setUpWorkspace, { packs_root: '../packs' });
  await callIn(box, addScopeRepos, { name: 'pay', repos: ['a'] });
  expect(await select('pay')).toBe('shop/pay');
  expect((await callIn(box, showInfo)).scope).toBe('pay');
  await expect(select('pai')).rejects.toThrow('Unknown scope');
  await expect(select('blog/pay')).rejects.toThrow('Unknown scope');
  await expect(select('shoq/pay')).rejects.toThrow('Unknown workspace');
  expect(await select('-')).toBe('shop/default');
  await select('blog/default');
  expect((await callIn(box, showInfo)).repos).toEqual(['b']);
});

test('select refuses while something is mounted, unless forced', async () => {
  const box = shop({ '.deck/mounts/T-1.json': '{}' });
  await expect(callIn(box, selectScope, { name: 'pay' })).rejects.toThrow('mounted for T-1');
  expect(await callIn(box, selectScope, { name: 'pay', force: true })).toEqual({ selected: 'all/pay', scope: 'pay' });
});
