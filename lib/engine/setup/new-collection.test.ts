import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { newPack } from '@/lib/operations/packs/new';
import { chooseRepositories } from '@/lib/operations/setup/guided';
import { importLayout, setUpWorkspace } from '@/lib/operations/setup/setup';

function shop() {
  const box = sandbox();
  box.initRepos('orders', 'schema');
  box.write({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n' });
  return box;
}

test.each([
  [setUpWorkspace, { packs_root: 'packs', create_packs: true }, {}],
  [chooseRepositories, { collection: 'packs' }, { DECK_ROOT: '.' }],
  [newPack, { name: 'all/default', dir: 'packs/_workspaces/all/default' }, { DECK_ROOT: '.' }],
])('$name commits a new collection, without a git identity', async (operation, input, vars) => {
  const box = shop();
  expect((await callIn(box, operation, input, { vars })).new_repository).toBe(box.path('packs'));
  expect(box.git('packs', 'log', '--format=%D: %an')).toBe('HEAD -> main: deck');
  expect(box.git('packs', 'status', '--porcelain')).toBe('');
  expect((await callIn(box, importLayout, {}, { vars })).repos.map(({ name }) => name)).toEqual(['orders', 'schema']);
});

test.each([
  ['on a dry run', { packs_root: 'packs', dry_run: true }, {}],
  ['inside a checkout', { packs_root: 'orders/packs' }, {}],
  ['around the checkouts', { packs_root: '.' }, {}],
  ['for a collection that was there', { packs_root: 'packs' }, { 'packs/_repos/orders/config/gates.yaml': '' }],
])('no repository is made %s', async (_, input, files) => {
  const box = shop();
  box.write(files);
  expect((await callIn(box, setUpWorkspace, input)).new_repository).toBeNull();
  expect(box.exists(`${input.packs_root}/.git`)).toBe(false);
});
