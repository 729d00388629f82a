import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { importLayout } from './setup';

const DESCRIPTOR = '.deck/workspace.yaml';
const workspace = (files) => sandbox({ [DESCRIPTOR]: 'repos:\n', ...files });
const pathsIn = async (box, layout) =>
  Object.fromEntries((await callIn(box, importLayout, { layout })).repos.map(({ name, path }) => [name, path]));
const manifest = (body) => `<?xml version="1.0"?>\n<manifest>\n${body}\n</manifest>\n`;

describe('a repo manifest', () => {
  test('follows includes from the top, then removals, extensions and local manifests', async () => {
    const box = workspace({
      '.repo/manifest.xml': manifest('<include name="default.xml"/>'),
      '.repo/manifests/default.xml': manifest(`
        <remote name="up" fetch="https://ada:s3cret@git.example.com/"/>
        <default remote="up" revision="main"/>
        <project name="shop/schema"><project name="gen"/></project>
        <project name="old" path="svc/old"/>
        <project name="mac" groups="tools,notdefault"/>
        <include name="sub/one.xml" revision="stable"/>`),
      '.repo/manifests/sub/one.xml': manifest('<include name="sub/two.xml"/>'),
      '.repo/manifests/sub/two.xml': manifest('<project name="orders" path="svc/orders"/>'),
      '.repo/local_manifests/a.xml': manifest(`
        <remove-project name="old"/><remove-project name="never" optional="true"/>
        <project name="new" path="svc/old"/>
        <extend-project name="orders" dest-path="apps/orders"/>`),
    });
    const { repos } = await callIn(box, importLayout, { write: true });
    expect(repos.map(({ name, path, remote_id, revision }) => [name, path, remote_id, revision])).toEqual([
      ['schema', 'shop/schema', 'shop/schema', 'main'],
      ['gen', 'shop/schema/gen', 'shop/schema/gen', 'main'],
      ['orders', 'apps/orders', 'orders', 'stable'],
      ['old', 'svc/old', 'new', 'main'],
    ]);
    expect(box.read(DESCRIPTOR)).toContain('remote: https://git.example.com/orders.git');
    expect(box.read(DESCRIPTOR)).not.toContain('s3cret');
  });

  test.each([
    ['https://ada:s3cret@example.com/platform/manifest', '..', 'https://example.com/x.git'],
    ['https://example.com/acme/manifest.git/', '.', 'https://example.com/acme/x.git'],
    ['ssh://git@example.com:29418/a/b/manifest', '../tools/', 'ssh://git@example.com:29418/a/tools/x.git'],
    ['https://example.com/a/b/manifest', '/mirror', 'https://example.com/mirror/x.git'],
    ['git@example.com:acme/manifest.git', '..', 'git@example.com:x.git'],
    ['git@example.com:acme/manifest.git', '.', 'git@example.com:acme/x.git'],
    ['/srv/git/manifest', '..', undefined],
    ['/srv/git/manifest', 'git@example.com:', 'git@example.com:x.git'],
  ])('from %s, fetch="%s" and the name x.git give %s', async (url, fetch, remote) => {
    const box = workspace({
      '.repo/manifests.git/config': `[remote "origin"]\n\turl = ${url}\n`,
      '.repo/manifest.xml': manifest(`<remote name="up" fetch="${fetch}"/><project name="x.git" remote="up"/>`),
    });
    expect((await callIn(box, importLayout)).repos).toEqual([
      { name: 'x', path: 'x.git', remote, remote_id: 'x', change: 'added' },
    ]);
  });

  test.each([
    ['<project name="a" path="../a"/>', 'does not lead down'],
    ['<project name="a"/><project name="b" path="a"/>', 'Two projects'],
    ['<remove-project name="a"/>', 'matches no project'],
    ['<include name="gone.xml"/>', 'does not exist'],
    ['<include name="top.xml"/>', 'back to itself'],
    ['<project name=a/>', 'not valid XML'],
  ])('refuses %s at its line', async (body, message) => {
    const box = workspace({
      '.repo/manifest.xml': manifest('<include name="top.xml"/>'),
      '.repo/manifests/top.xml': manifest(body),
    });
    const refusal = {
      message: expect.stringContaining(message),
      source: { file: box.path('.repo/manifests/top.xml'), line: 3 },
    };
    await expect(callIn(box, importLayout, { write: true })).rejects.toMatchObject(refusal);
    expect(box.read(DESCRIPTOR)).toBe('repos:\n');
  });
});

test('submodules in a file that is not UTF-8 are refused', async () => {
  const box = workspace({ '.gitmodules': Buffer.from('[submodule "a"]\npath = café\n', 'latin1') });
  await expect(pathsIn(box)).rejects.toThrow('not UTF-8');
});

test('submodules are named by their folder, cloned or not', async () => {
  const box = workspace({
    '.gitmodules': '[submodule "lib.v2"]\n\tpath = libs/pay\n\turl = ../pay.git\n\tbranch = next\n',
  });
  const { repos } = await callIn(box, importLayout);
  expect(repos).toEqual([{ name: 'pay', path: 'libs/pay', remote_id: 'pay', revision: 'next', change: 'added' }]);
  expect(box.read(DESCRIPTOR)).toBe('repos:\n');
});

test.each([
  ['https://example.com/acme/shop.git', '../pay.git'],
  ['https://example.com/acme/shop/', '../../bank/pay'],
  ['ssh://git@example.com:2222/acme/shop.git', './pay.git'],
  ['git@example.com:acme/shop.git', '../../bank/pay.git'],
  ['git@example.com:/srv/shop.git', '../pay.git'],
  ['git@example.com:shop.git', '../pay.git'],
])('in a clone of %s, the submodule %s has the address that git gives it', async (origin, url) => {
  const box = workspace({ '.gitmodules': `[submodule "pay"]\npath = pay\nurl = ${url}\n` });
  box.initRepos('.');
  box.git('.', 'remote', 'add', 'origin', origin);
  box.git('.', 'update-index', '--add', '--cacheinfo', `160000,${box.git('.', 'rev-parse', 'HEAD')},pay`);
  const [{ remote }] = (await callIn(box, importLayout)).repos;
  box.git('.', 'submodule', '--quiet', 'init');
  expect(remote).toBe(box.git('.', 'config', 'submodule.pay.url'));
});

test.each([undefined, 'checkouts'])('a lone repository needs no manifest (layout %s)', async (layout) => {
  const box = workspace({ Makefile: 'test:\n' });
  box.initRepos('.');
  expect(await pathsIn(box, layout)).toEqual({ shop: '.' });
});

test.each([
  ['npm', { 'package.json': '\ufeff{"workspaces": ["./packages/*/", "!packages/old"]}' }],
  ['npm, as an object', { 'package.json': '{"workspaces": {"packages": ["packages/**", "!packages/old"]}}' }],
  ['pnpm', { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n  - "!**/old"\n' }],
])('workspaces of %s', async (_, files) => {
  const box = workspace({
    ...files,
    'packages/a/package.json': '{"name": "@shop/api"}',
    'packages/a/node_modules/x/package.json': '{}',
    'packages/b/package.json': '{}',
    'packages/old/package.json': '{}',
    'packages/notes/README.md': '',
  });
  expect(await pathsIn(box)).toEqual({ api: 'packages/a', b: 'packages/b' });
});

// What npm 11, pnpm 10, Yarn 1.22 and Yarn 4 list in this tree.
test.each([
  ['npm', ['./p/*/', '!p/old'], 'a b bare link'],
  ['npm', ['/p/a', 'p\\b', 'p/.dot'], '.dot a b'],
  ['npm', ['p/**', '!p/b/**', 'p/b/inner'], 'a a/bower_components/y b b/inner bare link old'],
  ['pnpm', ['p/**', '!p/b/**', 'p/b/inner'], 'a bare link old yaml'],
  ['yarn@1.22.22', ['p/*', '!p/old'], 'a b link old'],
  ['yarn@4.19.0', ['p/**', '!p/b'], 'a a/bower_components/y bare link old'],
  ['yarn@4.19.0', ['p/b'], 'b b/inner'],
])('the packages of %s under %j', async (packageManager, workspaces, expected) => {
  const dirs = ['p/a', 'p/a/node_modules/x', 'p/a/bower_components/y', 'p/b/inner', 'p/old', 'p/.dot', 'away'];
  const named = (dir) => [`${dir}/package.json`, JSON.stringify({ name: dir.replace(/\W/g, ''), version: '1.0.0' })];
  const box = workspace({
    ...Object.fromEntries(dirs.map(named)),
    'p/b/package.json': '{"name": "b", "version": "1.0.0", "workspaces": ["inner"]}',
    'p/bare/package.json': '{}',
    'p/yaml/package.yaml': 'name: yaml',
    'package.json': JSON.stringify({ packageManager, workspaces }),
    ...(packageManager === 'pnpm' && { 'pnpm-workspace.yaml': JSON.stringify({ packages: workspaces }) }),
  });
  symlinkSync('../away', box.path('p/link'));
  expect(Object.values(await pathsIn(box))).toEqual(expected.split(' ').map((dir) => `p/${dir}`));
});

test.each([
  ['{"name": "a"}', { code: 'invalid_file', message: expect.stringMatching(/same name.*p\/a.*p\/b/) }],
  ['null', { code: 'invalid_file', message: expect.stringContaining('not a JSON object') }],
  ['{"name": }', { code: 'invalid_file', source: { file: expect.stringContaining('p/b/package.json') } }],
])('the npm package %s is refused', async (text, refusal) => {
  const files = { 'package.json': '{"workspaces": ["p/*"]}', 'p/a/package.json': '{"name": "a"}' };
  await expect(pathsIn(workspace({ ...files, 'p/b/package.json': text }))).rejects.toMatchObject(refusal);
});

test('checkouts leave out the collection and worktrees, and never share a name', async () => {
  const box = workspace({ [DESCRIPTOR]: 'packs_root: team/packs\n', 'team/packs/_repos/.keep': '' });
  box.initRepos('eu/api', 'us/api', 'my web', 'team');
  box.git('my web', 'remote', 'add', 'origin', 'https://ghp_token@example.com/shop/web.git');
  box.git('my web', 'worktree', 'add', '-q', '../web-fix');
  expect(await pathsIn(box)).toEqual({ 'eu-api': 'eu/api', 'us-api': 'us/api', 'my-web': 'my web' });
  await callIn(box, importLayout, { write: true });
  expect(box.read(DESCRIPTOR)).toContain('remote: https://example.com/shop/web.git\n    remote_id: shop/web\n');
});

test.each([true, false])('monorepo packages are found by their manifest (in git: %s)', async (inGit) => {
  const manifests = ['package.json', 'a/pyproject.toml', 'b/Cargo.toml', 'svc/c/go.mod', 'svc/d/pom.xml'];
  const others = ['b/vendor/x/Cargo.toml', 'a/.venv/x/setup.py', ...(inGit ? ['out/package.json'] : [])];
  const box = workspace({
    '.gitignore': 'out\n',
    ...Object.fromEntries([...manifests, ...others].map((file) => [file, '{}'])),
  });
  if (inGit) box.initRepos('.');
  expect(await pathsIn(box)).toEqual({ a: 'a', b: 'b', c: 'svc/c', d: 'svc/d' });
});

test('a merge keeps names, edges, comments and entries that the layout lacks', async () => {
  const before = `# ours
repos:
  billing: { path: ./pay, impacts: [web] } # renamed
  web:
    path: old/web # moved
  api: { path: ../api }
`;
  const box = workspace({ [DESCRIPTOR]: before, 'pay/Gemfile': '', 'apps/web/Gemfile': '', 'apps/api/Gemfile': '' });
  expect((await callIn(box, importLayout, { write: true })).kept).toEqual(['api']);
  const after = `${before.replace('old/web', 'apps/web')}  apps-api:\n    path: apps/api\n`;
  expect(box.read(DESCRIPTOR)).toBe(after);
  await callIn(box, importLayout, { write: true });
  expect(box.read(DESCRIPTOR)).toBe(after);
});

test('refuses no layout, several, an unknown or empty one, and a write without a descriptor', async () => {
  const box = workspace({});
  await expect(pathsIn(box)).rejects.toThrow('No repositories were found');
  box.write({
    '.gitmodules': '[submodule "a"]\npath = a\n',
    'package.json': '{"workspaces": ["b"]}',
    'b/package.json': '{}',
  });
  await expect(pathsIn(box)).rejects.toThrow('several layouts: submodules and npm');
  expect(await pathsIn(box, 'npm')).toEqual({ b: 'b' });
  await expect(pathsIn(box, 'repo')).rejects.toThrow('.repo/manifest.xml');
  await expect(pathsIn(box, 'submodule')).rejects.toMatchObject({ next: expect.stringContaining('"submodules"') });
  const bare = sandbox({ '.deck/toggles.yaml': '', 'a/Gemfile': '' });
  await expect(callIn(bare, importLayout, { write: true })).rejects.toThrow('no descriptor');
});

test.each([
  ['https://ada:p@ss/word@example.com/shop/a.git?token=x', 'https://example.com/shop/a.git', 'shop/a'],
  ['git@example.com:shop/a.git', 'git@example.com:shop/a.git', 'shop/a'],
  ['ssh://ada@example.com:29418/shop/a', 'ssh://example.com:29418/shop/a', 'shop/a'],
  ['/srv/ada@home/a.git/', undefined, 'a'],
  ['../a.git', undefined, 'a'],
  ['', undefined, undefined],
])('the remote %s is stored without anything personal', (url, remote, remote_id) => {
  expect(describeRemote(url)).toEqual({ remote, remote_id });
});
