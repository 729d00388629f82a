import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { inFolder, manifest, withNpmRegistry } from '@/e2e/support/npm-shop';
import { Sandbox } from '@/e2e/support/sandbox';
import { firstUnlessSoak } from '@/e2e/support/soak';

const slow = { tags: 'slow' };
const SCRIPT = path.join(import.meta.dirname, '../dist/main.cjs');
const COPY = 'app/node_modules/@shop/schema';

const pkg = (name, more) => ({ 'package.json': manifest(name, more), 'index.js': '' });
const appWith = (dependencies, more) => ({ 'app/package.json': manifest('app', { dependencies, ...more }) });

/** The repositories `schema` and `app`, with the steps that link them. `box.step` gives the reason of a failure. */
async function stage({ manager = 'npm', dependencies = { '@shop/schema': '^1.0.0' }, published = [], schema } = {}) {
  const box = await withNpmRegistry(new Sandbox(), manager);
  onTestFinished(() => box.registry.stop().finally(() => box.remove()));
  for (const files of [pkg('schema', schema), ...published]) box.registry.publish(files);
  box.write({ ...inFolder('schema', pkg('schema', schema)), 'schema/.gitignore': 'dist/\nnode_modules/\n' });
  box.initRepos('schema');
  box.write(appWith(typeof dependencies === 'function' ? dependencies(box) : dependencies));
  if (manager === 'berry') box.write({ 'app/.yarnrc.yml': '', 'app/yarn.lock': '' });
  box.initRepos('app');
  await box.pm('app', 'install');

  const linkTo = (dir, root = dir) => {
    const out = box.path(`../out/${dir}`);
    mkdirSync(out, { recursive: true });
    const name = `@shop/${path.basename(dir)}`;
    return { name, dir: box.path(dir), root: box.path(root), version: '1.0.0', series: [1], out };
  };
  const step = (name, { links = [linkTo('schema')], packages = [], upstream = links[0] } = {}) => {
    const store = box.path('../store');
    box.write({
      '../request.json': JSON.stringify(name === 'build' ? { ...upstream, store } : { packages, links, store }),
    });
    const options = {
      cwd: name === 'build' ? upstream.dir : box.path('app'),
      env: { ...box.vars, DECK_REQUEST: box.path('../request.json') },
    };
    return promisify(execFile)(process.execPath, [SCRIPT, name], options).then(
      () => null,
      ({ stderr }) => stderr.trim().split('\n').at(-1),
    );
  };
  /** In the install that is there. */
  const link = async (links = [linkTo('schema')]) => {
    box.write({ '../store/install/.keep': '' });
    for (const upstream of links) expect(await step('build', { upstream })).toBeNull();
    return (await step('link', { links })) ?? step('prove', { links });
  };
  return Object.assign(box, { linkTo, step, link });
}

test.for(firstUnlessSoak('npm', 'pnpm', 'yarn', 'berry'))(
  '%s: only a version that is not published excuses a failed install',
  slow,
  async (manager) => {
    const box = await stage({ manager });
    box.registry.publish(pkg('schema', { version: '1.1.0' }));
    box.write(appWith({ '@shop/schema': '^1.1.0' }));
    expect(await box.step('prepare')).toMatch(/did not succeed/);
    box.write({ ...appWith({ '@shop/schema': '^1.2.0', '@shop/new': '^1.0.0' }), ...inFolder('new', pkg('new')) });
    expect(await box.step('prepare', { links: [box.linkTo('schema'), box.linkTo('new')] })).toBeNull();
  },
);

test('a member that has left the range of its sibling fails the install', slow, async () => {
  const box = await stage();
  box.write({
    ...appWith({}, { workspaces: ['core', 'ui'] }),
    ...inFolder('app/core', pkg('core')),
    ...inFolder('app/ui', pkg('ui', { dependencies: { '@shop/core': '^1.0.0' } })),
  });
  await box.pm('app', 'install');
  box.write(inFolder('app/core', pkg('core', { version: '2.0.0' })));
  const [core, ui] = [box.linkTo('app/core', 'app'), box.linkTo('app/ui', 'app')];
  expect(await box.step('prepare', { links: [core], packages: [core, ui] })).toMatch(/npm ci.*did not succeed/);
});

test.for(['relative', 'absolute'])('a folder by its %s path excuses no stale lockfile', slow, async (kind) => {
  const dependencies = (box) => ({ '@shop/schema': `file:${kind === 'relative' ? '../schema' : box.path('schema')}` });
  const box = await stage({ dependencies, published: [pkg('pad')] });
  // This would need the upstream's own install.
  box.write(inFolder('schema', pkg('schema', { scripts: { prepare: 'exit 1' } })));
  expect(await box.step('prepare')).toBeNull();
  box.write(appWith({ ...dependencies(box), '@shop/pad': '^1.0.0' }));
  expect(await box.step('prepare')).toMatch(/npm ci.*did not succeed/);
});

test('a git address gets what "prepare" makes, and nothing of "build"', slow, async () => {
  const box = await stage({ dependencies: (box) => ({ '@shop/schema': `git+file://${box.path('schema')}` }) });
  const make = (name) => `mkdir -p dist && cp index.js dist/${name}.js`;
  const change = (scripts) =>
    box.write(inFolder('schema', pkg('schema', { main: 'dist/main.js', files: ['dist'], scripts })));
  change({ build: make('main') });
  expect(await box.link()).toMatch(/from git lacks its entry point, dist\/main.js/);
  change({ build: make('extra'), prepare: make('main') });
  expect(await box.link()).toBeNull();
  expect(['main', 'extra'].filter((name) => box.exists(`${COPY}/dist/${name}.js`))).toEqual(['main']);
});

test('a tag that does not exist yet excuses a failed install, and a branch does not', { tags: 'soak' }, async () => {
  const at = (box, ref) => ({ '@shop/schema': `git+file://${box.path('schema')}#${ref}` });
  const box = await stage({ dependencies: (made) => at(made, 'main') });
  for (const ref of ['v2.0.0', 'semver:^2']) {
    box.write(appWith(at(box, ref)));
    expect(await box.step('prepare')).toBeNull();
    expect(await box.link()).toBeNull();
  }
  box.write(appWith(at(box, 'gone')));
  expect(await box.step('prepare')).toMatch(/did not succeed/);
});

test.for(firstUnlessSoak('npm', 'pnpm'))('%s: a peer that it would refuse fails the link', slow, async (manager) => {
  const [strict, lenient] = ['strict-peer-dependencies=true', 'legacy-peer-deps=true'];
  const dependencies = { '@shop/schema': '^1.0.0', '@shop/host': '^1.0.0' };
  const box = await stage({ manager, dependencies, published: [pkg('host')] });
  box.write(inFolder('schema', pkg('schema', { peerDependencies: { '@shop/host': '^2.0.0' } })));
  box.write({ 'app/.npmrc': manager === 'pnpm' ? strict : '' });
  expect(await box.link()).toMatch(/needs @shop\/host \^2.0.0 as a peer, and package.json asks for \^1.0.0/);
  box.write({ 'app/.npmrc': manager === 'npm' ? lenient : '' });
  expect(await box.step('link')).toBeNull();
});

test('a linked peer counts at its new version, and at that of its base', { tags: 'soak' }, async () => {
  const box = await stage({
    dependencies: { '@shop/schema': '^1.0.0', '@shop/host': '1.0.0' },
    published: [pkg('host')],
  });
  box.write(inFolder('host', pkg('host', { version: '2.0.0' })));
  const links = [box.linkTo('host'), box.linkTo('schema')];
  const linkWith = (range) => {
    box.write(inFolder('schema', pkg('schema', { peerDependencies: { '@shop/host': range } })));
    return box.link(links);
  };
  expect(await linkWith('^2.0.0')).toBeNull();
  expect(await linkWith('^1.1.0')).toBeNull();
  expect(await linkWith('^3.0.0')).toMatch(/npm would refuse/);
});

test.for([
  ['publishConfig', 'ship', { publishConfig: { directory: 'ship' } }],
  ['a script', 'ship', { scripts: { release: 'npm run build && npm publish ./ship' } }],
  ['a built manifest', 'dist', {}],
])('the folder that %s shows is the one that is packed', slow, async ([, folder, more]) => {
  const box = await stage();
  const build = `mkdir -p ${folder} && cp src/main.js package.json ${folder}`;
  const own = { ...more, main: 'main.js', files: ['main.js'], scripts: { build, ...more.scripts } };
  box.git('schema', 'rm', '-q', 'index.js');
  box.write({ 'schema/package.json': manifest('schema', own), 'schema/src/main.js': '// New.\n' });
  expect(await box.link()).toBeNull();
  expect(box.read(`${COPY}/main.js`)).toBe('// New.\n');
});

test('packed files without the entry point fail the link, unless it was never there', slow, async () => {
  const box = await stage({ schema: { exports: './none.js' } });
  expect(await box.link()).toBeNull();
  box.write(inFolder('schema', pkg('schema', { exports: { '.': { default: './dist/main.js' } } })));
  expect(await box.link()).toMatch(/would publish lack its entry point, .\/dist\/main.js/);
});
