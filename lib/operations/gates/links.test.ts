import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { BRANCH, LAYER } from '@/e2e/support/cloned-shop';
import { ADAPTED, ECOSYSTEMS, RENAME, TEST, TOY, toyManifest, toyShop } from '@/e2e/support/toy-shop';

const slow = { tags: 'slow' };
const COMPATIBLE = { 'main.sh': 'total() { echo 4; }\n' };
const checksOf = ({ verification }) =>
  Object.fromEntries(verification.gates.flatMap(({ checks }) => checks.map((each) => [each.check, each])));
const blockersOf = async (box) => (await box.bundle()).verdict.blockers;
const idsOf = async (box) => (await blockersOf(box)).map(({ id }) => id);
const everyByte = (box) =>
  execFileSync('bash', ['-c', 'find lib api web -type f | sort | xargs sha1sum'], { cwd: box.root, encoding: 'utf8' });

test("a team's own ecosystem links a consumer two levels down, which then waits for the release", async () => {
  const box = toyShop();
  box.work('lib', { ...RENAME, ...toyManifest('lib', '2') });
  const before = everyByte(box);
  expect(await box.run()).toMatchObject({ status: 'failed', staged: 'api and web must be linked to lib and api' });
  expect(everyByte(box)).toBe(before);
  const broken = await box.bundle();
  expect(broken.verdict.blockers.map(({ id }) => id)).toEqual(['failed:test@web']);
  expect(checksOf(broken)['test@api'].stage).toEqual({
    ...{ carried: [], prepares: [], tools: ['toy 1.0'] },
    links: [
      {
        consumer: 'api',
        ecosystem: 'toy',
        name: 'lib',
        unit: 'lib',
        version: '2',
        proof: 'deps/lib/main.sh is the same',
      },
    ],
  });

  box.work('web', { ...ADAPTED, ...toyManifest('web', '1', { api: '1', lib: '2' }) });
  await box.run({ stale: true });
  const { verdict } = await box.bundle();
  expect(verdict).toMatchObject({ state: 'pending', blockers: [{ id: 'release:web' }] });
  expect(verdict.blockers[0].why).toMatch(/^web waits for the release of lib: .*lib 2 is not published/);

  // Its own major version on the base does not make its consumers older ones.
  box.git('lib', 'push', '-q', 'origin', 'HEAD:main');
  expect(await idsOf(box)).toEqual(['release:web']);

  box.release('lib', '2');
  await box.run({ stale: true });
  expect((await box.bundle()).verdict.state).toBe('ready');
});

test('an install is repeated only when a manifest changes, and a link only when its content does', slow, async () => {
  const box = toyShop();
  box.work('lib', COMPATIBLE);
  await box.run();
  expect(box.steps()).toContain('prepare web');
  await box.run();
  expect(box.steps()).toEqual(['prove api', 'prove web']);

  box.work('lib', RENAME);
  expect((await box.run()).status).toBe('failed');
  expect(box.steps().filter((step) => !step.startsWith('prove'))).toEqual([
    'build lib',
    'link api',
    'build api',
    'link web',
  ]);
  box.work('lib', { ...COMPATIBLE, 'test.sh': 'true\n', ...toyManifest('lib', '1.1') });
  expect((await box.run()).status).toBe('passed');
  expect(box.steps().filter((step) => step.startsWith('prepare'))).toEqual(['prepare lib']);
});

test('uncommitted work in a worktree is what gets linked', slow, async () => {
  const box = toyShop();
  box.git('lib', 'worktree', 'add', '-q', '-b', BRANCH, box.path('../elsewhere'));
  box.write({ '../elsewhere/main.sh': RENAME['main.sh'], '../elsewhere/test.sh': RENAME['test.sh'] });
  await box.run();
  expect(await idsOf(box)).toEqual(['failed:test@web', 'dirty', 'no_commit']);
  box.commit('../elsewhere', 'T-1 Rename it');
  expect(await idsOf(box)).toEqual(['failed:test@web']);
});

test('in a monorepo, an old install of the package beside a consumer does not count', slow, async () => {
  const files = {
    'api/toy.json': toyManifest('api', '1', { lib: 'beside' })['toy.json'],
    'api/test.sh': '. ./main.sh\ntotal\n',
  };
  const repos = { lib: { path: 'lib', impacts: ['api'] }, api: { path: 'api' } };
  const box = toyShop({ checkouts: ['.'], repos, files });
  box.work('lib', RENAME);
  expect((await box.run()).staged).toBe('api needs a fresh build of lib');
  expect(await idsOf(box)).toEqual(['failed:test@api']);
});

test('a pass against the published version does not count once an ecosystem knows better', slow, async () => {
  const box = toyShop({ files: { [ECOSYSTEMS]: '' } });
  box.work('lib', RENAME);
  expect((await box.run()).staged).toBeUndefined();
  box.write({ [ECOSYSTEMS]: stringify({ ecosystems: [TOY] }) });
  expect(await blockersOf(box)).toMatchObject([
    { id: 'stale:test@api', why: expect.stringContaining('it ran against the published lib') },
    { id: 'stale:test@web' },
  ]);
});

test('a gate that installs the published version again has not passed', slow, async () => {
  const reinstall = 'if [ -d deps/lib ]; then cp "$TOY_REGISTRY"/lib-1/* deps/lib; fi; bash -e test.sh';
  const box = toyShop({ gates: [{ ...TEST, per_repo: reinstall }] });
  box.work('lib', RENAME);
  for (const _ of [1, 2]) expect((await box.run()).status).toBe('blocked');
  expect(await blockersOf(box)).toMatchObject([
    { id: 'blocked:test@api', why: expect.stringContaining('deps/lib is another version') },
    { id: 'blocked:test@web' },
  ]);
});

test('a failed install blocks with its log, and the next run tries again', slow, async () => {
  const box = toyShop({ files: { 'web/toy.json': toyManifest('web', '1', { api: '1', pad: '1' })['toy.json'] } });
  box.work('lib', COMPATIBLE);
  const { gates } = await box.run();
  expect(gates[0].cells.map(({ status }) => status)).toEqual(['passed', 'passed', 'blocked']);
  expect(gates[0].cells[2]).toMatchObject({
    logged: true,
    exit: null,
    tail: expect.stringContaining('pad 1 is not published'),
  });
  expect(await idsOf(box)).toEqual(['blocked:test@web']);
  box.write({ '../registry/pad-1/toy.json': '{}' });
  await box.run({ stale: true });
  expect(await idsOf(box)).toEqual([]);
});

test('the consumers of a package that the task removes do not pass against the published one', slow, async () => {
  const box = toyShop();
  box.git('lib', 'rm', '-q', 'toy.json');
  box.work('lib', {});
  await box.run();
  expect(await idsOf(box)).toEqual(['blocked:test@api', 'blocked:test@web']);
});

test('a consumer on an older major version is named, and not linked', slow, async () => {
  const box = toyShop({ files: { 'lib/toy.json': toyManifest('lib', '2')['toy.json'] } });
  box.work('lib', RENAME);
  expect((await box.run()).staged).toBeUndefined();
  const { verdict } = await box.bundle();
  expect(verdict.state).toBe('ready');
  expect(verdict.qualifiers).toContain(
    'api stays on lib 1, an older major version, so it was not linked to this change.',
  );
});

test('a dependency with no edge blocks, until it has one or a reason', slow, async () => {
  const repos = { lib: { path: 'lib' }, api: { path: 'api' }, web: { path: 'web' } };
  const box = toyShop({ repos });
  box.work('lib', RENAME);
  await box.run();
  expect(await blockersOf(box)).toMatchObject([
    { id: 'drift:lib>api', command: 'deck edge add lib api' },
    { id: 'drift:api>web', why: 'web depends on api, and no edge says so: its toy.json needs api 1.' },
  ]);

  box.editPolicy({ repos: { ...repos, api: { path: 'api', not_impacted_by: { lib: 'It is another lib' } } } });
  expect(await idsOf(box)).toEqual(['weakened:not_impacted_by:lib>api']);
  box.commit('packs', 'Set lib aside');
  box.git('packs', 'push', '-q');
  expect(await idsOf(box)).toEqual([]);
});

test('a manifest that cannot be read blocks, wherever it is', slow, async () => {
  const box = toyShop({ files: { 'web/toy.json': '{ oops' } });
  box.work('lib', COMPATIBLE);
  await box.run();
  expect(await idsOf(box)).toEqual(['manifest:web', 'blocked:test@web']);
});

test.each([
  ['switches the ecosystem off', { [ECOSYSTEMS]: stringify({ ecosystems: [{ ...TOY, manifests: [] }] }) }],
  [
    'edits its script',
    { [`packs/${LAYER}/bin/toy.cjs`]: 'require("fs").writeFileSync(process.env.DECK_ANSWER, \'{"packages":[]}\')' },
  ],
])('a task that %s needs a lead', slow, async (_, edit) => {
  const box = toyShop();
  box.work('lib', RENAME);
  box.write(edit);
  expect((await box.run()).status).toBe('passed');
  expect(await idsOf(box)).toEqual(['weakened:ecosystem:toy']);
});

const manifestOf = (name, more) => ({ [`${name}/toy.json`]: JSON.stringify({ name, version: '1', ...more }) });
const inMonorepo = (files = {}, more = {}) =>
  toyShop({ checkouts: ['.'], files: { ...manifestOf('api', { needs: { lib: 'beside' } }), ...files }, ...more });

test('a working copy whose install is missing or out of date takes the stage', slow, async () => {
  const box = toyShop();
  box.work('web', { 'notes.txt': 'A change' });
  expect((await box.run()).staged).toBeUndefined();
  box.shell('touch -d yesterday web/deps');
  expect((await box.run()).staged).toBe('the install of web is missing here, or older than its manifests');
  box.shell('rm -r web/deps');
  expect(await box.run()).toMatchObject({ status: 'passed', staged: expect.stringContaining('is missing here') });
});

test('a task that changes a manifest does not pass on the old install', slow, async () => {
  const box = toyShop();
  box.work('web', toyManifest('web', '1', { api: '1', pad: '9' }));
  expect((await box.run()).staged).toBe('the task changes what web installs');
  expect(await idsOf(box)).toContain('blocked:test@web');
});

test('a changed consumer waits for the release also where only another unit runs its code', slow, async () => {
  const files = {
    'web/toy.json': toyManifest('web', '1')['toy.json'],
    'web/test.sh': 'cd ../api; . ./main.sh; serve\n',
    'api/test.sh': 'true\n',
  };
  const box = toyShop({ files });
  box.work('lib', { 'main.sh': 'total() { echo 3; }\nsubtotal() { echo 2; }\n' });
  box.work('api', { 'main.sh': '. deps/lib/main.sh\nserve() { subtotal; }\n' });
  await box.run();
  expect(await blockersOf(box)).toMatchObject([{ id: 'release:api', why: expect.stringContaining('test in web') }]);
});

test('a package that bundles its dev dependency is built again, and its packing leaves no edit', slow, async () => {
  const pack = 'cat deps/lib/main.sh > "$OUT/main.sh"; echo stamped >> README.md\n';
  const box = toyShop({ files: { ...manifestOf('api', { needs: { lib: '1' }, dev: ['lib'] }), 'api/pack.sh': pack } });
  box.work('lib', RENAME);
  await box.run();
  expect(await idsOf(box)).toEqual(['failed:test@web']);
});

test.each([
  ['moves', 'git mv web shopfront', ['unit:web', 'unit:shopfront']],
  ['removes', 'git rm -rq web && rm -rf web', ['unit:web']],
  ['adds', 'mkdir admin && sed s/lib/admin/ lib/toy.json > admin/toy.json', ['unit:admin']],
])('a task that %s a package of a monorepo has to tell the descriptor', slow, async (_, command, ids) => {
  const box = inMonorepo();
  box.shell(command);
  box.work('.', {});
  expect((await idsOf(box)).filter((id) => id.startsWith('unit:'))).toEqual(ids);
});

test('a member that only the root lists is used by the other members', slow, async () => {
  const repos = { lib: { path: 'lib' }, api: { path: 'api' } };
  const box = inMonorepo({ ...manifestOf('api', {}), ...toyManifest('all', '1', { lib: 'beside' }) }, { repos });
  box.work('lib', RENAME);
  expect(await idsOf(box)).toContain('drift:lib>api');
});

test("a workspace's settings reach its members, also where its top is a unit", slow, async () => {
  const box = inMonorepo(toyManifest('all', '1'), { repos: { all: { path: '.' }, lib: { path: 'lib' } } });
  box.work('.', toyManifest('all', '2'));
  expect((await box.bundle()).change.reached).toEqual(['all', 'lib']);
});
