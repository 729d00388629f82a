import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { doctor } from './check';

const ONE = { api: { path: 'api' } };
const runDoctor = (box, where = {}, input = {}) => callIn(box, doctor, input, where);
const statuses = ({ areas }) => Object.fromEntries(areas.map(({ id, status }) => [id, status]));
const findings = ({ areas }) => areas.flatMap((area) => area.findings);
const said = ({ areas }, id) =>
  areas.find((area) => area.id === id).findings.map(({ level, message }) => `${level}: ${message}`);
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const filesOf = (box) =>
  readdirSync(box.dir, { recursive: true })
    .map((name) => [name, statSync(`${box.dir}/${name}`)])
    .flatMap(([name, stats]) => (stats.isFile() ? `${name} ${stats.size} ${stats.mtimeMs}` : []));

test('a sound workspace is OK everywhere, and the doctor writes nothing', async () => {
  const box = shop({ repos: ONE });
  box.git('api', 'remote', 'add', 'origin', '../api.git');
  box.initRepos('packs');
  const before = filesOf(box);
  const report = await runDoctor(box);
  expect(report).toMatchObject({ ok: true, headline: 'No problem.' });
  expect(new Set(Object.values(statuses(report)))).toEqual(new Set(['ok']));
  expect(filesOf(box)).toEqual(before);
});

test("deck's own collection has no problem", async () => {
  const box = sandbox({
    '../home/.deck/selected': 'deck/default',
    '../home/.deck/workspaces/deck/machine.yaml': `root: ${JSON.stringify(PACKAGE_ROOT)}\npacks_root: [collection]\n`,
  });
  const report = await runDoctor(box);
  expect(findings(report).filter(({ level }) => level !== 'warning')).toEqual([]);
  expect(said(report, 'tools')).toEqual(like(/running deck lives in this workspace/));
});

test.each([
  ['.deck/workspace.yaml', 'workspace', ['packs', 'files', 'graph', 'toggles', 'gates'], ['records']],
  [`${SHARED_PACK}/config/detect.yaml`, 'packs', ['tools', 'toggles', 'gates'], ['graph']],
  [`${SHARED_PACK}/config/toggles.yaml`, 'toggles', ['targets', 'gates'], ['packs']],
  ['.deck/choices.yaml', 'toggles', ['targets', 'gates', 'metrics'], ['graph']],
  [`${SHARED_PACK}/config/gates.yaml`, 'gates', ['toggles'], ['packs', 'targets']],
])('a broken %s is one problem under %s', async (file, owner, waiting, unharmed) => {
  const box = shop({ repos: ONE });
  box.write({ [file]: 'a: [\n' });
  const report = await runDoctor(box);
  const all = (ids, status) => Object.fromEntries(ids.map((id) => [id, status]));
  expect(statuses(report)).toMatchObject({ [owner]: 'problem', ...all(waiting, 'not_tested'), ...all(unharmed, 'ok') });
  expect(findings(report).filter(({ level }) => level === 'problem')).toMatchObject([
    { source: { file: box.path(file) } },
  ]);
});

test('nothing is OK without a root, a descriptor or the collection', async () => {
  expect(Object.values(statuses(await runDoctor(sandbox())))).not.toContain('ok');
  const bare = statuses(await runDoctor(sandbox({ '.deck/toggles.yaml': '' })));
  expect(bare).toMatchObject({ workspace: 'problem', graph: 'not_tested', scopes: 'not_tested' });
  const uncloned = statuses(await runDoctor(shop({ repos: ONE, descriptor: { packs_root: ['gone'] } })));
  expect(uncloned).toMatchObject({ packs: 'problem', tools: 'not_tested', toggles: 'not_tested', gates: 'not_tested' });
});

test('each command clears its finding', async () => {
  const box = shop({
    git: false,
    repos: { orders: { path: '../my orders' }, web: { path: 'web', remote: 'upstream' } },
    files: {
      '../my orders/a.txt': '',
      'packs/_repos/ordrs/config/gates.yaml': 'gates: []\n',
    },
  });
  box.initRepos('.', 'upstream');
  const fixable = async () => findings(await runDoctor(box)).filter(({ command }) => command);
  const found = await fixable();
  expect(found.map(({ message }) => message)).toEqual(
    like(/"ordrs" matches no/, /git tracks/, /does not ignore/, /web is not at/, /orders is not in git/),
  );
  for (const { command } of found)
    execFileSync('bash', ['-c', command], { cwd: box.root, env: box.vars, stdio: 'pipe' });
  expect(await fixable()).toEqual([]);
});

test('names what is wrong with the descriptor, the packs and the machine', async () => {
  const box = shop({
    git: false,
    repos: { api: { path: 'api', remote_id: 'shop/api', impacts: ['web', 'nobody'] }, web: { impacts: ['api'] } },
    descriptor: { requires_files: ['.env'], paths: { sdk: 'sdk' }, scopes: { pay: { repos: ['apy'] } } },
    files: {
      '.deck/machine.yaml': 'colour: red\n',
      'api/AGENTS.md': 'Be brief.\n',
      'packs/_repos/api/config/gates.yaml': '',
      'packs/_repos/apis/config/gates.yaml': '',
      'packs/_repos/retired/rules/money.md': 'Whole cents.\n',
      [`${SHARED_PACK}/config/mount.yaml`]: 'skills: []\n',
      [`${SHARED_PACK}/config/detect.yaml`]:
        'requires: [base]\nprerequisites: [no-such-a, {name: no-such-b, required: no}]\n',
    },
  });
  box.initRepos('api');
  box.git('api', 'remote', 'add', 'origin', 'https://ada:hunter2@git.invalid/other/api.git');
  const report = await runDoctor(box, { vars: { DECK_SCOPE: 'gone', DECK_TEST_DEPTH: 'deep' } });
  expect(said(report, 'workspace')).toEqual(like(/^warning.*"colour"/));
  expect(said(report, 'packs')).toEqual(
    like(/^problem.*requires "base"/, /^warning.*"apis"/, /^warning.*money.md/, /^warning.*mount.yaml/),
  );
  expect(said(report, 'tools')).toEqual(like(/^problem: no-such-a/, /^warning: no-such-b/));
  expect(said(report, 'files')).toEqual(like(/^problem.*\.env/, /^problem.*"sdk"/));
  expect(said(report, 'instructions')).toEqual(like(/^warning.*git tracks it/));
  expect(said(report, 'repositories')).toEqual(like(/^problem: web has no path/, /^warning.*not hold "shop\/api"/));
  expect(said(report, 'graph')).toEqual(like(/^problem.*"nobody"/, /^problem.*cycle/));
  expect(said(report, 'scopes')).toEqual(expect.arrayContaining(like(/^problem.*"apy"/, /^problem.*"gone"/)));
  expect(said(report, 'toggles')).toEqual(like(/^problem.*"deep"/));
  expect(JSON.stringify(report)).not.toMatch(/hunter2|undefined/);
});

test("a scope that differs from the team's shows both, unless only the user differs", async () => {
  const team = (repos) => `scopes: { pay: { repos: ${repos}, backlog: [{ type: jira, user: bob }] } }\n`;
  const box = shop({
    git: false,
    descriptor: { scopes: { pay: { repos: ['web', 'orders'], backlog: [{ type: 'jira', user: 'ada' }] } } },
  });
  box.write({ 'packs/_workspaces/shop/default/workspace.yaml': team('[schema]') });
  expect(said(await runDoctor(box), 'scopes')).toEqual(
    like(/repos: \["orders","web"\] here, which is in use.*\["schema"\]/),
  );
  box.write({ 'packs/_workspaces/shop/default/workspace.yaml': team('[orders, web]') });
  expect(said(await runDoctor(box), 'scopes')).toEqual([]);
});

test('finds the gates that cannot run, in a sleeping scope too, and accuses no sound one', async () => {
  const box = shop({
    repos: ONE,
    descriptor: { scopes: { pay: { repos: ['api'] } } },
    files: { 'packs/_workspaces/all/pay/config/gates.yaml': 'gates: [{ id: asleep, per_repo: ./gone.sh }]\n' },
    gates: [
      gate('rung', { from_level: 'biuld' }),
      gate('script', { per_repo: 'bash check.sh' }),
      gate('program', { per_repo: 'CI=1 git status 2>&1 && no-such-tool --all' }),
      gate('later', { from_level: 'deploy', per_repo: `echo \${path.sdk}` }),
      gate('typo', { only_repos: ['apy'] }),
      gate('make', { per_repo: 'cd . && echo made', outputs: ['out/**'] }),
      gate('built', { per_repo: './out/test' }),
      gate('venv', { per_repo: '. env/activate && no-such-tool' }),
      gate('fallback', { per_repo: 'no-such-tool || true' }),
    ],
  });
  expect(said(await runDoctor(box), 'gates').sort()).toEqual(
    like(
      /^problem: The gate asleep.*gone.sh/,
      /^problem: The gate program.*no-such-tool is not on PATH/,
      /^problem: The gate rung.*not a rung/,
      /^problem: The gate script.*check.sh/,
      /^problem: The gate typo.*"apy"/,
      /^warning: No gate stands on the rung.* build/,
      /^warning: The gate later.*above the level/,
    ),
  );
  box.setGates([gate('lint', { only_repos: ['apy'] })]);
  expect(said(await runDoctor(box), 'gates')).toContain('warning: No gate runs in api.');
});

test('reads the database without changing it, and tells its own exports from earlier records', async () => {
  const box = shop({ repos: ONE });
  await box.run();
  expect(said(await runDoctor(box), 'records')).toEqual([]);

  const other = shop({ repos: ONE, git: false });
  const client = new Sqlite(other.path('.deck/deck.db'));
  client.exec('PRAGMA journal_mode = WAL; PRAGMA user_version = 9999');
  client.close();
  const before = filesOf(other);
  expect(said(await runDoctor(other), 'records')).toEqual(like(/^problem: A newer deck/));
  expect(filesOf(other)).toEqual(before);
  other.write({ '.deck/deck.db': 'Not a database. '.repeat(99) });
  expect(said(await runDoctor(other), 'records')).toEqual(like(/^problem: The database is damaged/));
});

test('a shortened ladder is a problem only under a profile that needs the dropped rung', async () => {
  const ladder =
    'toggles: [{ id: gate_level, overrides: true, values: [static, build], default: build, askable: false }]\n';
  const box = shop({
    repos: ONE,
    git: false,
    choices: { values: { gate_level: 'build' } },
    files: { [`${SHARED_PACK}/config/toggles.yaml`]: ladder },
  });
  expect(statuses(await runDoctor(box)).toggles).toBe('warning');
  box.write({ '.deck/choices.yaml': 'profile: hotfix\n' });
  expect(said(await runDoctor(box), 'toggles')).toContainEqual(
    expect.stringMatching(/^problem: "deploy".*profile hotfix/),
  );
});

test('SSH is tried only when asked for', async () => {
  const targets = [{ host: 'one.invalid', alias: 'rig' }, { host: 'two.invalid' }];
  const ssh =
    '#!/bin/sh\necho "$*" >> "$HOME/calls"\ncase "$*" in *two*) echo "Permission denied" >&2; exit 255;; esac\n';
  const box = shop({ repos: ONE, git: false, descriptor: { targets }, files: { '../bin/ssh': ssh } });
  chmodSync(box.path('../bin/ssh'), 0o755);
  // Only the stand-in is on PATH, so no real ssh can be reached.
  const where = { vars: { PATH: box.path('../bin') } };
  expect(statuses(await runDoctor(box, where)).targets).toBe('not_tested');
  expect(box.exists('../home/calls')).toBe(false);
  const report = await runDoctor(box, where, { net: true });
  expect(said(report, 'targets')).toEqual(like(/^warning: SSH to two.invalid.*Permission denied/));
  expect(box.read('../home/calls')).toMatch(/BatchMode=yes.* -- rig true/);
  expect(said(report, 'tools')).toEqual(like(/^problem: git is not/, /^problem: bash is not/));
});

test.each([
  ['2.37.9', like(/problem: git is at 2.37.9/)],
  ['2.38.0 (Apple Git-1)', []],
  ['3.0.1', []],
])('git %s', async (version, expected) => {
  const box = shop({ repos: ONE, files: { '../bin/git': `#!/bin/sh\necho 'git version ${version}'\n` }, git: false });
  chmodSync(box.path('../bin/git'), 0o755);
  expect(said(await runDoctor(box, { vars: { PATH: `${box.path('../bin')}:${box.vars.PATH}` } }), 'tools')).toEqual(
    expected,
  );
});

test('the lines of CODEOWNERS that cannot be read are named', async () => {
  const box = shop({ repos: ONE });
  box.git('api', 'remote', 'add', 'origin', 'git@github.com:acme/api.git');
  box.write({ 'api/CODEOWNERS': '* @acme/api\n!docs/\n/src/ ana\n', 'api/docs/CODEOWNERS': 'not read\n' });
  const { areas } = await runDoctor(box);
  const file = box.path('api/CODEOWNERS');
  expect(areas.find(({ id }) => id === 'repositories').findings).toMatchObject([
    { level: 'warning', message: expect.stringContaining('no negation'), source: { file, line: 2 } },
    { level: 'warning', message: expect.stringContaining('"ana" is no owner'), source: { file, line: 3 } },
  ]);
});
