import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, caveatKinds, executed, gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { listBundles } from './list';
import { waive, withdrawWaiver } from './waivers';

describe('a missing or stale result', () => {
  test('edit, run, commit keeps the run valid', async () => {
    const box = shop();
    box.write({ 'schema/new.txt': 'new' });
    await box.run({ repos: ['schema'] });
    expect(blockerIds(await box.bundle())).toEqual(['dirty', 'no_commit']);
    const head = box.commit('schema', 'T-1: Add a field');
    const bundle = await box.bundle();
    expect(bundle.verdict).toMatchObject({ ready: true, state: 'ready', steps: [] });
    expect(bundle.verdict.heads[0]).toEqual({ repo: 'schema', branch: 'main', head, base: head });
    expect(bundle.verification).toMatchObject({ level: 'build', required: 6, passed: 6 });
    expect(bundle.task.title).toBe('Add a field');
  });

  test('blocks, and --stale runs just these', async () => {
    const box = shop();
    box.change('schema');
    await box.run();
    box.change('orders');
    const stale = ['lint@orders', 'lint@web', 'unit@orders', 'unit@web'];
    const bundle = await box.bundle();
    expect(blockerIds(bundle)).toEqual(stale.map((key) => `stale:${key}`));
    expect(bundle.verdict.headline).toMatch(/^The gate lint in orders is stale/);
    expect(bundle.verdict.steps.map(({ command }) => command)).toEqual(['deck gate run --task T-1 --stale']);
    expect(executed(await box.run({ stale: true }))).toEqual(stale);
    expect((await box.bundle()).verdict.ready).toBe(true);
    expect(await box.run({ stale: true })).toMatchObject({ status: 'passed', counts: { current: 6 } });
  });

  test('what is required follows from the change, and partial runs add up', async () => {
    const box = shop();
    box.change('orders');
    await box.run({ repos: ['web'] });
    expect(blockerIds(await box.bundle())).toEqual(['missing:lint@orders', 'missing:unit@orders']);
    await box.run({ only: ['unit'] });
    await box.run({ only: ['lint'] });
    expect((await box.bundle()).verdict.ready).toBe(true);
  });

  test("another task's runs count on the same content, and on no other", async () => {
    const box = shop();
    box.change('web');
    await box.run({ task: 'T-2' });
    expect(blockerIds(await box.bundle())).toEqual([]);
    box.change('web');
    expect(blockerIds(await box.bundle())).toEqual(['no_evidence', 'missing:lint@web', 'missing:unit@web']);
  });

  test('a changed command, toggle value or pack script makes it stale', async () => {
    const script = `${SHARED_PACK}/check.sh`;
    const gates = [{ id: 'check', per_repo: 'sh ${pack.dir}/check.sh ${toggle.coverage_min}' }];
    const box = shop({ gates, files: { [script]: 'true\n' } });
    box.change('web');
    const edits = [
      () => box.write({ [script]: 'true # stricter\n' }),
      () => box.write({ '.deck/toggles.yaml': 'repos: { web: { coverage_min: 80 } }' }),
      () => box.setGates([{ ...gates[0], per_repo: `${gates[0].per_repo} --strict` }]),
    ];
    for (const edit of edits) {
      await box.run();
      expect(blockerIds(await box.bundle())).toEqual([]);
      edit();
      expect(blockerIds(await box.bundle())).toEqual(['stale:check@web', 'nothing_passed']);
    }
  });

  test('moving the workspace changes no definition', async () => {
    const box = shop({ gates: [{ id: 'check', per_repo: 'test -d ${repo.abspath} -a -d ${deck.root}' }] });
    box.change('web');
    await box.run();
    renameSync(box.root, box.path('../moved'));
    expect((await box.bundle({}, { cwd: '../moved' })).verdict.ready).toBe(true);
  });

  test('a once gate has the inputs of every unit covered', async () => {
    const box = shop({ gates: [{ id: 'all', once: 'true' }] });
    box.change('web');
    await box.run();
    box.change('docs');
    expect(blockerIds(await box.bundle())).toContain('stale:all');
  });

  test('a gate that changed its inputs stays stale after the change is undone; declared outputs do not count', async () => {
    const box = shop({ gates: [{ id: 'format', per_repo: 'echo x >> code.txt; touch out.log', outputs: ['*.log'] }] });
    box.change('web');
    const run = await box.run();
    expect(run.status).toBe('stale');
    expect(run.gates[0].cells[0].changed).toEqual(['web/code.txt']);
    box.git('web', 'checkout', '.');
    const bundle = await box.bundle();
    expect(blockerIds(bundle)).toEqual(['stale:format@web', 'nothing_passed']);
    expect(bundle.verdict.blockers[0].why).toContain('web/code.txt');
  });
});

test('no gate passed: blocks', async () => {
  const box = shop({ gates: [gate('deploy', { from_level: 'deploy' })] });
  box.change('web');
  expect((await box.run()).status).toBe('empty');
  const bundle = await box.bundle();
  expect(blockerIds(bundle)).toEqual(['unchecked:web']);
  expect(bundle.verification).toMatchObject({ level: null, skipped_rungs: ['static', 'build'] });
});

describe('a failure on the current inputs', () => {
  async function failed(where = {}) {
    const box = shop();
    box.change('web');
    box.breakGate('unit', 'web');
    await box.run({}, where);
    box.mendGate('unit', 'web');
    return box;
  }

  test('blocks at any rung, until a later pass, which leaves a flaky caveat', async () => {
    const box = shop({ choices: { values: { gate_level: 'static' } } });
    box.change('web');
    box.breakGate('unit', 'web');
    await box.run({ level: 'build' });
    box.mendGate('unit', 'web');
    await box.run();
    const lowered = await box.bundle();
    expect(blockerIds(lowered)).toEqual(['failed:unit@web']);
    expect(lowered.verdict.steps.at(-1).command).toBe('deck gate run --task T-1 --stale --level build');
    await box.run({ stale: true, level: 'build' });
    const bundle = await box.bundle();
    expect(bundle.verdict.ready).toBe(true);
    expect(caveatKinds(bundle)).toContain('flaky');
  });

  test('blocks after an earlier pass on the same code', async () => {
    const box = shop();
    box.change('web');
    await box.run();
    box.breakGate('lint', 'web');
    await box.run();
    expect(blockerIds(await box.bundle())).toEqual(['failed:lint@web']);
  });

  test('is gone with the code that failed, and leaves no caveat', async () => {
    const box = await failed();
    box.change('web');
    await box.run();
    const bundle = await box.bundle();
    expect(bundle.verdict.ready).toBe(true);
    expect(caveatKinds(bundle)).not.toContain('flaky');
  });

  test("only CI clears CI's", async () => {
    const box = await failed({ role: 'ci' });
    await box.run();
    expect(blockerIds(await box.bundle())).toEqual(['failed:unit@web']);
    await box.run({}, { role: 'ci' });
    expect((await box.bundle()).verdict.ready).toBe(true);
  });

  test('is not hidden by switching the gate off', async () => {
    const box = shop({ gates: [gate('lint'), gate('unit', { when: { unit_tests: 'opportunistic' } })] });
    box.change('web');
    box.breakGate('unit', 'web');
    await box.run();
    await box.run({}, { vars: { DECK_UNIT_TESTS: 'off' } });
    const bundle = await box.bundle();
    expect(blockerIds(bundle)).toEqual(['failed:unit@web']);
    box.mendGate('unit', 'web');
    await box.run({ stale: true }, { vars: { DECK_UNIT_TESTS: 'off' } });
    expect(blockerIds(await box.bundle())).toEqual([]);
  });

  test('is not hidden by leaving the scope whose gate failed', async () => {
    const files = { 'packs/_workspaces/all/front/config/gates.yaml': 'gates: [{ id: a11y, per_repo: "false" }]' };
    const box = shop({ descriptor: { scopes: { front: { repos: ['web'] } } }, files });
    box.change('web');
    await box.run({}, { scope: 'front' });
    await box.run();
    expect(blockerIds(await box.bundle())).toEqual(['failed:a11y@web']);
  });
});

describe('a result made without an upstream checkout', () => {
  async function ranWithoutSchema(box) {
    renameSync(box.path('schema'), box.path('../schema'));
    await box.run({ repos: ['orders'] });
    renameSync(box.path('../schema'), box.path('schema'));
  }

  test('counts when the task left that upstream unchanged', async () => {
    const box = shop();
    box.change('orders');
    await ranWithoutSchema(box);
    expect((await box.bundle()).verdict.ready).toBe(true);
  });

  test('does not count when the task changed it', async () => {
    const box = shop();
    box.change('schema');
    await ranWithoutSchema(box);
    const { blockers } = (await box.bundle()).verdict;
    expect(blockers.find(({ id }) => id === 'stale:unit@orders').why).toContain('without a checkout of schema');
  });
});

describe("a level below the team's", () => {
  test("blocks through the checks that it leaves out, unless a lead's reason waives them", async () => {
    const box = shop();
    box.change('web');
    await box.run({ level: 'static' });
    expect((await box.bundle()).verdict).toMatchObject({
      blockers: [{ id: 'missing:unit@web' }],
      lowered: { level: 'static', team_level: 'build', reason: null },
    });
    await box.run({ level: 'static', why: 'Only a comment changed' });
    expect(executed(await box.run({ stale: true }))).toEqual([]);
    const { verdict } = await box.bundle();
    expect([verdict.state, verdict.qualifiers[0]]).toEqual([
      'ready_with_waivers',
      expect.stringContaining('Only a comment changed'),
    ]);
    await box.run();
    expect((await box.bundle()).verdict).toMatchObject({ state: 'ready', lowered: null });
  });

  test('shows when a personal choice lowered it', async () => {
    const box = shop({
      files: { '.deck/toggles.yaml': 'values: { gate_level: static }\nreasons: { gate_level: Slow laptop }' },
    });
    box.change('web');
    await box.run();
    expect((await box.bundle()).verdict.lowered).toMatchObject({ team_level: 'build', reason: 'Slow laptop' });
  });

  test("blocks below min_gate_level, which only the team's file can set", async () => {
    const choices = { values: { gate_level: 'build', min_gate_level: 'build' } };
    const box = shop({ choices, files: { '.deck/toggles.yaml': 'values: { min_gate_level: none }' } });
    box.change('web');
    await box.run({ level: 'static' }, { vars: { DECK_MIN_GATE_LEVEL: 'none' } });
    const bundle = await box.bundle();
    expect(blockerIds(bundle)).toEqual(['level']);
    expect(bundle.verdict.steps.map(({ command }) => command)).toEqual(['deck gate run --task T-1 --stale']);
    expect(executed(await box.run({ stale: true }))).toEqual(['unit@web']);
  });

  test('a misspelt floor blocks', async () => {
    const box = shop({ choices: { values: { gate_level: 'build', min_gate_level: 'biuld' } } });
    box.change('web');
    await box.run();
    expect((await box.bundle()).verdict.blockers).toMatchObject([
      { kind: 'setup', fix: expect.stringContaining('"build"') },
    ]);
  });
});

test('a repository outside the scope is a caveat, and is checked like a coupled one', async () => {
  const repos = {
    orders: { path: 'orders', impacts: ['web'], couples: ['infra'] },
    web: { path: 'web' },
    infra: { path: 'infra' },
  };
  const box = shop({ repos, descriptor: { scopes: { back: { repos: ['orders'] } } } });
  box.change('orders');
  await box.run({}, { scope: 'back' });
  const bundle = await box.bundle();
  expect(bundle.verdict.ready).toBe(true);
  expect(bundle.change).toMatchObject({ outside_scope: ['web', 'infra'], coupled: ['infra'] });
  expect([bundle.verification.passed, caveatKinds(bundle)]).toEqual([6, ['outside_scope']]);
});

describe('a waiver', () => {
  async function waived() {
    const box = shop();
    box.change('orders');
    box.breakGate('unit', 'web');
    await box.run();
    await callIn(box, waive, { task: 'T-1', blocker: 'failed:unit@web', reason: 'The rig is down' }, { role: 'lead' });
    return box;
  }

  test('gives READY with waivers, and ends when the inputs change', async () => {
    const box = await waived();
    const { verdict } = await box.bundle();
    expect(verdict).toMatchObject({ ready: true, state: 'ready_with_waivers' });
    expect(verdict.waivers).toMatchObject([{ blocker: 'failed:unit@web', actor: 'Ada', reason: 'The rig is down' }]);
    box.change('orders');
    await box.run();
    expect((await box.bundle()).verdict).toMatchObject({
      ready: false,
      waivers: [],
      blockers: [{ id: 'failed:unit@web' }],
    });
  });

  test('can be withdrawn', async () => {
    const box = await waived();
    const { verdict } = await callIn(box, withdrawWaiver, { task: 'T-1', blocker: 'failed:unit@web' });
    expect(verdict.state).toBe('not_ready');
  });

  test('is for a lead, and for the code that the lead saw', async () => {
    const box = shop();
    box.change('web');
    const [{ id, inputs }] = (await box.bundle()).verdict.blockers;
    const input = { task: 'T-1', blocker: id, reason: 'Trust me', inputs };
    for (const role of ['viewer', 'member', 'agent', 'ci']) {
      await expect(callIn(box, waive, input, { role })).rejects.toMatchObject({ code: 'forbidden' });
    }
    box.change('web');
    await expect(callIn(box, waive, input)).rejects.toMatchObject({ code: 'conflict' });
  });
});

describe('checkouts', () => {
  test('a git error blocks, and cannot be waived', async () => {
    const box = shop();
    box.change('orders');
    await box.run();
    box.write({ 'schema/.git/index': 'damaged' });
    expect(blockerIds(await box.bundle())).toContain('unreadable:schema');
    await expect(callIn(box, waive, { task: 'T-1', blocker: 'unreadable:schema', reason: 'x' })).rejects.toMatchObject({
      code: 'refused',
    });
    expect((await box.run()).status).toBe('blocked');
  });

  test('a unit outside git is a caveat', async () => {
    const box = shop();
    rmSync(box.path('web/.git'), { recursive: true });
    box.change('orders');
    await box.run();
    const bundle = await box.bundle();
    expect(bundle.verdict.ready).toBe(true);
    expect(caveatKinds(bundle)).toContain('outside_git');
  });

  test('an absent checkout or another branch replaces nothing; a newer head makes it stale', async () => {
    const box = shop();
    box.git('orders', 'switch', '-qc', 'feature');
    box.change('orders');
    await box.run();
    rmSync(box.path('web'), { recursive: true });
    box.git('orders', 'switch', '-q', 'main');
    expect((await box.bundle()).verdict.state).toBe('ready');
    box.git('orders', 'switch', '-q', 'feature');
    box.change('orders', 'Tidy up');
    box.git('orders', 'switch', '-q', 'main');
    expect(blockerIds(await box.bundle())).toContain('stale:unit@orders');
  });

  test('a list follows the code', async () => {
    const box = shop();
    box.change('web');
    await box.run();
    const states = async () =>
      Object.fromEntries((await callIn(box, listBundles)).bundles.map(({ task, verdict }) => [task.id, verdict.state]));
    expect(await states()).toEqual({ 'T-1': 'ready' });
    box.change('web', 'T-2: More');
    expect(await states()).toEqual({ 'T-1': 'pending' });
    await box.run({ task: 'T-2' });
    expect(await states()).toEqual({ 'T-1': 'ready', 'T-2': 'ready' });
  });

  test('a list follows the code back to a commit that it has seen, past a run on another', async () => {
    const box = shop({ gates: [{ id: 'unit', from_level: 'static', per_repo: 'test ! -e broken' }] });
    const state = async () => (await callIn(box, listBundles)).bundles[0].verdict.state;
    box.change('web');
    const broken = box.commit('web', 'T-1: Break it', { broken: '' });
    await box.run();
    expect(await state()).toBe('not_ready');
    box.git('web', 'reset', '-q', '--hard', 'HEAD~');
    expect((await box.run()).status).toBe('passed');
    box.git('web', 'reset', '-q', '--hard', broken);
    expect(await state()).toBe('not_ready');
  });

  test('a shallow history means unknown attribution', async () => {
    const box = shop();
    box.change('web');
    renameSync(box.path('web'), box.path('../origin'));
    box.git('.', 'clone', '-q', '--depth=1', `file://${box.path('../origin')}`, 'web');
    await box.run();
    const bundle = await box.bundle();
    expect(bundle.change.basis).toBeNull();
    expect(bundle.verdict.blockers).toMatchObject([{ id: 'no_commit', why: expect.stringContaining('unknown') }]);
  });

  test('unpushed commits are a caveat', async () => {
    const box = shop();
    box.git('.', 'clone', '-q', '--bare', 'web', '../web.git');
    box.git('web', 'remote', 'add', 'origin', box.path('../web.git'));
    box.git('web', 'push', '-qu', 'origin', 'main');
    box.change('web');
    await box.run();
    const bundle = await box.bundle();
    expect(bundle.hygiene.unpushed).toEqual({ web: 1 });
    expect(caveatKinds(bundle)).toEqual(['unpushed']);
  });
});

describe('commits', () => {
  test('name the task as a whole word', async () => {
    const box = shop();
    for (const message of ['T-12: Other', 'xT-1', 'T-2: Build on T-1', 'T-1-b']) box.change('docs', message);
    box.change('web', 'Fix it\n\nRefs: (t-1)');
    expect((await box.bundle()).change).toMatchObject({ touched: ['web'], exact: true });
  });

  test('taken by time are a caveat, or block where a link is required', async () => {
    const box = shop();
    box.change('web', 'No id here');
    await box.run({ repos: ['web'] });
    const bundle = await box.bundle({ since: '2001-01-01' });
    expect(bundle.verdict.ready).toBe(true);
    expect(caveatKinds(bundle)).toEqual(['window']);
    box.write({ '.deck/toggles.yaml': 'values: { requirement_link: required }' });
    expect(blockerIds(await box.bundle())).toEqual(['unlinked']);
    await expect(box.bundle({ since: 'last week' })).rejects.toMatchObject({ code: 'invalid_input' });
  });

  test('are grouped by the delivery trailer', async () => {
    const box = shop({
      files: { [`${SHARED_PACK}/config/toggles.yaml`]: 'toggles: [{ id: delivery_trailer, default: Change-Id }]' },
    });
    box.change('web', 'T-1: One\n\nChange-Id: I1');
    box.change('web', 'T-1: Two\n\nChange-Id: I1');
    expect((await box.bundle()).change.repos.web.deliveries).toMatchObject([
      { id: 'I1', named: true, commits: [{}, {}] },
    ]);
  });

  test('in a monorepo go by path, and a file that no unit owns reaches them all', async () => {
    const repos = { pay: { path: 'libs/pay' }, ui: { path: 'libs/pay-ui' } };
    const box = shop({ repos, git: false, files: { 'libs/pay/a': '1', 'libs/pay-ui/a': '1' } });
    box.initRepos('.');
    box.commit('.', 'T-1: Restyle', { 'libs/pay-ui/a': '2' });
    expect(executed(await box.run())).toEqual(['lint@ui', 'unit@ui']);
    box.commit('.', 'Other work', { 'libs/pay/a': '2' });
    expect((await box.bundle()).verdict.ready).toBe(true);
    box.commit('.', 'T-1: Upgrade', { 'lock.json': '{}' });
    expect(blockerIds(await box.bundle())).toEqual([
      'stale:lint@ui',
      'stale:unit@ui',
      'missing:lint@pay',
      'missing:unit@pay',
      'nothing_passed',
    ]);
  });
});

test('a missing collection or an edge to nowhere blocks, because what is required cannot be told', async () => {
  const box = shop();
  box.change('web');
  await box.run();
  const descriptor = box.read('.deck/workspace.yaml');
  for (const broken of [
    descriptor.replace('- packs', '- packs\n  - gone'),
    descriptor.replace('path: web', 'path: web\n    impacts: [doks]'),
  ]) {
    box.write({ '.deck/workspace.yaml': broken });
    expect(blockerIds(await box.bundle())).toEqual(['setup:1']);
  }
});

test('a waiver ends with a commit that is reverted before deck has seen it', async () => {
  const box = shop();
  box.change('web');
  box.breakGate('unit', 'web');
  await box.run();
  await callIn(box, waive, { task: 'T-1', blocker: 'failed:unit@web', reason: 'The rig is down' });
  box.change('web');
  box.git('web', 'revert', '--no-edit', 'HEAD');
  expect(blockerIds(await box.bundle())).toEqual(['failed:unit@web']);
});
