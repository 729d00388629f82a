import { describe, expect, test } from 'vitest';
import {
  BROKEN,
  blocker,
  CHOICES,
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
import { blockerIds, executed } from '@/e2e/support/shop';
import { acceptingEdits } from '@/lib/operations/accept-edits';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { removeEdge } from '@/lib/operations/edges/change';
import { listGates } from '@/lib/operations/gates/list';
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
  [
    'given more time',
    (box) => box.editPolicy({ gates: [LINT, { ...TESTS, timeout: 9000 }] }),
    UNIT.per_repo,
    'timeout: 9000',
  ],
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
  ])('that is committed %s blocks', async (_, remote, commit) => {
    const box = clonedShop({ ...TEAM, remote });
    box.branch('lib');
    box.editPolicy({ gates: [LINT] });
    commit(box);
    expect(blocker(await box.verify(), 'weakened:unit').why).toContain('takes away the gate unit');
  });

  test.each([
    ['min_gate_level', 'build', 'static'],
    ['evidence_from', 'ci', 'any'],
  ])('that relaxes %s blocks, and holds once a lead has accepted it', async (id, strict, relaxed) => {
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

describe('a collection that is only behind', () => {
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

describe('a check that failed, and was then removed', () => {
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

describe("a task's own choices", () => {
  test.each([
    ['a lower level', (box) => box.run({ level: 'static' }, AGENT)],
    ["a lower level with an agent's reason", (box) => box.run({ level: 'static', why: 'Slow' }, AGENT)],
    ['a lower level from a lead who gives no reason', (box) => box.run({ level: 'static' })],
    ['a variable', (box) => box.run({}, { vars: { DECK_GATE_LEVEL: 'static' } })],
    [
      'a toggle for the task',
      async (box) => [await callIn(box, setToggle, { id: 'unit_tests', value: 'off', task: 'T-1' }), await box.run()],
    ],
    [
      'a toggle for this machine',
      async (box) => [
        await callIn(box, setToggle, { id: 'unit_tests', value: 'off', at: 'workspace' }),
        await box.run(),
      ],
    ],
  ])('%s leaves the check required, and the steps lead to its failure', async (_, lower) => {
    const box = clonedShop(TEAM);
    box.branch('api', { files: BROKEN });
    await lower(box);
    expect(blocker(await box.bundle(), 'missing:unit@api').why).toContain('the team requires it');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('a lower level that leaves nothing out does not block', async () => {
    const box = clonedShop({ gates: [LINT] });
    box.branch('api');
    expectReady(await box.verify({ level: 'static' }, AGENT));
  });

  test('a lead who gives a reason has waived what the level leaves out', async () => {
    const box = clonedShop(TEAM);
    box.branch('api');
    const bundle = await box.verify({ level: 'static', why: 'An outage' }, { role: 'lead' });
    expectReady(bundle, 'ready_with_waivers');
    expect(bundle.verdict.waivers).toMatchObject([{ blocker: 'missing:unit@api', reason: 'An outage' }]);
    expect(bundle.verdict.lowered).toMatchObject({ level: 'static', team_level: 'build' });
  });

  test("a pipeline's reason waives nothing", async () => {
    const box = clonedShop({ gates: [LINT, UNIT] });
    box.branch('api');
    blocker(await box.verify({ level: 'static', why: 'Quicker.', in_pipeline: true }), 'missing:unit@api');
  });

  test("a scope's gate that has failed stays required in a run without the scope", async () => {
    const files = { 'packs/_workspaces/shop/pay/config/gates.yaml': JSON.stringify({ gates: [UNIT] }) };
    const box = clonedShop({ gates: [LINT], descriptor: { scopes: { pay: { repos: ['api'] } } }, files });
    box.branch('api', { files: BROKEN });
    await box.run({}, { scope: 'pay' });
    box.change('api');
    const bundle = await box.verify();
    blocker(bundle, 'stale:unit@api');
    expect(bundle.verdict.steps[0].command).toContain('deck --scope pay gate run');
  });

  test('no reason gets under the floor', async () => {
    const box = clonedShop({ ...TEAM, values: { min_gate_level: 'build' } });
    box.branch('api');
    const bundle = await box.verify({ level: 'static', why: 'An outage' }, { role: 'lead' });
    expect(blocker(bundle, 'level').why).toContain('min_gate_level of build');
    expectReady(await box.follow());
  });

  test('a toggle may add a check', async () => {
    const box = clonedShop({ ...TEAM, values: { unit_tests: 'off' } });
    box.branch('api', { files: BROKEN });
    expectReady(await box.verify());
    await callIn(box, setToggle, { id: 'unit_tests', value: 'required', task: 'T-1' });
    blocker(await box.bundle(), 'missing:unit@api');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test('where the team leaves a toggle at "ask", the answer decides', async () => {
    const box = clonedShop({ ...TEAM, values: { unit_tests: 'ask' } });
    const answer = (value) => callIn(box, setToggle, { id: 'unit_tests', value, task: 'T-1' });
    box.branch('api', { files: BROKEN });
    expect(blocker(await box.verify(), 'undecided:unit_tests').why).toContain('unit_tests');
    await answer('off');
    expectReady(await box.follow());
    await answer('required');
    blocker(await box.follow(), 'failed:unit@api');
  });

  test("where the team has made no choice, this machine's standing choice holds", async () => {
    const box = clonedShop({ gates: TEAM.gates });
    box.branch('api', { files: BROKEN });
    await callIn(box, setToggle, { id: 'unit_tests', value: 'off', at: 'workspace' });
    expectReady(await box.verify());
    box.theyPush('packs', { [CHOICES]: policyFiles(TEAM)[CHOICES] });
    blocker(await box.follow(), 'failed:unit@api');
  });
});

describe('what is required', () => {
  test('a downstream unit that the task changed is checked', async () => {
    const repos = { lib: { path: 'lib', impacts: ['suite'] }, suite: { path: 'suite', downstream: true } };
    const box = clonedShop({ repos });
    box.branch('lib');
    expect(executed(await box.run())).toEqual(['unit@lib']);
    box.branch('suite', { files: BROKEN });
    blocker(await box.bundle(), 'missing:unit@suite');
    expect((await callIn(box, listGates, { task: 'T-1', repos: ['lib'] })).gates[0].repos).toEqual(['lib', 'suite']);
    blocker(await box.follow(), 'failed:unit@suite');
  });

  test('a changed unit that no gate covers blocks, until the team gives a reason under "unchecked"', async () => {
    const gates = [{ ...UNIT, only_repos: ['api'] }];
    const box = clonedShop({ gates });
    box.branch('api');
    box.branch('docs', { files: BROKEN });
    expect(blocker(await box.verify(), 'unchecked:docs').fix).toContain('"unchecked"');
    box.editPolicy({ repos: { ...REPOS, docs: { path: 'docs', unchecked: 'It is prose.' } } });
    blocker(await box.bundle(), 'weakened:unchecked:docs');
    box.commit('packs', 'Prose needs no gate');
    box.push('packs');
    const bundle = await box.follow();
    expectReady(bundle);
    expect(caveat(bundle, 'unchecked')).toMatch(/docs.*It is prose\./);
  });

  test('a change to an "unchecked" unit alone is READY', async () => {
    const repos = { ...REPOS, docs: { path: 'docs', unchecked: 'It is prose.' } };
    const box = clonedShop({ repos, gates: [{ ...UNIT, only_repos: ['api'] }] });
    box.branch('docs');
    expectReady(await box.follow());
  });

  test.each([
    ['its own', { ...REPOS, api: { path: 'api', couples: ['docs'] } }],
    ['the other', { ...REPOS, docs: { path: 'docs', couples: ['api'] } }],
  ])('a coupling on %s side brings in the gate of the coupled repository', async (_, repos) => {
    const box = clonedShop({ repos, files: { 'docs/broken': '' } });
    box.branch('api');
    blocker(await box.bundle(), 'missing:unit@docs');
    blocker(await box.follow(), 'failed:unit@docs');
  });

  test('a run of named repositories covers what is coupled to them', async () => {
    const box = clonedShop({ repos: { ...REPOS, api: { path: 'api', couples: ['docs'] } } });
    box.branch('lib');
    expectReady(await box.verify({ repos: ['lib'] }));
  });
});

describe('a waiver', () => {
  async function waived(options = {}) {
    const box = clonedShop(options);
    box.branch('api', { files: BROKEN });
    await box.run();
    await box.waive('failed:unit@api');
    return box;
  }

  test('of the only check is enough', async () => {
    const bundle = await (await waived()).bundle();
    expectReady(bundle, 'ready_with_waivers');
    expect(bundle.verdict.steps).toEqual([]);
  });

  test('of the only check is enough when that cannot run', async () => {
    const box = clonedShop({ gates: [{ ...UNIT, per_repo: 'no-such-program' }] });
    box.branch('api');
    await box.waive(blockerIds(await box.verify()).find((id) => id.endsWith(':unit@api')));
    expectReady(await box.follow(), 'ready_with_waivers');
  });

  test('outlasts a base that moves, a rebase and another failure of the same check', async () => {
    const box = await waived();
    box.theyPush('api', { 'other.txt': '1' });
    expectReady(await box.bundle(), 'ready_with_waivers');
    box.git('api', 'rebase', '-q', 'origin/main');
    expectReady(await box.bundle(), 'ready_with_waivers');
    expectReady(await box.verify(), 'ready_with_waivers');
  });

  test('that a commit ended does not come back with the revert', async () => {
    const box = await waived();
    box.change('api');
    blocker(await box.bundle(), 'stale:unit@api');
    box.git('api', 'revert', '--no-edit', 'HEAD');
    const bundle = await box.bundle();
    blocker(bundle, 'failed:unit@api');
    expect(bundle.verdict.waivers).toEqual([]);
  });

  test('ends for good when the gate changes', async () => {
    const box = await waived();
    for (const per_repo of ['test ! -f broken', UNIT.per_repo]) {
      box.theyPush('packs', policyFiles({ gates: [{ ...UNIT, per_repo }] }));
      box.git('packs', 'merge', '-q', 'origin/main');
      blocker(await box.verify(), 'failed:unit@api');
    }
  });
});

test("the gates of repositories' own packs run in the order of the edges", async () => {
  const own = JSON.stringify({ gates: [UNIT] });
  const box = clonedShop({
    gates: [],
    files: { 'packs/_repos/api/config/gates.yaml': own, 'packs/_repos/lib/config/gates.yaml': own },
  });
  box.branch('lib');
  expect(executed(await box.run())).toEqual(['unit@lib', 'unit@api']);
});
