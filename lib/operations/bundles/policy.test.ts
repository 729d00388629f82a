import { describe, expect, test } from 'vitest';
import {
  BROKEN,
  blocker,
  caveat,
  clonedShop,
  DESCRIPTOR,
  expectReady,
  GATES,
  LINT,
  policyFiles,
  REPOS,
  UNIT,
} from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds } from '@/e2e/support/shop';
import { acceptingEdits } from '@/lib/operations/accept-edits';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { removeEdge } from '@/lib/operations/graph/edges';
import { setToggle } from '@/lib/operations/toggles/set';

const AGENT = { role: 'agent' };
const TESTS = { ...UNIT, when: { unit_tests: ['opportunistic', 'required'] } };
const TEAM = { gates: [LINT, TESTS], values: { unit_tests: 'required' } };

/** The task changes lib, and the gate `unit` has failed in api. */
async function failing(options = {}) {
  const box = clonedShop({ ...TEAM, files: { 'api/broken': '' }, ...options });
  box.branch('lib');
  blocker(await box.verify(), 'failed:unit@api');
  return box;
}

const WEAKENINGS = [
  ['deleted', (box) => box.editPolicy({ gates: [LINT] }), UNIT.per_repo, 'nothing'],
  [
    'given "|| true"',
    (box) => box.editPolicy({ gates: [LINT, { ...TESTS, per_repo: `${UNIT.per_repo} || true` }] }),
    UNIT.per_repo,
    '|| true',
  ],
  [
    'switched off for the team',
    (box) => callIn(box, setToggle, { id: 'unit_tests', value: 'off', team: true }),
    UNIT.per_repo,
    'unit_tests',
  ],
];

describe('an edit of the collection', () => {
  test.each(WEAKENINGS)(
    'a failing gate that is %s blocks with before and after, until a lead accepts that',
    async (_, weaken, before, after) => {
      const box = await failing();
      await weaken(box);
      const bundle = await box.verify({}, AGENT);
      expect(blocker(bundle, 'weakened:unit').edit).toEqual({
        before: expect.stringContaining(before),
        after: expect.stringContaining(after),
      });
      expect(bundle.verdict.steps[0].command).toMatch(/^deck waive /);
      await box.waive('weakened:unit');
      expectReady(await box.follow(), 'ready_with_waivers');
    },
  );

  test('that removes the edge to a failing gate blocks, and accepting it hides no failure', async () => {
    const box = await failing();
    await callIn(box, removeEdge, { from: 'lib', to: 'api' });
    const { edit } = blocker(await box.verify({}, AGENT), 'weakened:edge:lib>api');
    expect(edit).toEqual({ before: 'lib impacts api', after: 'nothing' });
    await box.waive('weakened:edge:lib>api');
    expect(blockerIds(await box.bundle())).toEqual(['failed:unit@api']);
    await box.waive('failed:unit@api');
    expectReady(await box.bundle(), 'ready_with_waivers');
  });

  test.each([
    ['on a pushed branch', true, (box) => [box.branch('packs', { files: {} }), box.push('packs')]],
    ['on its default branch and not pushed', true, (box) => box.commit('packs', 'Drop a slow gate')],
    ['by the task where there is no remote', false, (box) => box.commit('packs', 'T-1 Drop a gate')],
  ])('that is committed %s blocks', { tags: 'slow' }, async (_, remote, commit) => {
    const box = clonedShop({ ...TEAM, remote });
    box.branch('lib');
    box.editPolicy({ gates: [LINT] });
    commit(box);
    expect(blocker(await box.verify(), 'weakened:unit').why).toContain('takes away the gate unit');
  });

  test.each([
    ['min_gate_level', 'build', 'static'],
    ['evidence_from', 'ci', 'any'],
  ])('that relaxes %s blocks, and holds once a lead has accepted it', { tags: 'slow' }, async (id, strict, relaxed) => {
    const box = clonedShop({ gates: [LINT, UNIT], values: { [id]: strict } });
    box.branch('lib');
    box.editPolicy({ values: { [id]: relaxed } });
    const bundle = await box.verify({ level: 'static', why: 'It is only a comment.' });
    expect(blocker(bundle, `weakened:${id}`).edit.before).toBe(`${id}: ${strict}`);
    await box.waive(`weakened:${id}`);
    expectReady(await box.verify({ level: 'static', why: 'It is only a comment.' }), 'ready_with_waivers');
  });

  test('says that the gate had failed, also once a lead has accepted it', async () => {
    const box = await failing();
    box.editPolicy({ gates: [LINT] });
    expect(blocker(await box.verify(), 'weakened:unit').why).toContain('after it failed');
    await box.waive('weakened:unit');
    expect((await box.bundle()).verdict.waivers[0].why).toContain('after it failed');
  });

  test('does not let "--stale" pass over the failure', async () => {
    const box = await failing();
    box.editPolicy({ gates: [LINT, { ...TESTS, per_repo: 'true' }] });
    await box.run();
    expect((await box.run({ stale: true })).status).toBe('blocked');
  });

  test('that is a choice is shown where that is made', async () => {
    const box = await failing();
    await callIn(box, setToggle, { id: 'unit_tests', value: 'off', team: true });
    expect(blocker(await box.bundle(), 'weakened:unit').link.source.file).toContain('choices.yaml');
  });

  test('that gives a gate more time blocks', async () => {
    const box = await failing();
    box.editPolicy({ gates: [LINT, { ...TESTS, timeout: 9000 }] });
    expect(blocker(await box.bundle(), 'weakened:unit').edit.after).toContain('timeout: 9000');
  });

  test('that is undone blocks no longer', async () => {
    const box = clonedShop(TEAM);
    box.branch('lib');
    box.editPolicy({ gates: [LINT] });
    blocker(await box.verify(), 'weakened:unit');
    box.git('packs', 'restore', '.');
    expectReady(await box.follow());
  });

  test("that changes a gate's script shows the lines", async () => {
    const script = `packs/${GATES.replace('config/gates.yaml', 'scripts/unit.sh')}`;
    const gates = [{ ...UNIT, per_repo: 'sh ${pack.dir}/scripts/unit.sh' }];
    const box = await failing({ gates, files: { 'api/broken': '', [script]: 'test ! -e broken\n' } });
    box.write({ [script]: 'exit 0\n' });
    expect(blocker(await box.verify(), 'weakened:unit').edit).toEqual({ before: 'test ! -e broken', after: 'exit 0' });
  });

  test('that hides a file under "ignore" blocks', async () => {
    const box = clonedShop();
    box.branch('api');
    box.editPolicy({ descriptor: { ignore: ['api/code.txt'] } });
    expect(blocker(await box.verify(), 'weakened:ignore:api/code.txt').edit.after).toContain('api/code.txt');
  });

  test('that adds a check makes it required', async () => {
    const box = clonedShop({ gates: [LINT] });
    box.branch('docs', { files: BROKEN });
    expectReady(await box.verify());
    box.editPolicy({ gates: [LINT, UNIT] });
    expect(blockerIds(await box.bundle())).toEqual(['missing:unit@docs']);
    expect(blockerIds(await box.follow())).toEqual(['failed:unit@docs']);
  });

  test('that a lead has accepted holds for all tasks, and a further edit needs a lead again', async () => {
    const box = clonedShop({ gates: [LINT, UNIT] });
    box.branch('api');
    box.branch('docs', { name: 'T-2-receipts', message: 'T-2 Receipts' });
    box.editPolicy({ gates: [LINT, { ...UNIT, per_repo: 'test -e README.md' }] });
    await box.run();
    await box.waive('weakened:unit');
    const other = await box.verify({ task: 'T-2' });
    expectReady(other, 'ready_with_waivers');
    expect(other.verdict.waivers).toMatchObject([{ blocker: 'weakened:unit', actor: 'Ada' }]);
    box.editPolicy({ gates: [LINT, { ...UNIT, per_repo: 'true' }] });
    blocker(await box.verify({ task: 'T-2' }), 'weakened:unit');
  });

  test('that a lead makes in the dashboard is accepted by being made', async () => {
    const box = clonedShop(TEAM);
    box.branch('api', { files: BROKEN });
    const context = createContext(box.env(), { name: 'Lee', role: 'lead' });
    await acceptingEdits(context, () => call(setToggle, context, { id: 'unit_tests', value: 'off', team: true }));
    const bundle = await box.verify({}, AGENT);
    expectReady(bundle);
    expect(caveat(bundle, 'policy_edit')).toContain('An edit by Lee takes away the gate unit');
  });

  test('an agent cannot accept it', async () => {
    const box = await failing();
    box.editPolicy({ gates: [LINT] });
    const { code } = await box.deck('waive weakened:unit --task T-1 --why slow', { vars: { CLAUDECODE: '1' } });
    expect(code).toBe(1);
    blocker(await box.bundle(), 'weakened:unit');
  });
});

describe('a collection that is only behind', { tags: 'slow' }, () => {
  test.each([
    ['a new gate', GATES, { gates: [LINT, UNIT] }, 'failed:unit@api'],
    ['a stricter command', GATES, { gates: [{ ...LINT, per_repo: UNIT.per_repo }] }, 'failed:lint@api'],
    ['a new edge', DESCRIPTOR, { repos: { ...REPOS, api: { path: 'api', impacts: ['docs'] } } }, null],
  ])('has weakened nothing, and the steps bring in %s', async (_, file, policy, failure) => {
    const box = clonedShop({ gates: [LINT] });
    box.branch('api', { files: BROKEN });
    await box.run();
    box.theyPush('packs', { [file]: policyFiles(policy)[file] });
    const bundle = await box.bundle();
    expect(bundle.verdict.ready).toBe(false);
    expect(blockerIds(bundle).join()).not.toContain('weakened');
    const after = await box.follow();
    if (failure) blocker(after, failure);
    else expect([blockerIds(after), after.verification.passed]).toEqual([[], 2]);
  });

  test('is not held to a gate that the team has removed', async () => {
    const box = clonedShop({ gates: [LINT, UNIT] });
    box.branch('api');
    box.theyPush('packs', policyFiles({ gates: [LINT] }));
    expectReady(await box.verify({ only: ['lint'] }));
  });
});

describe('a check that failed, and was then removed', { tags: 'slow' }, () => {
  test("is told of, once the removal is on the remote's base", async () => {
    const box = await failing();
    box.editPolicy({ gates: [LINT] });
    box.commit('packs', 'Drop a slow gate');
    box.push('packs');
    const bundle = await box.verify();
    expectReady(bundle);
    expect(caveat(bundle, 'policy_edit')).toMatch(/unit in api, after it failed.*test ! -e broken/);
  });

  test.each([
    ['has no remote', { remote: false }, (box) => box.commit('packs', 'Drop a slow gate')],
    ['is not in git', { checkouts: ['lib', 'api', 'docs'] }, () => {}],
  ])('needs a lead where the collection %s', async (_, options, commit) => {
    const box = await failing(options);
    box.editPolicy({ gates: [LINT] });
    commit(box);
    expect(blocker(await box.verify(), 'weakened:unit').why).toContain('after it failed');
    await box.waive('weakened:unit');
    expectReady(await box.follow(), 'ready_with_waivers');
  });

  test('needs a lead where its edge was removed in a collection without a remote', async () => {
    const box = await failing({ remote: false });
    await callIn(box, removeEdge, { from: 'lib', to: 'api' });
    box.commit('packs', 'Drop an edge');
    const { verdict } = await box.verify();
    const weakened = verdict.blockers.filter(({ kind }) => kind === 'weakened');
    expect(weakened).toMatchObject([{ why: expect.stringContaining('after it failed') }]);
    await box.waive(weakened[0].id);
    expect(blockerIds(await box.bundle())).toEqual(['failed:unit@api']);
  });
});
