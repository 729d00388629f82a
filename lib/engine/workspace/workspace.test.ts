import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { Knowledge } from '@/lib/engine/knowledge';
import { declaredTargets, descriptorValue } from './descriptor-values';

const HOME = '../home/.deck';
const MACHINE = `${HOME}/workspaces/shop/machine.yaml`;
const open = (box, where) => new Knowledge(box.env(where));

describe('the root', () => {
  test('is the first hit of five rules', () => {
    const box = sandbox({
      '.deck/toggles.yaml': '',
      'marked/MARK': '',
      'marked/deep/.keep': '',
      [`${HOME}/selected`]: 'shop/default\r\n',
      [MACHINE]: 'root: ~/named',
      '../home/named/.keep': '',
    });
    const vars = { DECK_ROOT: '~', DECK_MARKERS: 'NOPE:MARK', CLAUDE_PLUGIN_OPTION_WORKSPACE_ROOT: box.dir };
    const root = () => open(box, { cwd: 'marked/deep', vars }).location.root;
    expect(root()).toBe(box.home);
    vars.DECK_ROOT = '';
    expect(root()).toBe(box.root);
    rmSync(box.path('.deck'), { recursive: true });
    expect(root()).toBe(box.path('../home/named'));
    rmSync(box.path(`${HOME}/selected`));
    expect(root()).toBe(box.path('marked'));
    vars.DECK_MARKERS = '';
    expect(root()).toBe(box.dir);
    vars.CLAUDE_PLUGIN_OPTION_WORKSPACE_ROOT = '';
    expect(root).toThrow('No deck workspace');
    vars.DECK_ROOT = 'nowhere';
    expect(root).toThrow('is not a folder');
  });

  test("is found by a named pack's marker, and from a worktree that lies elsewhere", () => {
    const box = sandbox({ MARK: '', '../kit/config/detect.yaml': 'markers: [MARK]' });
    box.initRepos('a');
    box.git('a', 'worktree', 'add', '-q', '../../fix');
    expect(open(box, { cwd: '../fix', vars: { DECK_PACKS: '../kit' } }).location.root).toBe(box.root);
  });
});

test.each([
  ['root: ~/../shop', `${HOME}/workspaces/shop`],
  ['version: 1', `${HOME}/workspaces/shop`],
  ['root: /elsewhere', '.deck'],
])('with a selected machine file of "%s", the state is in %s', (machine, stateDir) => {
  const box = sandbox({ '.deck/toggles.yaml': '', [`${HOME}/selected`]: 'shop/default', [MACHINE]: machine });
  expect(open(box).location.stateDir).toBe(box.path(stateDir));
});

test('the descriptor is the first hit of four rules, and is named by its place', () => {
  const layer = (scope) => `packs/_workspaces/shop/${scope}/workspace.yaml`;
  const files = ['given.yaml', 'pointed.yaml', layer('pay'), layer('default'), '.deck/toggles.yaml'];
  const box = sandbox({
    ...Object.fromEntries(files.map((file) => [file, ''])),
    [`${HOME}/selected`]: 'shop/pay',
    [MACHINE]: 'packs_root: packs\ndescriptor: pointed.yaml',
  });
  const found = (vars) => {
    const { descriptor, name } = open(box, { vars }).workspace;
    return [descriptor.file, name];
  };
  expect(found({ DECK_DESCRIPTOR: 'given.yaml' })).toEqual([box.path('given.yaml'), null]);
  expect(found()).toEqual([box.path('pointed.yaml'), null]);
  rmSync(box.path('pointed.yaml'));
  expect(found).toThrow('does not exist');
  box.write({ [MACHINE]: 'packs_root: packs' });
  for (const scope of ['pay', 'default']) {
    expect(found()).toEqual([box.path(layer(scope)), 'shop']);
    rmSync(box.path(layer(scope)));
  }
  expect(found()).toEqual([box.path(`${HOME}/workspaces/shop/workspace.yaml`), null]);
});

test('a descriptor inside a collection implies it, unless another is named', () => {
  const file = 'packs/_workspaces/shop/default/workspace.yaml';
  const box = sandbox({ [file]: '', '.deck/toggles.yaml': '', '.deck/machine.yaml': `descriptor: ${file}` });
  expect(open(box).workspace.packsRoots).toEqual([box.path('packs')]);
  expect(open(box, { vars: { DECK_PACKS_ROOT: 'a:b' } }).workspace.packsRoots).toEqual([box.path('a'), box.path('b')]);
});

test('the machine file replaces three keys whole, even with nothing, and no other', () => {
  const box = sandbox({
    '.deck/workspace.yaml': 'repos: { a: }\npacks_root: p:q\npaths: { x: x, y: y }\ntargets: [{ host: team }]',
    '.deck/machine.yaml': 'paths: { x: ~/sdk }\ntargets:\nrepos: { b: }',
  });
  const { workspace, warnings } = open(box);
  expect([...workspace.paths]).toEqual([['x', `${box.home}/sdk`]]);
  expect([workspace.targets, workspace.packsRoots.length, [...workspace.repos.keys()]]).toEqual([[], 2, ['a']]);
  expect(descriptorValue(workspace, 'paths')).toEqual({ x: '~/sdk' });
  expect(warnings).toMatchObject([{ message: expect.stringContaining('"repos"'), source: { line: 3 } }]);
});

test('values come by dotted key, as they were typed', () => {
  const box = sandbox({
    '.deck/workspace.yaml':
      'repos:\n  shop.js: { sdk: 1.10, downstream: yes, services: [a, b] }\ntargets: [{ host: h, alias: no, port: 22 }]',
  });
  const { workspace } = open(box);
  expect(descriptorValue(workspace, 'repos.shop.js')).toEqual({ sdk: '1.10', downstream: true, services: ['a', 'b'] });
  expect(descriptorValue(workspace, 'repos.shop.js.services.1')).toBe('b');
  expect(declaredTargets(workspace)).toEqual([{ host: 'h', alias: 'no', port: 22 }]);
  for (const key of ['repos.shop.js.services.2', 'repo', 'repos.constructor', 'targets.0.host.length']) {
    expect(() => descriptorValue(workspace, key)).toThrow('The descriptor has no');
  }
});

test('each slip in the machine file is reported once, at any depth', () => {
  const box = sandbox({
    '.deck/toggles.yaml': '',
    '.deck/machine.yaml': 'path: {}\ntargets:\n  - { host: h, alais: a }',
  });
  const { workspace, warnings } = open(box);
  expect(workspace.targets).toEqual([{ host: 'h' }]);
  expect(warnings.map(({ source }) => source.line)).toEqual([1, 3]);
});

test('standing in one workspace while another is selected draws a warning', () => {
  const box = sandbox({
    [`${HOME}/selected`]: 'blog/default',
    [`${HOME}/workspaces/blog/machine.yaml`]: 'root: ~/',
    [MACHINE]: 'root: ~/../shop',
  });
  const { workspace, warnings } = open(box);
  expect(workspace.root).toBe(box.home);
  expect(warnings).toMatchObject([{ next: expect.stringContaining('deck scope select shop/default') }]);
});
