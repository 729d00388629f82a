import picomatch from 'picomatch';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { readAnswerSchema } from '@/lib/engine/ecosystems/protocol';
import { read } from './read';

/** A value that is not text is written as JSON. */
async function reading(given) {
  const texts = Object.entries(given).map(([file, data]) => [
    file,
    typeof data === 'string' ? data : JSON.stringify(data),
  ]);
  const box = new Sandbox(Object.fromEntries(texts));
  onTestFinished(() => box.remove());
  const answer = readAnswerSchema.parse(await read({ files: Object.keys(given) }, box.root));
  return { ...answer, at: (dir) => answer.packages.find((each) => each.dir === dir) };
}

const sources = (pkg) => Object.fromEntries(pkg.needs.map(({ name, from }) => [name, from]));

// What npm 11, pnpm 10, Yarn 1.22 and Yarn 4 list in this tree.
test.each([
  ['npm', ['./p/*/', '!p/old'], 'a b bare'],
  ['npm', ['/p/a', 'p\\b', 'p/.dot'], '.dot a b'],
  ['npm', ['p/**', '!p/b/**', 'p/b/inner'], 'a a/bower_components/y b b/inner bare old'],
  ['pnpm', ['p/**', '!p/b/**', 'p/b/inner'], 'a bare old yaml'],
  ['yarn@1.22.22', ['p/*', '!p/old', 'p/a/node_modules/*'], 'a a/node_modules/x b old'],
  ['yarn@4.19.0', ['p/**', '!p/b'], 'a a/bower_components/y bare old'],
  ['yarn@4.19.0', ['p/b', 'p/a/node_modules/*'], 'a/node_modules/x b b/inner'],
])('the members of %s under %j', async (packageManager, workspaces, expected) => {
  const dirs = ['p/a', 'p/a/node_modules/x', 'p/a/bower_components/y', 'p/b/inner', 'p/old', 'p/.dot'];
  const { packages, problems } = await reading({
    ...Object.fromEntries(
      dirs.map((dir) => [`${dir}/package.json`, { name: dir.replace(/\W/g, ''), version: '1.0.0' }]),
    ),
    'p/b/package.json': { name: 'b', version: '1.0.0', workspaces: ['inner'] },
    'p/bare/package.json': {},
    'p/yaml/package.yaml': 'name: yaml',
    'package.json': { packageManager, workspaces },
    ...(packageManager === 'pnpm' && { 'pnpm-workspace.yaml': { packages: workspaces } }),
  });
  const members = packages.filter(({ root, is_workspace }) => root === '.' && !is_workspace);
  expect(members.map(({ dir }) => dir)).toEqual(expected.split(' ').map((dir) => `p/${dir}`));
  expect(problems).toEqual([]);
});

test('samples and markers are no packages, and a package beside a workspace is its own root', async () => {
  const { packages } = await reading({
    'package.json': '\ufeff{"workspaces": {"packages": ["p/*", "examples/used"]}}',
    'p/a/package.json': { name: '@shop/api', version: '0.3.1' },
    'p/a/esm/package.json': { type: 'module' },
    'p/a/test/fixtures/package.json': '{broken',
    'examples/used/package.json': {},
    'examples/other/package.json': { name: 'other' },
    'haskell/package.yaml': 'name: parser',
    'site/package.json': { private: true, scripts: { start: 'serve' } },
  });
  expect(packages).toMatchObject([
    { dir: '.', is_workspace: true },
    { dir: 'examples/used', root: '.', name: null },
    { dir: 'p/a', root: '.', name: '@shop/api', unit: 'api', series: [0, 3] },
    { dir: 'site', root: 'site' },
  ]);
});

test('the manifest of a folder of tests has needs, and gives no unit or gate', async () => {
  const tests = { name: 'tests', scripts: { test: 'ava' }, dependencies: { '@shop/schema': '^1.0.0' } };
  const { packages } = await reading({
    'package.json': { name: 'app' },
    'tests/package.json': tests,
    'tests/sample/package.json': tests,
    'examples/a/test/package.json': tests,
    'lib/test/package.json': tests,
    'test/package.json': { name: 'marker', type: 'module' },
  });
  const found = { name: null, is_workspace: true, gates: [], needs: [{ name: '@shop/schema' }] };
  expect(packages).toMatchObject([
    { dir: '.' },
    { dir: 'lib/test', ...found },
    { dir: 'tests', root: 'tests', ...found },
  ]);
});

test.each([
  ['{"name": "a"}', /same name.*p\/a.*p\/b/],
  ['null', /not a JSON object/],
  ['{"name": }', /not valid JSON/],
])('the member %s is a problem that hides no other', async (text, message) => {
  const files = { 'package.json': { workspaces: ['p/*'] }, 'p/a/package.json': { name: 'a' } };
  const { problems, at } = await reading({ ...files, 'p/b/package.json': text });
  expect(problems).toMatchObject([{ file: 'p/b/package.json', message: expect.stringMatching(message) }]);
  expect(at('p/a')).toMatchObject({ name: 'a', root: '.' });
});

test.each([
  ['package.json', '{"workspaces": "p/*"}', /should be a list/],
  ['pnpm-workspace.yaml', 'packages: [p/*', /cannot be read/],
])('a workspace that %s declares wrongly is a problem', async (file, text, message) => {
  const { problems } = await reading({ 'package.json': {}, [file]: text });
  expect(problems).toMatchObject([{ file, message: expect.stringMatching(message) }]);
});

test.each([
  ['^1.2.3', 'x', [1], 'registry'],
  ['~0.3.1', 'x', [0, 3], 'registry'],
  ['^0.0.3', 'x', [0, 0, 3], 'registry'],
  ['0.x', 'x', [0], 'registry'],
  ['2.0.0', 'x', [2], 'registry'],
  ['^3 || ^1', 'x', [3], 'registry'],
  ['>=1 <2.5', 'x', [2], 'registry'],
  ['^1 || >=3', 'x', null, 'registry'],
  ['*', 'x', null, 'registry'],
  ['latest', 'x', null, 'registry'],
  ['npm:@shop/schema@^2', '@shop/schema', [2], 'registry'],
  ['npm:schema', 'schema', null, 'registry'],
  ['npm:^2', 'x', [2], 'registry'],
  ['patch:x@npm%3A1.3.0#./fix.patch', 'x', [1], 'registry'],
  ['git+ssh://git@example.com/shop/x.git#v1.0.0', 'x', null, 'registry'],
  ['shop/x#main', 'x', null, 'registry'],
  ['file:vendor/x-1.0.0.tgz', 'x', null, 'registry'],
  ['file:../x', 'x', null, 'folder'],
  ['portal:../x', 'x', null, 'folder'],
  ['link:lib', 'inner', null, 'workspace'],
  ['./lib', 'inner', null, 'workspace'],
  ['workspace:^', 'x', null, 'workspace'],
  ['workspace:@shop/y@*', '@shop/y', null, 'workspace'],
])('the dependency "x": "%s"', async (range, name, newest, from) => {
  const { at } = await reading({
    'package.json': { dependencies: { x: range } },
    'lib/package.json': { name: 'inner' },
  });
  expect(at('.').needs).toEqual([{ name, range, newest, from, dev: false }]);
});

test('only what stands in devDependencies alone is kept from consumers', async () => {
  const { at } = await reading({
    'package.json': {
      devDependencies: { tool: '1', host: '^2' },
      peerDependencies: { host: '*', peer: '1' },
      optionalDependencies: { extra: '1' },
    },
  });
  const dev = Object.fromEntries(at('.').needs.map(({ name, dev }) => [name, dev]));
  expect(dev).toEqual({ tool: true, host: false, peer: false, extra: false });
});

test.each([
  ['npm', {}, 'workspace'],
  ['Yarn 1', { 'yarn.lock': '' }, 'workspace'],
  ['Yarn 4', { '.yarnrc.yml': '' }, 'workspace'],
  ['Yarn 4, told not to', { '.yarnrc.yml': 'enableTransparentWorkspaces: false' }, 'registry'],
  ['pnpm', { 'pnpm-workspace.yaml': 'packages: [p/*]' }, 'registry'],
  ['pnpm 8', { 'pnpm-workspace.yaml': 'packages: [p/*]', 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, 'workspace'],
  [
    'pnpm, told to',
    { 'pnpm-workspace.yaml': 'packages: [p/*]', '.npmrc': 'link-workspace-packages = true' },
    'workspace',
  ],
])('%s takes a member by a range only where its version fits', async (_, files, fitting) => {
  const { at } = await reading({
    ...files,
    'package.json': { workspaces: ['p/*'] },
    'p/a/package.json': { name: 'a', version: '1.4.0' },
    'p/b/package.json': { name: 'b', version: '2.0.0' },
    'p/c/package.json': { name: 'c', version: '1.0.0', dependencies: { a: '^1.0.0', b: '^1.0.0' } },
  });
  expect(sources(at('p/c'))).toEqual({ a: fitting, b: 'registry' });
});

test('catalogs and overrides decide what is installed', async () => {
  const { at } = await reading({
    'pnpm-workspace.yaml':
      'packages: [p/*]\ncatalog: { x: ^2.0.0 }\ncatalogs: { old: { y: "npm:x@1" } }\noverrides: { a: "workspace:*" }',
    'p/a/package.json': { name: 'a' },
    'p/b/package.json5': "{ name: 'b', // uses all\n dependencies: { x: 'catalog:', y: 'catalog:old', a: '^9', }, }",
  });
  expect(at('.')).toMatchObject({ manifest: 'pnpm-workspace.yaml', is_workspace: true });
  expect(at('p/b').needs).toMatchObject([
    { name: 'x', newest: [2] },
    { name: 'x', newest: [1] },
    { name: 'a', from: 'workspace' },
  ]);
});

test('gates are the scripts that can serve as checks', async () => {
  const scripts = { lint: 'eslint .', 'check-types': 'tsc', build: 'tsup', test: 'jest --watch', 'test:ci': 'jest' };
  const { at } = await reading({
    'pnpm-workspace.yaml': 'packages: [p/*]',
    'package.json': { scripts },
    'sum.test.js': '',
    'p/b/package.json': { scripts: { test: 'vitest run --passWithNoTests' } },
    'p/a/package.json': { scripts: { lint: 'eslint --fix .', test: 'echo "Error: no test specified" && exit 1' } },
  });
  expect(at('.').gates).toMatchObject([
    { id: 'npm-lint', from_level: 'static', command: 'pnpm run lint', outputs: [] },
    { id: 'npm-types', from_level: 'static', command: 'pnpm run check-types' },
    { id: 'npm-build', from_level: 'build', command: 'pnpm run build' },
    { id: 'npm-test', from_level: 'build', command: 'pnpm run test:ci', outputs: [] },
  ]);
  expect([at('p/a').gates, at('p/b').gates]).toEqual([[], []]);
});

test.each([
  ['nothing reads it', {}, {}, true],
  ['a site is built of it', { devDependencies: { vitepress: '1' } }, {}, false],
  ['only lint reads it', { devDependencies: { 'eslint-plugin-markdown': '1' } }, {}, true],
  ['the runner is unknown', { scripts: { test: 'CI=1 team-scripts test' } }, {}, false],
  ['a test reads it', {}, { 'test/readme.js': '' }, false],
  ['a hook checks it', { scripts: { test: 'ava', pretest: 'npm run style', style: 'prettier -c .' } }, {}, false],
])('prose leaves the inputs of tests only if that is safe: %s', async (_, more, files, isLeftOut) => {
  const { at } = await reading({ 'package.json': { scripts: { test: 'ava' }, ...more }, ...files });
  expect((at('.').gates[0].inputs ?? []).includes('!README.md')).toBe(isLeftOut);
});

test('Markdown that a program may read stays an input', async () => {
  const { at } = await reading({ 'package.json': { scripts: { test: 'node test.js' } } });
  const isLeftOut = (file) => at('.').gates[0].inputs.some((glob) => picomatch(glob.slice(1), { dot: true })(file));
  const prose = ['README.md', 'SECURITY.md', '.github/ISSUE_TEMPLATE/bug.md'];
  const others = ['docs/usage.md', 'src/docs/help.md', 'templates/app/README.md', '.github/workflows/ci.yml'];
  expect([...prose, ...others].filter(isLeftOut)).toEqual(prose);
});
