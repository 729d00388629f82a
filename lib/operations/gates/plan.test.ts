import { describe, expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { listGates } from './list';
import { dryRunGates } from './run';

const plan = (options, input = {}, where = {}) => callIn(shop({ git: false, ...options }), listGates, input, where);
const checksOf = ({ gates }) =>
  Object.fromEntries(gates.flatMap(({ checks }) => checks.map((check) => [check.key, check])));
const running = (answer) =>
  Object.values(checksOf(answer))
    .filter(({ status }) => status === null)
    .map(({ key }) => key);

describe('the ladder', () => {
  test('sorts by rung, takes rungs from a pack, and gives a reason for what is above the level', async () => {
    const files = {
      [`${SHARED_PACK}/config/toggles.yaml`]:
        'toggles: [{ id: gate_level, overrides: true, values: [quick, contract, build] }]',
    };
    const gates = [gate('unit', { from_level: 'build' }), gate('pact', { from_level: 'contract' }), gate('lint')];
    const answer = await plan({ gates, files }, { repos: ['web'], level: 'contract' });
    expect(answer.gates).toMatchObject([
      { id: 'lint', from_level: 'quick', status: null, repos: ['web'], _pack: 'all/default' },
      { id: 'pact', status: null },
      { id: 'unit', status: 'skipped', reason: 'its rung build is above the level contract' },
    ]);
  });

  test('refuses an unknown level, repository or scope with the nearest name, and "ask" with the question', async () => {
    await expect(plan({}, { level: 'biuld' })).rejects.toMatchObject({ next: expect.stringContaining('mean "build"') });
    await expect(plan({}, { repos: ['order'] })).rejects.toMatchObject({
      next: expect.stringContaining('mean "orders"'),
    });
    const descriptor = { scopes: { front: { repos: ['web'] } } };
    await expect(plan({ descriptor }, {}, { scope: 'fron' })).rejects.toMatchObject({
      next: expect.stringContaining('mean "front"'),
    });
    await expect(plan({}, { level: 'ask' })).rejects.toThrow('How far should this change be verified?');
  });

  test('levels and toggles resolve for each covered repository', async () => {
    const choices = {
      values: { gate_level: 'static' },
      repos: { web: { gate_level: 'build' }, orders: { unit_tests: 'off' } },
    };
    const gates = [
      gate('lint', { when: { unit_tests: ['required', 'opportunistic'] } }),
      gate('unit', { from_level: 'build' }),
    ];
    expect(running(await plan({ gates, choices }, { repos: ['orders'] }))).toEqual(['lint@web', 'unit@web']);
  });

  test('leaves out downstream repositories unless a gate opts in', async () => {
    const repos = { web: { path: 'web', impacts: ['qa'] }, qa: { path: 'qa', downstream: true } };
    expect(running(await plan({ repos, gates: [gate('lint'), gate('e2e', { include_downstream: true })] }))).toEqual([
      'lint@web',
      'e2e@web',
      'e2e@qa',
    ]);
  });
});

test.each([
  ['an unknown rung', { from_level: 'biuld' }, {}],
  ['an unknown toggle', { when: { unit_test: 'off' } }, {}],
  ['a value that the toggle cannot have', { when: { unit_tests: 'requird' } }, {}],
  ['a toggle set to a value that it cannot have', { when: { unit_tests: 'required' } }, { DECK_UNIT_TESTS: 'requird' }],
  ['no command', { per_repo: undefined }, {}],
  ['an unresolved variable', { per_repo: 'make ${repo.nothing}' }, {}],
  ['a target that is not chosen', { per_repo: 'ssh ${target.host}' }, {}],
])('%s blocks a gate, and names the next step', async (_, keys, vars) => {
  const [planned] = (await plan({ gates: [gate('lint', keys)] }, { repos: ['web'] }, { vars })).gates;
  expect(planned).toMatchObject({ status: 'blocked', checks: [{ next: expect.stringMatching(/\w/) }] });
});

describe('variables', () => {
  const repos = {
    web: {
      path: 'web',
      'lint-with': 'eslint',
      version: '1.10',
      services: ['a b', "it's"],
      fast: true,
      echo: '${repo.name}',
    },
  };
  const command = async (per_repo) =>
    checksOf(
      await plan({ repos, gates: [{ id: 'g', per_repo }], descriptor: { targets: [{ host: 'rig1', port: 22 }] } }),
    )['g@web'];

  test.each([
    ['x ${repo.lint-with} ${repo.version} ${repo.fast}', 'x eslint 1.10 True'],
    ['x ${repo.services}', `x 'a b' 'it'"'"'s'`],
    ['x ${repo.echo} ${HOME}', 'x ${repo.name} ${HOME}'],
    ['x ${target.host}:${target.port} ${toggle.deploy_mode} ${workspace.repos.web.path}', 'x rig1:22 ask web'],
  ])('%s', async (template, rendered) => {
    expect(await command(template)).toMatchObject({ status: null, command: rendered });
  });

  test('a command that is one unresolved variable is skipped', async () => {
    expect(await command('${repo.check}')).toMatchObject({ status: 'skipped', cause: 'no_command' });
  });
});

test('a target outside the allowlist stops the plan at any level', async () => {
  const options = { descriptor: { targets: [{ host: 'rig1', alias: 'one' }, { host: 'rig2' }] } };
  await expect(
    plan(options, { level: 'static' }, { vars: { DECK_TARGET: 'prod', DECK_TARGET_ALLOWLIST: 'warn' } }),
  ).rejects.toThrow('not among the declared targets');
  expect(running(await plan(options, { repos: ['web'] }, { vars: { DECK_TARGET: 'one' } }))).toHaveLength(2);
});

describe('packs', () => {
  const own = (repo, gates) => ({ [`packs/_repos/${repo}/config/gates.yaml`]: JSON.stringify({ gates }) });

  test("two repositories' packs may each have a gate of one name", async () => {
    const files = { ...own('web', [gate('format')]), ...own('docs', [gate('format')]) };
    expect(running(await plan({ gates: [], files }))).toEqual(['format@docs', 'format@web']);
  });

  test('a repeated id is refused with both places', async () => {
    const refusal = await plan({ files: own('web', [gate('lint')]) }).catch((error) => error);
    expect(refusal.message).toMatch(/all\/default\/config\/gates.yaml:2/);
    expect(refusal.source.file).toMatch(/_repos\/web/);
  });

  test("a repository's override replaces the shared gate there alone", async () => {
    const files = own('web', [{ id: 'lint', overrides: true, per_repo: 'own' }]);
    const answer = await plan(
      { gates: [{ id: 'lint', per_repo: 'shared', timeout: 5 }], files },
      { repos: ['orders'] },
    );
    expect(answer.gates).toMatchObject([
      { _pack: 'all/default', repos: ['orders'], per_repo: 'shared' },
      { _pack: 'all/default + web', repos: ['web'], per_repo: 'own', timeout: 5 },
    ]);
  });

  test('two packs that claim one repository stop the command', async () => {
    await expect(plan({ files: { ...own('web', []), ...own('front/web', []) } })).rejects.toThrow(
      'Two packs claim the repository web',
    );
  });

  test('a flat collection is refused, with the new place of each pack', async () => {
    const files = { 'old/_shared/config/gates.yaml': '', 'old/svc/web/config/gates.yaml': '' };
    const { next } = await plan({ files, descriptor: { packs_root: ['old'] } }).catch((error) => error);
    expect(next).toContain('_shared → _workspaces/all/default');
    expect(next).toContain('svc/web → _repos/svc/web');
  });

  test('a pack merges after a layer that it requires', async () => {
    const files = {
      'extra/config/detect.yaml': 'requires: [all/default]',
      'extra/config/gates.yaml': 'gates: [{ id: lint, overrides: true, per_repo: extra }]',
    };
    expect((await plan({ files, descriptor: { packs: ['extra'] } })).gates[0]._pack).toBe('all/default + extra');
  });

  test('a measure that cannot run in linear time is refused by name', async () => {
    const gates = [gate('unit', { measures: [{ id: 'cov', pattern: '(?<=x)(\\d+)' }] })];
    await expect(plan({ gates })).rejects.toMatchObject({
      message: expect.stringContaining('"cov"'),
      source: { line: 6 },
    });
  });
});

test.each([
  ['./check.sh', 'blocked'],
  ['true && python3 -u tools/check.py', 'blocked'],
  ['bash -e check.sh', 'blocked'],
  ['python -m pytest', null],
  ['node -e "a; b/c"', null],
  ['node --import tsx README.md', null],
  ['cd sub && ./check.sh', null],
  ['$HOME/check.sh 2>&1 &>/tmp/x', null],
])('a dry run of %s is %s, and writes nothing', async (per_repo, status) => {
  const box = shop({ repos: { web: { path: 'web' } }, gates: [{ id: 'g', per_repo }] });
  expect(await callIn(box, dryRunGates)).toMatchObject({ ok: status === null, gates: [{ status }] });
  expect(box.exists('.deck/deck.db')).toBe(false);
});
