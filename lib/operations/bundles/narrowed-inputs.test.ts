import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { shopInCi } from '@/e2e/support/ci-shop';
import { blocker, clonedShop, expectReady, GATES, policyFiles, UNIT } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, executed } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';
import { impactOfDiff } from '@/lib/operations/graph/changed';

const CODE = { ...UNIT, inputs: ['!*.md', '!.changeset/'] };
const SPELLING = { id: 'spelling', per_repo: '! grep -rq teh . ../README.md' };
const UNITS = {
  lib: { path: 'mono/lib', impacts: ['api'] },
  api: { path: 'mono/api' },
  web: { path: 'mono/web' },
};
const ALL = ['api', 'lib', 'web'];
const NOTE = { '.changeset/x.md': 'A note' };

const monorepo = (gates = [CODE], files = {}) =>
  clonedShop({
    ...{ repos: UNITS, gates, checkouts: ['mono', 'packs'] },
    files: { 'mono/README.md': '', ...Object.fromEntries(ALL.map((name) => [`mono/${name}/src/a.js`, ''])), ...files },
  });

/** The bundle's reach, which `deck impact --changed` has to share. */
async function reachIn(box) {
  const { reached } = (await box.bundle()).change;
  const { order } = await callIn(box, impactOfDiff, { base: 'origin/main' });
  expect(order.toSorted()).toEqual(reached.toSorted());
  return reached.toSorted();
}

test('a changeset leaves the reach of a change as it is, and a lockfile reaches all', async () => {
  const box = monorepo();
  box.branch('mono', { files: { 'web/src/a.js': '1', ...NOTE } });
  expect(await reachIn(box)).toEqual(['web']);
  expect(executed(await box.run())).toEqual(['unit@web']);
  box.change('mono', 'T-1 Explain', { '.changeset/x.md': 'More', 'web/docs/a.md': 'More' });
  const bundle = await box.bundle();
  expectReady(bundle);
  expect(bundle.change.touched).toEqual(['web']);
  box.change('mono', 'T-1 Upgrade', { 'pnpm-lock.yaml': '2' });
  expect(await reachIn(box)).toEqual(ALL);
  blocker(await box.bundle(), 'stale:unit@web');
});

describe('a gate with "!" globs', { tags: 'slow' }, () => {
  test('keeps its pass over prose upstream, and loses it over code there', async () => {
    const box = clonedShop({ gates: [CODE] });
    box.branch('api');
    await box.run();
    box.theyPush('lib', { 'guide.md': '1' });
    expectReady(await box.bundle());
    box.theyPush('lib', { 'code.txt': '1' });
    blocker(await box.bundle(), 'behind:unit@api');
  });

  test('matches them from the folder of each unit, and from the top', async () => {
    const box = monorepo([{ ...UNIT, inputs: ['!docs/'] }]);
    box.branch('mono', { files: { 'api/src/a.js': '1' } });
    await box.run();
    box.theyPush('mono', { 'docs/a': '1', 'lib/docs/a': '1', 'api/docs/a': '1' });
    expectReady(await box.bundle());
    box.theyPush('mono', { 'lib/src/docs/a': '1' });
    blocker(await box.bundle(), 'behind:unit@api');
  });

  test.each([
    [['src/', '!*.md'], 'src/a.md', 'src/a.js'],
    [['$default', '!*.md', 'spec/'], 'a.md', 'spec/a.md'],
    [['!tools/'], 'tools/other.sh', 'tools/test.sh'],
  ])('%j leaves out %s, and reads %s', async (inputs, unread, read) => {
    const gates = [{ ...UNIT, only_repos: ['api'], per_repo: 'sh tools/test.sh', inputs }];
    const box = clonedShop({ gates, files: { 'api/tools/test.sh': 'true', 'api/src/a.js': '' } });
    box.branch('api');
    await box.run();
    box.change('api', 'T-1 Explain', { [unread]: '1' });
    expectReady(await box.bundle());
    box.change('api', 'T-1 Go on', { [read]: '# 1' });
    blocker(await box.bundle(), 'stale:unit@api');
  });

  test.each([
    ['notes.md', 'passed'],
    ['notes.txt', 'stale'],
  ])('that writes %s ends as %s', async (file, status) => {
    const box = clonedShop({ gates: [{ ...CODE, per_repo: `echo more >> ${file}` }] });
    box.branch('api');
    expect(await box.run()).toMatchObject({ status });
  });

  test('cannot pass in a sparse checkout', async () => {
    const box = clonedShop({ gates: [CODE], files: { 'api/src/a.js': '', 'api/test/a.js': '' } });
    box.branch('api');
    box.git('api', 'sparse-checkout', 'set', 'src');
    blocker(await box.verify(), 'blocked:unit@api');
  });

  test('draws nothing from the doctor, unless a glob that adds files matches none', async () => {
    const faults = async (inputs) =>
      JSON.stringify(await callIn(monorepo([{ ...UNIT, inputs }]), doctor, {})).match(/The input .*? of|No input/g);
    expect(await faults(CODE.inputs)).toBeNull();
    expect(await faults(['$default', '../web/src/', '../scr/'])).toEqual([expect.stringContaining('../scr/')]);
  });

  test.each([
    [['!*.md', 'README.md'], 'starts with $default'],
    [['! *.md'], 'right after'],
    [['$defaults'], '$default for the usual'],
  ])('is refused with %j', async (inputs, message) => {
    await expect(clonedShop({ gates: [{ ...UNIT, inputs }] }).run()).rejects.toThrow(message);
  });
});

describe('the reach', { tags: 'slow' }, () => {
  test.each([
    ['a README at the top', { 'README.md': '1' }],
    ['a changeset', NOTE],
    ['prose in a unit', { 'lib/guide.md': '1' }],
  ])('of %s alone is one unit, which leads to READY', async (_, files) => {
    const box = monorepo();
    box.branch('mono', { files });
    expect(await reachIn(box)).toEqual(['lib']);
    const run = await box.run();
    expect(executed(run)).toEqual(['unit@lib']);
    expectReady(await box.bundle());
  });

  test('of a changeset alone is a unit that has a check at the level in force', async () => {
    const box = monorepo([
      { ...CODE, only_repos: ['web'] },
      { ...CODE, id: 'smoke', from_level: 'deploy' },
    ]);
    box.branch('mono', { files: NOTE });
    expect(await reachIn(box)).toEqual(['web']);
    expectReady(await box.verify());
  });

  test('of prose in a downstream unit leads to READY', async () => {
    const box = clonedShop({ gates: [CODE], repos: { docs: { path: 'docs', downstream: true } } });
    box.branch('docs', { files: { 'guide.md': '1' } });
    expectReady(await box.verify());
  });

  test('stays narrow over an uncommitted changeset, which blocks as dirt', async () => {
    const box = monorepo();
    box.branch('mono', { files: { 'web/src/a.js': '1' } });
    box.write({ 'mono/.changeset/x.md': 'A note' });
    expect(await reachIn(box)).toEqual(['web']);
    expect(blockerIds(await box.verify())).toEqual(['dirty']);
    box.commit('mono', 'T-1 Add a note');
    expectReady(await box.bundle());
  });

  test.each([
    ['prose upstream', { 'lib/guide.md': '1' }, ['api', 'lib']],
    ['a file that no unit owns', { 'README.md': '1' }, ['api']],
  ])('takes in a unit whose gate reads %s', async (_, files, reached) => {
    const box = monorepo([CODE, { ...SPELLING, only_repos: ['api'] }]);
    box.branch('mono', { files });
    expect(await reachIn(box)).toEqual(reached);
  });

  test('is the same in a pipeline', { tags: 'soak', timeout: 90_000 }, async () => {
    const spec = { id: 'spec', only_repos: ['docs'], per_repo: 'true', inputs: ['$default', '../schema/spec.md'] };
    const { propose, push, job } = await shopInCi({ gates: [{ ...CODE, from_level: 'static' }, spec] });
    const pull = propose('schema', { files: { 'guide.md': '1' } });
    const prose = await job('schema', pull).run();
    expect(executed(prose.run)).toEqual(['unit@schema']);
    expectReady(prose.bundle);
    push('schema', 'T-1: Specify', { 'spec.md': '1' });
    const named = await job('schema', pull).run();
    expect(named.bundle.change.reached.toSorted()).toEqual(['docs', 'schema']);
    expect(executed(named.run)).toContain('spec@docs');
    expectReady(named.bundle);
  });

  test('takes in a unit with no gate', async () => {
    const box = monorepo([{ ...CODE, only_repos: ['lib', 'api'] }]);
    box.branch('mono', { files: NOTE });
    expect(await reachIn(box)).toEqual(['web']);
  });

  test.each([[undefined], [['mono/.changeset/']], [['!README.md']]])(
    'keeps a "once" gate with the inputs %j required',
    async (inputs) => {
      const box = monorepo([CODE, { id: 'notes', once: '! grep -rq teh mono/.changeset', inputs }]);
      box.branch('mono', { files: NOTE });
      expectReady(await box.verify());
      box.change('mono', 'T-1 Explain', { '.changeset/x.md': 'teh' });
      expect(blockerIds(await box.bundle())).toEqual(['stale:notes']);
      blocker(await box.follow(), 'failed:notes');
    },
  );

  test("follows a link among a consumer's inputs", async () => {
    const box = monorepo([
      { ...CODE, only_repos: ['lib', 'web'] },
      { id: 'words', only_repos: ['api'], per_repo: '! grep -Rq teh src', inputs: ['src/'] },
    ]);
    symlinkSync('../../lib/guide.md', box.path('mono/api/src/guide'));
    box.commit('mono', 'Link the guide', { 'lib/guide.md': '' });
    box.push('mono');
    box.branch('mono', { files: { 'lib/guide.md': 'teh' } });
    blocker(await box.verify(), 'failed:words@api');
  });

  test('takes in a gate that names a changed file, where no edge leads', async () => {
    const reads = { id: 'spec', only_repos: ['api'], per_repo: 'test ! -e ../docs/spec/broken' };
    const box = clonedShop({ gates: [CODE, { ...reads, inputs: ['$default', '../docs/spec/'] }] });
    box.branch('docs');
    expect(await reachIn(box)).toEqual(['docs']);
    box.change('docs', 'T-1 Specify', { 'spec/a': '1' });
    expect(await reachIn(box)).toEqual(['api', 'docs']);
    expectReady(await box.verify());
    box.change('docs', 'T-1 Go on', { 'spec/broken': '1' });
    blocker(await box.bundle(), 'stale:spec@api');
    blocker(await box.follow(), 'failed:spec@api');
  });
});

describe('a change of "inputs" in the collection', { tags: 'slow' }, () => {
  const inWeb = { ...SPELLING, only_repos: ['web'] };
  const theySet = (box, gates) => box.theyPush('packs', { [GATES]: policyFiles({ gates })[GATES] });

  test.each([
    ['narrows', [{ ...inWeb, inputs: ['!*.md'] }]],
    ['removes', []],
  ])('blocks where the task %s the gate that reads its change', async (_, edited) => {
    const box = monorepo([CODE, inWeb]);
    box.branch('mono', { files: { 'README.md': 'teh' } });
    box.editPolicy({ gates: [CODE, ...edited] });
    blocker(await box.verify(), 'weakened:spelling');
    await box.waive('weakened:spelling');
    box.change('mono', 'T-1 Spell', { 'README.md': 'the' });
    expectReady(await box.verify(), 'ready_with_waivers');
  });

  test('holds in a clone that lacks a gate which reads prose', async () => {
    const box = monorepo();
    box.branch('mono', { files: { 'README.md': 'teh' } });
    expectReady(await box.verify());
    theySet(box, [CODE, inWeb]);
    blocker(await box.bundle(), 'missing:spelling@web');
    blocker(await box.follow(), 'failed:spelling@web');
  });

  test('holds in a clone that lacks a glob which widens a gate', async () => {
    const gate = { ...UNIT, per_repo: 'test ! -e ../docs/spec/broken', only_repos: ['api'] };
    const lint = { id: 'lint', per_repo: 'true' };
    const box = clonedShop({ gates: [lint, gate] });
    box.branch('docs', { files: { 'spec/broken': '' } });
    expectReady(await box.verify());
    theySet(box, [lint, { ...gate, inputs: ['$default', '../docs/spec/'] }]);
    blocker(await box.bundle(), 'missing:unit@api');
    blocker(await box.follow(), 'failed:unit@api');
  });
});
