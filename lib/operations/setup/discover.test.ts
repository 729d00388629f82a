// @module-tag slow

import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { showBundle } from '@/lib/operations/bundles/show';
import { doctor } from '@/lib/operations/doctor/check';
import { runGates } from '@/lib/operations/gates/run';
import { discover } from './discover';
import { importLayout, initWorkspace, setUpWorkspace } from './setup';

const PACK = '../packs/_workspaces/shop/default';
const [DESCRIPTOR, GATES, CHOICES] = ['workspace.yaml', 'config/gates.yaml', 'choices.yaml'].map(
  (file) => `${PACK}/${file}`,
);

// A made-up ecosystem: each brick.json says what the protocol wants to know.
const BRICKS = {
  '../packs/_workspaces/all/default/config/ecosystems.yaml': `ecosystems:
  - id: brick
    manifests: [brick.json]
    read: '"$DECK_NODE" "\${pack.dir}/scripts/read.cjs"'
`,
  '../packs/_workspaces/all/default/scripts/read.cjs': `const fs = require('fs'), path = require('path');
const answer = { packages: [], problems: [] };
for (const file of JSON.parse(fs.readFileSync(process.env.DECK_REQUEST)).files.filter((f) => f.endsWith('brick.json')))
  try {
    answer.packages.push({ name: null, dir: path.dirname(file), manifest: file, root: '.', ...JSON.parse(fs.readFileSync(file)) });
  } catch {
    answer.problems.push({ file, line: 1, message: 'This is no brick.' });
  }
fs.writeFileSync(process.env.DECK_ANSWER, JSON.stringify(answer));
`,
};
const RUNGS = { lint: 'static', types: 'static', build: 'build', test: 'build' };

/** `needs` are such as `a`, `dev:a` or `workspace:a`. `gates` maps kinds to commands, or to a gate's keys. */
function brick(name, needs = [], gates = { test: 'echo test' }, more = {}) {
  const needOf = (need) => ({
    name: need.split(':').at(-1),
    dev: need.includes('dev:'),
    from: need.includes('workspace:') ? 'workspace' : 'registry',
  });
  const gateOf = ([kind, given]) => ({
    ...{ id: `brick-${kind}`, title: kind, from_level: RUNGS[kind], outputs: kind === 'build' ? undefined : [] },
    ...(typeof given === 'string' ? { command: given } : given),
  });
  return JSON.stringify({ name, needs: needs.map(needOf), gates: Object.entries(gates).map(gateOf), ...more }, null, 1);
}
const monorepoRoot = (gates = {}) => brick(null, [], gates, { is_workspace: true });

/** `bricks` maps folders to manifests. Each first folder is a checkout, unless they are named. */
async function shopOf(bricks, { checkouts, files = {}, setup = {} } = {}) {
  const manifests = Object.entries(bricks).map(([dir, text]) => [`${dir}/brick.json`, text]);
  const box = sandbox({ ...BRICKS, ...Object.fromEntries(manifests), ...files });
  const tops = checkouts ?? [...new Set(Object.keys(bricks).map((dir) => dir.split('/')[0]))];
  box.initRepos(...tops, '../packs');
  for (const top of tops) box.git(top, 'remote', 'add', 'origin', `git@example.com:shop/${top}.git`);
  await callIn(box, setUpWorkspace, { packs_root: '../packs', ...setup });
  box.commit('../packs', 'Set up');
  return box;
}

const write = (box, selection = {}) => callIn(box, discover, { write: true, ...selection });
const reposOf = (box) => parse(box.read(DESCRIPTOR)).repos;
const gatesOf = (box) => parse(box.read(GATES)).gates;
const linksOf = (box) =>
  Object.entries(reposOf(box)).flatMap(([name, { impacts = [], couples = [] }]) => [
    ...impacts.map((to) => `${name}>${to}`),
    ...couples.map((to) => `${name}=${to}`),
  ]);
const findingsOf = async (box) =>
  (await callIn(box, doctor)).areas.flatMap(({ findings }) => findings.filter(({ level }) => level !== 'not_tested'));

/** The doctor has nothing to say, and another run has nothing to write. */
async function expectSettled(box) {
  expect(await findingsOf(box)).toEqual([]);
  expect(await write(box)).toMatchObject({ written: false, files: [] });
}

test("a team's own ecosystem gives units, edges and gates, also for a monorepo among checkouts", async () => {
  const gates = { lint: 'echo lint', test: 'echo test' };
  const box = await shopOf(
    {
      schema: brick('schema', [], gates),
      mono: monorepoRoot({ test: 'echo all' }),
      'mono/libs/mono': brick('core', ['schema'], gates),
      'mono/apps/web': brick('web', ['workspace:core', 'schema', 'left-pad'], { test: 'echo other' }),
    },
    { setup: { create_packs: true } },
  );
  const preview = await callIn(box, discover);
  expect([preview.written, box.git('../packs', 'status', '--porcelain')]).toEqual([false, '']);
  expect(await write(box)).toMatchObject({
    ...preview,
    written: true,
    commit_command: expect.stringContaining('commit'),
  });

  const remote = { remote: 'git@example.com:shop/mono.git', remote_id: 'shop/mono' };
  expect(reposOf(box)).toMatchObject({ web: { path: 'mono/apps/web', ...remote }, mono: { path: 'mono/libs/mono' } });
  expect(linksOf(box)).toEqual(['schema>web', 'schema>mono', 'mono>web']);
  expect(
    gatesOf(box).map(({ id, from_level, per_repo, only_repos }) => [id, from_level, per_repo, only_repos]),
  ).toEqual([
    ['brick-lint', 'static', 'echo lint', ['schema', 'mono']],
    ['brick-test', 'build', 'echo test', ['schema', 'mono']],
    ['brick-test-2', 'build', 'echo other', ['web']],
  ]);
  expect(preview.gates.filter(({ taken }) => !taken)).toMatchObject([{ id: 'gate:brick-test-mono', once: true }]);
  expect(parse(box.read(CHOICES)).values).toEqual({ gate_level: 'build', collide_on: 'edits' });
  await expectSettled(box);
  for (const top of ['schema', 'mono']) expect(box.git(top, 'status', '--porcelain', '--ignored')).toBe('');

  await callIn(box, importLayout, { write: true });
  await callIn(box, setUpWorkspace, { force: true });
  expect(Object.keys(reposOf(box))).toEqual(['schema', 'web', 'mono']);
});

describe('units', () => {
  const MONO = {
    mono: monorepoRoot({ test: 'echo all' }),
    'mono/b': brick('b', ['workspace:z'], { build: 'echo b', test: 'echo test' }),
    'mono/z': brick('z', [], { build: 'echo z', test: 'echo test' }),
    other: brick('other'),
  };

  test.each([
    ['a key', { [DESCRIPTOR]: 'repos:\n  mono: { path: mono, role: All of it }\n' }],
    ['a name', { [DESCRIPTOR]: 'repos:\n  ours: { path: mono }\n' }],
    ['a comment', { [DESCRIPTOR]: 'repos:\n  mono:\n    path: mono # one team owns it\n  other: { path: other }\n' }],
    ['an edge', { [DESCRIPTOR]: 'repos:\n  mono: { path: mono }\n  other: { path: other, impacts: [mono] }\n' }],
    ['a gate', { [GATES]: 'gates:\n  - { id: spell, per_repo: echo spell }\n' }],
    ['a task', { '../packs/boards/shop.yaml': 'tasks:\n  - { id: A-1, title: A, repos: [mono] }\n' }],
  ])('a checkout that people gave %s stays whole, and its packages are checked in it', async (_, files) => {
    const box = await shopOf(MONO);
    box.write(files);
    expect((await write(box)).units.filter(({ taken }) => taken)).toEqual([]);
    expect(gatesOf(box).map(({ per_repo }) => per_repo)).toEqual(
      expect.arrayContaining(['(cd z && echo z) && (cd b && echo b)', 'echo all']),
    );
  });

  test('a root with a package of its own stays, and gets the edges of its members', async () => {
    const box = await shopOf({ '.': brick('app', ['workspace:lib']), lib: brick('lib') }, { checkouts: ['.'] });
    await write(box);
    expect([reposOf(box).shop.path, linksOf(box)]).toEqual(['.', ['lib>shop']]);
    await expectSettled(box);
  });

  test('a new package joins its gates, a new checkout is only offered, and no entry moves', async () => {
    const box = await shopOf(MONO);
    await write(box);
    box.write({ 'mono/gone/brick.json': brick('gone', ['workspace:z']), 'late/brick.json': brick('late', ['z']) });
    box.write({ [DESCRIPTOR]: box.read(DESCRIPTOR).replace('repos:\n', 'repos:\n  gone: { path: gone }\n') });
    box.initRepos('late');
    expect(await findingsOf(box)).toContainEqual(expect.objectContaining({ command: 'deck discover --write' }));
    expect((await write(box)).unread).toEqual(['gone']);
    expect([reposOf(box).gone, reposOf(box).late]).toEqual([{ path: 'gone' }, undefined]);
    await write(box, { with: ['unit:late'] });
    expect(linksOf(box)).toEqual(['z>b', 'z>mono-gone', 'z>late']);
    expect(gatesOf(box).at(-1).only_repos).toEqual(['other', 'b', 'z', 'mono-gone', 'late']);
    await expect(write(box, { without: ['edge'] })).rejects.toMatchObject({ next: expect.stringContaining('"edges"') });
  });
});

describe('edges', () => {
  test('a circle is broken at its dev dependency, and what lies behind a coupling gets edges', async () => {
    const box = await shopOf({
      ...{ a: brick('a', ['dev:c']), b: brick('b', ['a']), c: brick('c', ['b']) },
      ...{ x: brick('x', ['y']), y: brick('y', ['x']), z: brick('z', ['x']) },
    });
    await write(box);
    expect(linksOf(box)).toEqual(['a>b', 'b>c', 'c=a', 'x>z', 'x=y', 'y>z']);
    await expectSettled(box);
  });

  test('a coupling that replaces an edge loses nothing that was reached', async () => {
    const box = await shopOf({ a: brick('a', ['dev:b']), b: brick('b'), e2e: brick('e2e') });
    const text =
      'repos:\n  a: { path: a, impacts: [b] }\n  b: { path: b, impacts: [e2e] } # ours\n  e2e: { path: e2e }\n';
    box.write({ [DESCRIPTOR]: text });
    await write(box);
    expect([linksOf(box), box.read(DESCRIPTOR)]).toEqual([
      ['a>e2e', 'b>e2e', 'b=a'],
      expect.stringContaining('# ours'),
    ]);
    await expectSettled(box);
  });

  test('the doctor finds drift, and discovery mends it unless it is set aside', async () => {
    const box = await shopOf({ a: brick('a'), b: brick('b'), c: brick('c') });
    await write(box);
    box.write({ 'c/brick.json': brick('c', ['a', 'b']) });
    expect(await findingsOf(box)).toMatchObject([
      {
        ...{ level: 'problem', message: 'c depends on a and b, and no edge says so.' },
        ...{ command: 'deck discover --write --only edges', source: { file: box.path('c/brick.json'), line: 5 } },
      },
    ]);
    const setAside = (reasons) =>
      box.write({
        [DESCRIPTOR]: box
          .read(DESCRIPTOR)
          .replace(/path: c\n( +not_.*\n)?/, `path: c\n    not_impacted_by: ${reasons}\n`),
      });
    setAside('{ b: It stays on a fork }');
    await write(box, { only: ['edges'] });
    expect(linksOf(box)).toEqual(['a>c']);
    await expectSettled(box);

    box.write({ 'c/brick.json': brick('c', ['a']) });
    setAside('{ b: It stays on a fork, bb: A slip }');
    expect(await findingsOf(box)).toMatchObject([
      { level: 'problem', message: expect.stringContaining('unknown repository "bb"') },
      { level: 'warning', message: expect.stringContaining('names b, on which none of its manifests depends') },
    ]);
  });

  test('an unreadable manifest hides no other, and a broken ecosystems.yaml is one problem', async () => {
    const box = await shopOf({ a: brick('a'), b: brick('b', ['a']), c: '{' });
    const problem = {
      message: expect.stringContaining('This is no brick'),
      source: { file: box.path('c/brick.json') },
    };
    expect((await write(box)).problems).toMatchObject([problem]);
    expect(linksOf(box)).toEqual(['a>b']);
    const problems = async () => (await findingsOf(box)).filter(({ level }) => level === 'problem');
    expect(await problems()).toMatchObject([problem]);
    const [file] = Object.keys(BRICKS);
    for (const text of ['a: [\n', 'ecosystems: [{ id: brick, manifests: [brick.json] }]\n']) {
      box.write({ [file]: text });
      expect(await problems()).toMatchObject([{ source: { file: box.path(file) } }]);
      await expect(write(box)).rejects.toMatchObject({ source: { file: box.path(file) } });
    }
  });
});

test('a missing tool is one problem for each checkout', async () => {
  const box = await shopOf({ m: monorepoRoot(), 'm/a': brick('a'), 'm/b': brick('b') });
  await write(box);
  const [file] = Object.keys(BRICKS);
  box.write({ [file]: box.read(file).replace('"$DECK_NODE"', 'no-such-tool') });
  expect(await findingsOf(box)).toMatchObject([
    { level: 'problem', message: expect.stringMatching(/^3 manifests of a and b cannot be read: .*no-such-tool/) },
  ]);
});

describe('gates', () => {
  test('builds go upstream first, and types follow the build that they need', async () => {
    const gates = (inputs) => ({ types: 'echo types', build: { command: 'echo build', inputs }, test: 'echo test' });
    const box = await shopOf({
      m: monorepoRoot(),
      'm/a': brick('a', ['workspace:b'], gates(['!*.md', '!notes/'])),
      'm/b': brick('b', ['workspace:c'], gates(['!notes/'])),
      'm/c': brick('c', ['workspace:d'], gates(['!*.md', '!notes/'])),
      'm/d': brick('d', [], { types: 'echo types', build: 'echo first' }),
    });
    await write(box);
    expect(
      gatesOf(box).map(({ from_level, per_repo, only_repos, inputs }) => [
        from_level,
        per_repo,
        only_repos.join(''),
        inputs,
      ]),
    ).toEqual([
      ['static', 'echo types', 'd', undefined],
      ['build', 'echo first', 'd', undefined],
      ['build', 'echo build', 'abc', ['!notes/']],
      ['build', 'echo types', 'abc', undefined],
      ['build', 'echo test', 'abc', undefined],
    ]);
    expect((await write(box)).files).toEqual([]);
  });

  test("people's gates and comments stay, a build goes before their test, and the level takes it in", async () => {
    const gates = { build: 'echo build', test: 'echo run test --locked' };
    const box = await shopOf({ a: brick('a', [], gates), b: brick('b', [], gates) });
    const ours =
      '  # The slow one\n  - id: unit\n    from_level: build\n    per_repo: true && echo test\n    only_repos: [a] # b is next\n';
    box.write({ [GATES]: `gates:\n${ours}`, [CHOICES]: '# Ours\nvalues: { gate_level: static }\n' });
    await write(box);
    expect(box.read(GATES)).toContain(ours);
    expect(gatesOf(box).map(({ id, only_repos }) => `${id} ${only_repos}`)).toEqual([
      'brick-build a,b',
      'unit a',
      'brick-test b',
    ]);
    expect(box.read(CHOICES)).toContain('# Ours\nvalues: { gate_level: build }');
    box.write({
      [GATES]: box.read(GATES).replace('echo build', 'echo make'),
      [CHOICES]: 'values: { gate_level: static }\n',
    });
    expect((await write(box)).files).toEqual([]);
  });

  test('a package with no command is left to its consumers, and one that nothing checks is not excused', async () => {
    const box = await shopOf({
      config: brick('config', [], {}),
      app: brick('app', ['config']),
      lone: brick('lone', [], {}),
    });
    await write(box);
    expect(Object.entries(reposOf(box)).flatMap(([name, { unchecked }]) => (unchecked ? name : []))).toEqual([
      'config',
    ]);
    expect(await findingsOf(box)).toMatchObject([{ message: 'No gate runs in lone.' }]);
    await write(box, { with: ['choice:unchecked:lone'] });
    await expectSettled(box);
  });

  test.each([
    ['the root', '.', {}],
    ['one checkout of several', 'mono', { other: brick('other') }],
  ])("a root's command checks the task's worktree where the monorepo is %s", async (_, top, others) => {
    const box = await shopOf(
      {
        [top]: monorepoRoot({ test: 'test -e README.md && test ! -e b/broken' }),
        ...{ [`${top}/a`]: brick('a', [], {}), [`${top}/b`]: brick('b', ['workspace:a'], {}), ...others },
      },
      { checkouts: [top, ...Object.keys(others)] },
    );
    await write(box);
    await expectSettled(box);
    box.commit('../packs', 'Discover');
    box.git(top, 'worktree', 'add', '--quiet', '-b', 'T-1', box.path('../work'));
    const verdictAfter = async (files) => {
      box.commit('../work', 'T-1 Work', files);
      await callIn(box, runGates, { task: 'T-1' });
      return (await callIn(box, showBundle, { task: 'T-1' })).verdict;
    };
    expect(await verdictAfter({ 'b/fine': '' })).toMatchObject({ ready: true, blockers: [] });
    expect((await verdictAfter({ 'b/broken': '' })).blockers[0]).toMatchObject({ kind: 'failed' });
  });
});

test('after "deck init" the gates get a pack beside the descriptor, which follows it into a collection', async () => {
  const box = sandbox({ 'api/package.json': JSON.stringify({ name: 'api', scripts: { test: 'node --version' } }) });
  box.initRepos('api');
  box.git('api', 'remote', 'add', 'origin', 'git@example.com:shop/api.git');
  await callIn(box, initWorkspace);
  await write(box);
  expect(parse(box.read('.deck/workspace.yaml')).packs).toEqual(['deck:npm', '.deck/pack']);
  await expectSettled(box);
  box.git('api', 'switch', '--quiet', '--create', 'T-1');
  box.commit('api', 'T-1 Work', { 'index.js': '' });
  await callIn(box, runGates, { task: 'T-1' });
  expect((await callIn(box, showBundle, { task: 'T-1' })).verdict.blockers).toEqual([]);

  await callIn(box, setUpWorkspace, { packs_root: '../packs', force: true });
  expect([parse(box.read(DESCRIPTOR)).packs, gatesOf(box)]).toMatchObject([['deck:npm'], [{ id: 'npm-test' }]]);
  expect(parse(box.read(CHOICES)).values).toEqual({ gate_level: 'build' });
  await expectSettled(box);
});
