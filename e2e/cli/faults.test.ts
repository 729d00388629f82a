// @module-tag slow

import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { shopWithBoard } from '@/e2e/support/board';
import { expectSound, faultAt, queryFile } from '@/e2e/support/faults';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { DECK_BIN, PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { gate, SHARED_PACK } from '@/e2e/support/shop';
import { IS_SOAK } from '@/e2e/support/soak';
import { claimTask, releaseTask } from '@/lib/operations/board/claim';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import { askQuestion } from '@/lib/operations/consultations/new';
import { resolveConsultation } from '@/lib/operations/consultations/reply';
import { showConsultation } from '@/lib/operations/consultations/show';
import { listRuns } from '@/lib/operations/runs/show';
import { setToggle } from '@/lib/operations/toggles/set';

const DB = '.deck/deck.db';
const MIGRATIONS = readMigrationFiles({ migrationsFolder: `${PACKAGE_ROOT}/db/migrations` });

function small({ git = false, tasks = [{ id: 'T-1', title: 'Refunds', repos: ['web'] }] } = {}) {
  const box = shopWithBoard(tasks, { git, repos: { web: { path: 'web' } }, gates: [gate('lint'), gate('unit')] });
  openDatabase(box.path('.deck'));
  return box;
}

/** Runs a command into the fault at each write (in the short form, at every `stride`th), and checks after each. */
async function atEachWrite(box, fault, { stride, command, check }) {
  let at = IS_SOAK ? 1 : stride;
  for (; ; at += IS_SOAK ? 1 : stride) {
    const { struck, code, stdout, stderr } = await faultAt(box, await command(at), fault, at);
    if (!struck) expect(code, stderr).toBe(0);
    if (!struck) break;
    if (fault !== 'SIGKILL' && code !== 0) {
      expect(stderr, `write ${at}`).toMatch(new RegExp(`^deck: .*${fault}.*\\n  .*(room|read-only)`, 'm'));
      expect(stdout + stderr, `write ${at}`).not.toMatch(/^\s+at /m);
    }
    expectSound(box.path(DB));
    await check({ at, succeeded: code === 0 });
  }
  expect(at).toBeGreaterThan(stride);
}

/** The file is as before or as after a whole command, which then works, and leaves nothing of the broken one. */
async function expectOldOrNew(box, file, { before, succeeded }, again) {
  const read = () => (box.exists(file) ? box.read(file) : null);
  const found = read();
  await again();
  expect(read()).not.toBe(before);
  expect(succeeded ? [read()] : [before, read()]).toContain(found);
  expect(globSync('**/*part*', { cwd: box.root, dot: true })).toEqual([]);
}

describe.each(IS_SOAK ? ['SIGKILL', 'ENOSPC', 'EROFS'] : ['SIGKILL', 'ENOSPC'])('%s at a write', (fault) => {
  const stride = (writes) => (fault === 'SIGKILL' ? writes : writes * 2);

  test('of gate run never leaves a task ready on less than all its results', async () => {
    const box = small({ git: true });
    box.change('web');
    const check = async ({ succeeded }) => {
      const [run] = (await callIn(box, listRuns)).runs.filter(({ id }) => !seen.has(id));
      const isWhole = run?.counts.passed === 2;
      expect(['interrupted', undefined, ...(isWhole ? ['passed'] : [])]).toContain(run?.status);
      expect(isWhole || !succeeded).toBe(true);
      expect((await box.bundle()).verdict.state === 'ready').toBe(isWhole);
      if (box.exists('.deck/gates/T-1.json')) JSON.parse(box.read('.deck/gates/T-1.json'));
      await box.run();
      expect((await box.bundle()).verdict.state).toBe('ready');
    };
    let seen = new Set();
    const command = async () => {
      box.change('web');
      seen = new Set((await callIn(box, listRuns)).runs.map(({ id }) => id));
      return 'gate run --task T-1';
    };
    await atEachWrite(box, fault, { stride: stride(13), command, check });
  });

  test('of a claim leaves the task free or held', async () => {
    const box = small();
    const before = box.read('board.yaml');
    await atEachWrite(box, fault, {
      stride: stride(4),
      command: () => 'board claim T-1',
      async check({ succeeded }) {
        await expectOldOrNew(box, 'board.yaml', { before, succeeded }, () => callIn(box, claimTask, { id: 'T-1' }));
        await callIn(box, releaseTask, { id: 'T-1' });
        box.write({ 'board.yaml': before });
      },
    });
  });

  test('of toggle set leaves the old choice or the new', async () => {
    const [box, file] = [small(), '.deck/choices.yaml'];
    const before = box.read(file);
    const set = () => callIn(box, setToggle, { id: 'gate_level', value: 'static', at: 'workspace', team: true });
    await atEachWrite(box, fault, {
      stride: stride(4),
      command: () => 'toggle set gate_level static --at workspace --team',
      async check({ succeeded }) {
        await expectOldOrNew(box, file, { before, succeeded }, set);
        box.write({ [file]: before });
      },
    });
  });

  test.each(IS_SOAK ? ['rule', 'gate'] : ['rule'])('of a fold as a %s is finished by the same fold', async (as) => {
    const box = small();
    let [id, file, before] = ['', '', null];
    await atEachWrite(box, fault, {
      stride: stride(5),
      async command(at) {
        ({ id } = await callIn(box, askQuestion, { question: `Retry n${at}?` }));
        await callIn(box, resolveConsultation, { id, text: 'Twice' });
        file = `${SHARED_PACK}/${as === 'rule' ? `rules/retry-n${at}.md` : 'config/gates.yaml'}`;
        before = as === 'rule' ? null : box.read(file);
        return `ask fold ${id} --as ${as} --into all/default ${as === 'rule' ? '--paths src' : '--command true'}`;
      },
      async check({ succeeded }) {
        const request = { id, as, into: 'all/default', paths: ['src'], command: 'true' };
        await expectOldOrNew(box, file, { before, succeeded }, () =>
          callIn(box, foldConsultation, request).catch(({ message }) => expect(message).toContain('folded already')),
        );
        expect((await callIn(box, showConsultation, { id })).folded).toHaveLength(1);
      },
    });
  });

  test('of a migration leaves the old format or the new, and never the new without a backup', async () => {
    const box = small();
    const older = new Sqlite(':memory:');
    for (const { sql } of MIGRATIONS.slice(0, -2)) older.exec(sql.join('\n'));
    older.exec(
      `create table mine (note); insert into mine values ('kept'); pragma user_version = ${MIGRATIONS.length - 2}`,
    );
    const [file, copy] = [box.path(DB), box.path(`${DB}.before-upgrade`)];
    const stateOf = (db) => [...queryFile(db, 'pragma user_version'), ...queryFile(db, 'select note from mine')];
    await atEachWrite(box, fault, {
      stride: stride(4),
      command() {
        for (const name of globSync(`${DB}*`, { cwd: box.root, dot: true })) rmSync(box.path(name));
        writeFileSync(file, older.serialize(), { mode: 0o600 });
        return 'activity';
      },
      async check() {
        expect([MIGRATIONS.length - 2, MIGRATIONS.length]).toContain(stateOf(file)[0]);
        expect((await box.deck('activity')).code).toBe(0);
        expect(stateOf(file)).toEqual([MIGRATIONS.length, 'kept']);
        expect(stateOf(copy)).toEqual([MIGRATIONS.length - 2, 'kept']);
        expect(statSync(copy).mode & 0o777).toBe(0o600);
      },
    });
  });
});

test('a write that the system cuts short leaves the file whole', () => {
  const box = small();
  box.write({ 'board.yaml': `${box.read('board.yaml')}${'# A long note.\n'.repeat(80_000)}` });
  const before = box.read('board.yaml');
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 1024; exec "$@"', '-', process.execPath, DECK_BIN];
  const options = { cwd: box.root, env: box.vars, encoding: 'utf8' };
  const { status, stderr } = spawnSync('bash', [...limited, 'board', 'claim', 'T-1'], options);
  expect([status, box.read('board.yaml') === before]).toEqual([1, true]);
  expect(stderr).toMatch(/board\.yaml: EFBIG.*\n {2}Make room/);
});

test('a read-only folder is named', async () => {
  const { code, stderr } = await faultAt(small(), 'board claim T-1', 'EROFS', 2);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^deck: .*EROFS.*\n {2}.*(writable|read-only)/)]);
});

test('an edit keeps a link, and the permissions of the file behind it', async () => {
  const box = small();
  box.write({ 'real.yaml': box.read('board.yaml') });
  rmSync(box.path('board.yaml'));
  symlinkSync('real.yaml', box.path('board.yaml'));
  chmodSync(box.path('real.yaml'), 0o666);
  await callIn(box, claimTask, { id: 'T-1' });
  expect([box.read('real.yaml'), statSync(box.path('real.yaml')).mode & 0o777]).toEqual([
    expect.stringContaining('Ada'),
    0o666,
  ]);
});

test('a locked database is named, and the claim is not made', async () => {
  const box = small();
  const before = box.read('board.yaml');
  openDatabase(box.path('.deck')).$client.pragma('busy_timeout = 10');
  const rival = new Sqlite(box.path(DB)).exec('begin immediate');
  await expect(callIn(box, claimTask, { id: 'T-1' })).rejects.toMatchObject({
    message: expect.stringContaining('database is locked'),
    next: expect.stringContaining('Close the program'),
  });
  expect(box.read('board.yaml')).toBe(before);
  rival.close();
  expect((await callIn(box, claimTask, { id: 'T-1' })).task.holder).toBe('Ada');
});

test.each([
  ['newer', () => new Sqlite(':memory:').exec('pragma user_version = 9999').serialize(), 'newer deck'],
  ['cut short', () => new Sqlite(':memory:').exec('create table t (a)').serialize().subarray(0, 3000), 'malformed'],
])('a database that is %s is refused untouched', async (_, make, cause) => {
  const box = sandbox({ '.deck/workspace.yaml': 'repos: {}', [DB]: make() });
  await expect(callIn(box, listRuns)).rejects.toThrow(cause);
  expect(readFileSync(box.path(DB)).equals(make())).toBe(true);
  expect(readdirSync(box.path('.deck'))).toEqual(['deck.db', 'workspace.yaml']);
});

test('without git, or once a repository has vanished, nothing passes, the cause is named and the records stay', async () => {
  const box = small({ git: true });
  box.change('web');
  const { id } = await box.run();
  mkdirSync(box.path('../empty'));
  const noGit = { vars: { PATH: box.path('../empty') } };
  const said = (promise) => promise.then(JSON.stringify, ({ message, next }) => `${message} ${next}`);
  for (const answer of [await said(box.bundle({}, noGit)), await said(box.run({ task: 'T-2' }, noGit))]) {
    expect(answer).toContain('git could not be started');
    expect(answer).not.toContain('"state":"ready"');
  }
  box.setGates([{ id: 'lint', per_repo: 'rm -rf "${repo.abspath}"' }, gate('unit')]);
  const vanished = await box.run();
  expect(vanished.status).not.toBe('passed');
  expect(JSON.stringify(vanished)).not.toContain('Install git');
  expect((await box.bundle()).verdict.state).not.toBe('ready');
  expect(await said(box.run())).toMatch(/not (cloned|checked out)|no checkout/i);
  expect((await callIn(box, listRuns)).runs.find((run) => run.id === id).status).toBe('passed');
});
