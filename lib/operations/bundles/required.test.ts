import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  BROKEN,
  blocker,
  CHOICES,
  caveat,
  clonedShop,
  expectReady,
  LINT,
  policyFiles,
  REPOS,
  UNIT,
} from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, executed } from '@/e2e/support/shop';
import { listGates } from '@/lib/operations/gates/list';
import { getToggle } from '@/lib/operations/toggles/get';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';

const AGENT = { role: 'agent' };
const TESTS = { ...UNIT, when: { unit_tests: ['opportunistic', 'required'] } };
const TEAM = { gates: [LINT, TESTS], values: { unit_tests: 'required' } };

describe("a task's own choices", { tags: 'slow' }, () => {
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

describe("a lead's choice for a task", { tags: 'slow' }, () => {
  const FILE = '.deck/state/toggles-T-1.yaml';
  const ADDING = [
    ['a higher level', { gate_level: 'static', unit_tests: 'required' }, 'gate_level', 'build', 'static'],
    ['an answer to the level', { gate_level: 'ask', unit_tests: 'required' }, 'gate_level', 'build', 'static'],
    ['a gate that is switched on', { unit_tests: 'off' }, 'unit_tests', 'required', 'off'],
    ['an answer', { unit_tests: 'ask' }, 'unit_tests', 'required', 'off'],
  ];

  test.each(ADDING)('%s outlasts a flag and an edit of the file', async (_, values, id, value, weaker) => {
    const box = clonedShop({ ...TEAM, values });
    box.branch('api', { files: BROKEN });
    await callIn(box, setToggle, { id, value, task: 'T-1' });
    if (id === 'gate_level') blocker(await box.verify({ level: weaker }, AGENT), 'missing:unit@api');
    box.write({ [FILE]: `values: { ${id}: ${weaker} }` });
    blocker(await box.verify({}, AGENT), 'missing:unit@api');
    blocker(await box.follow(), 'failed:unit@api');
    await expect(callIn(box, setToggle, { id, value: weaker, task: 'T-1' }, AGENT)).rejects.toThrow('only a lead');
  });

  test('outlasts its file, until a lead withdraws it', async () => {
    const box = clonedShop({ ...TEAM, values: { unit_tests: 'off' } });
    const choice = { id: 'unit_tests', task: 'T-1' };
    box.branch('api', { files: BROKEN });
    await box.run();
    await callIn(box, setToggle, { ...choice, value: 'required', why: 'It moves money' });
    rmSync(box.path(FILE));
    blocker(await box.bundle(), 'missing:unit@api');
    expect(await callIn(box, getToggle, choice)).toMatchObject({ value: 'required', reason: 'It moves money' });
    box.write({ [FILE]: '' });
    expect(blocker(await box.bundle(), 'missing:unit@api').why).toContain("a lead's choice for this task requires it");
    expect((await callIn(box, unsetToggle, choice)).before.value).toBe('required');
    expectReady(await box.bundle());
  });

  test('is waived by a lead who gives a reason for a lower level', async () => {
    const box = clonedShop({ gates: [LINT, UNIT], values: { gate_level: 'static' } });
    box.branch('api', { files: BROKEN });
    await callIn(box, setToggle, { id: 'gate_level', value: 'build', task: 'T-1' });
    expectReady(await box.verify({ level: 'static', why: 'An outage' }, { role: 'lead' }), 'ready_with_waivers');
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
