import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { listPacks } from '@/lib/operations/packs/list';
import { getDescriptorValue, showInfo } from '@/lib/operations/workspace/lookups';
import { setUpWorkspace } from './setup';

const SHARED = '../packs/_workspaces/shop/default/workspace.yaml';
const FIRST = { packs_root: '../packs' };
const shop = (files = {}) => sandbox({ 'orders/Gemfile': '', 'schema/Gemfile': '', ...files });
const everything = (box) => readdirSync(box.dir, { recursive: true });

test('describes and selects the workspace, and says what is left to do', async () => {
  const box = shop({ 'orders/AGENTS.md': '', '../CLAUDE.md': '', '../packs/_repos/orders/config/gates.yaml': '' });
  box.initRepos('orders', 'schema');
  box.write({ 'schema/.cursor/rules/a.mdc': '' });
  const answer = await callIn(box, setUpWorkspace, FIRST);
  expect(answer).toMatchObject({ workspace: 'shop', layouts: ['checkouts'], without_pack: ['schema'] });
  expect(answer.to_fill_in.map(({ what }) => what)).toEqual(['edges', 'targets']);
  expect(answer.instruction_files.filter(({ file }) => file.startsWith(box.dir))).toEqual([
    { file: box.path('../CLAUDE.md'), git: 'untracked' },
    { file: box.path('orders/AGENTS.md'), git: 'tracked' },
    { file: box.path('schema/.cursor/rules'), git: 'untracked' },
  ]);
  expect(box.read('../home/.deck/selected')).toBe('shop/default\n');
  expect(await callIn(box, showInfo, {}, { cwd: '../home' })).toMatchObject({
    root: box.root,
    descriptor_file: box.path(SHARED),
    repos: ['orders', 'schema'],
  });
});

test('a dry run lists the files of the real run, and writes none', async () => {
  const box = shop();
  const before = everything(box);
  const planned = await callIn(box, setUpWorkspace, { ...FIRST, create_packs: true, dry_run: true });
  expect(everything(box)).toEqual(before);
  expect((await callIn(box, setUpWorkspace, { ...FIRST, create_packs: true })).files).toEqual(planned.files);
  expect((await callIn(box, listPacks)).packs.map(({ name }) => name)).toEqual(['shop/default', 'orders', 'schema']);
});

test.each([true, false])('refuses the same with dry_run %s', async (dry_run) => {
  const box = shop({
    '../other/shop/a/Gemfile': '',
    '../empty/.keep': '',
    '../flat/orders/config/gates.yaml': '',
    '../file': '',
  });
  const run = (input) => callIn(box, setUpWorkspace, { ...input, dry_run });
  const before = everything(box);
  await expect(run({})).rejects.toMatchObject({ next: expect.stringContaining('--packs-root') });
  await expect(run({ ...FIRST, root: '../empty' })).rejects.toThrow('No repositories');
  await expect(run({ ...FIRST, repos: ['order'] })).rejects.toThrow('Unknown repository');
  await expect(run({ ...FIRST, workspace: '../x' })).rejects.toThrow('cannot be the name');
  await expect(run({ packs_root: '../flat' })).rejects.toThrow('flat shape');
  await expect(run({ packs_root: '../file' })).rejects.toThrow('where a folder belongs');
  expect(everything(box)).toEqual(before);
  await callIn(box, setUpWorkspace, FIRST);
  await expect(run(FIRST)).rejects.toThrow('already set up');
  await expect(run({ ...FIRST, root: '../other/shop', force: true })).rejects.toThrow('belongs to the workspace');
});

test('a new repository gets its pack without --force, and the descriptor stays', async () => {
  const box = shop();
  await callIn(box, setUpWorkspace, { ...FIRST, create_packs: true });
  const descriptor = box.read(SHARED);
  box.write({ 'ledger/Gemfile': '', '../packs/_repos/orders/config/gates.yaml': '# ours\n' });
  const { files } = await callIn(box, setUpWorkspace, { create_packs: true });
  expect(files.filter(({ change, file }) => change !== 'kept' && !file.includes('/_repos/ledger/'))).toEqual([]);
  expect(box.exists('../packs/_repos/ledger/config/gates.yaml')).toBe(true);
  expect(box.read(SHARED)).toBe(descriptor);
});

test("keeps the team's descriptor; --force adds to it and loses no edge", async () => {
  const team = 'repos:\n  schema: { path: schema, impacts: [web] }\n  web: { path: web }\ntargets: [{ host: h }]\n';
  const box = shop({ [SHARED]: team });
  expect((await callIn(box, setUpWorkspace, FIRST)).to_fill_in).toEqual([]);
  expect(box.read(SHARED)).toBe(team);
  await callIn(box, setUpWorkspace, { force: true });
  expect(box.read(SHARED)).toBe(team.replace('targets', '  orders:\n    path: orders\ntargets'));
});

test('--force moves a workspace out of .deck/ with its edges, overlay and choices', async () => {
  const box = shop({
    '.deck/workspace.yaml': 'repos:\n  schema: { path: schema, impacts: [orders] }\n',
    '.deck/machine.yaml': 'paths: { sdk: /opt/sdk }\n',
    '.deck/toggles.yaml': 'profile: guided\n',
  });
  await expect(callIn(box, setUpWorkspace, FIRST)).rejects.toThrow('already set up');
  await callIn(box, setUpWorkspace, { ...FIRST, force: true });
  expect((await callIn(box, showInfo)).descriptor_file).toBe(box.path(SHARED));
  expect((await callIn(box, getDescriptorValue, { key: 'repos.schema.impacts' })).value).toEqual(['orders']);
  expect((await callIn(box, getDescriptorValue, { key: 'paths.sdk' })).value).toBe('/opt/sdk');
  expect(box.read('../home/.deck/workspaces/shop/toggles.yaml')).toMatch(
    /^# yaml-language-server.*\nprofile: guided\n$/,
  );
});

test('--repos narrows, and a second workspace does not follow the selection', async () => {
  const box = shop({ '../blog/site/Gemfile': '' });
  expect((await callIn(box, setUpWorkspace, { ...FIRST, repos: ['schema'] })).repos).toEqual(['schema']);
  expect(await callIn(box, setUpWorkspace, FIRST, { cwd: '../blog' })).toMatchObject({
    workspace: 'blog',
    repos: ['site'],
  });
});

test('only a change to a working workspace is audited', async () => {
  const box = shop();
  const state = '../home/.deck/workspaces/shop';
  await callIn(box, setUpWorkspace, FIRST);
  await callIn(box, setUpWorkspace, { create_packs: true, dry_run: true });
  expect(box.exists(`${state}/deck.db`)).toBe(false);
  await callIn(box, setUpWorkspace, { create_packs: true });
  const rows = openDatabase(box.path(state)).$client.prepare('select operation, phase from audit').raw().all();
  expect(rows).toEqual([
    ['workspace.setup', 'intent'],
    ['workspace.setup', 'done'],
  ]);
});
