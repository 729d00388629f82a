import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { showInfo } from '@/lib/operations/workspace/lookups';
import { initWorkspace, setUpWorkspace } from './setup';

const SHARED = 'packs/_workspaces/shop/default/workspace.yaml';

test('starts a workspace where none resolves, out of sight of git', async () => {
  const box = sandbox({ 'a/Gemfile': '' });
  box.initRepos('.');
  expect(await callIn(box, initWorkspace, { from: true })).toMatchObject({ root: box.root, repos: ['a'] });
  expect(await callIn(box, showInfo, {}, { cwd: 'a' })).toMatchObject({ root: box.root, repos: ['a'] });
  expect(box.git('.', 'status', '--porcelain')).toBe('');
});

test('keeps existing files unless forced, and names what it overwrites', async () => {
  const box = sandbox({ '.deck/workspace.yaml': 'repos: { a: { path: a } }\n' });
  await callIn(box, initWorkspace);
  expect((await callIn(box, showInfo)).repos).toEqual(['a']);
  const { files } = await callIn(box, initWorkspace, { force: true });
  expect(files).toContainEqual({ file: box.path('.deck/workspace.yaml'), change: 'overwritten' });
  expect((await callIn(box, showInfo)).repos).toEqual([]);
});

test('refuses inside a workspace, naming its root and another command', async () => {
  const local = sandbox({ '.deck/toggles.yaml': '', 'a/Gemfile': '' });
  const named = sandbox({ 'a/Gemfile': '' });
  await callIn(named, setUpWorkspace, { packs_root: '../packs' });
  for (const box of [local, named]) {
    const refusal = {
      message: expect.stringContaining(`${box.root}.`),
      next: expect.not.stringContaining('deck init'),
    };
    await expect(callIn(box, initWorkspace, {}, { cwd: 'a' })).rejects.toMatchObject(refusal);
    expect(box.exists('a/.deck')).toBe(false);
  }
});

test("points to the collection's descriptor, so that an edit there shows", async () => {
  const box = sandbox({ [SHARED]: 'repos: { a: { path: a } }\n' });
  await callIn(box, initWorkspace, { packs_root: 'packs' });
  expect(box.exists('.deck/workspace.yaml')).toBe(false);
  box.write({ [SHARED]: 'repos: { b: { path: b } }\n' });
  await callIn(box, initWorkspace, { force: true });
  expect(await callIn(box, showInfo)).toMatchObject({ name: 'shop', repos: ['b'], packs_roots: [box.path('packs')] });
});

test('asks which descriptor where there are several, and writes nothing before', async () => {
  const box = sandbox({
    'packs/_workspaces/eu/default/workspace.yaml': '',
    'packs/_workspaces/us/default/workspace.yaml': '',
  });
  await expect(callIn(box, initWorkspace, { packs_root: 'packs' })).rejects.toThrow('eu and us');
  await expect(callIn(box, initWorkspace, { packs_root: 'packs', workspace: 'uk' })).rejects.toThrow('"uk"');
  await expect(callIn(box, initWorkspace, { packs_root: 'pakcs' })).rejects.toThrow('does not exist');
  await expect(callIn(box, initWorkspace, { from: true })).rejects.toThrow('No repositories');
  expect(box.exists('.deck')).toBe(false);
  await callIn(box, initWorkspace, { packs_root: 'packs', workspace: 'us' });
  expect((await callIn(box, showInfo)).name).toBe('us');
});

test('the strongest template wins, and a pack bound to a scope has no say', async () => {
  const template = (pack, repo) => ({ [`${pack}/templates/workspace/workspace.yaml`]: `repos: { ${repo}: }\n` });
  const box = sandbox({
    ...template('p', 'weak'),
    ...template('q', 'strong'),
    ...template('r', 'bound'),
    'r/config/detect.yaml': 'scope: x',
  });
  expect((await callIn(box, initWorkspace, {}, { vars: { DECK_PACKS: 'p:q:r' } })).repos).toEqual(['strong']);
});
