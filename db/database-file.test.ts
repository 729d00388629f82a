import { chmodSync, cpSync, readdirSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';
import { listRuns } from '@/lib/operations/runs/show';
import { openDatabase } from './open';

const DESCRIPTOR = 'packs_root: packs\nrepos: { app: { path: . } }\n';
const own = (dir = '.') => ({ [`${dir}/.deck/workspace.yaml`]: DESCRIPTOR, [`${dir}/.deck/.gitignore`]: '*\n' });
const project = (dir = '.') => ({
  ...own(dir),
  [`${dir}/packs/_workspaces/all/default/config/gates.yaml`]: 'gates: [{ id: unit, per_repo: echo said }]',
});
const logsOf = async (box, where) => {
  const { gates } = await box.json('gate report --task T-1', where);
  return gates.flatMap(({ runs }) => runs.map(({ log }) => [log.replace(/\/logs\/.*/, ''), box.read(log)]));
};

test('git clean reaches no record, and a backup brings them back to the same place', async () => {
  const box = sandbox(project());
  box.initRepos('.');
  await box.deck('gate run --task T-1');
  box.git('.', 'clean', '-ffdx');
  box.write(own());
  const kept = [[box.path('.git/deck'), 'said\n']];
  expect(await logsOf(box)).toEqual(kept);
  expect((await box.json('info')).records).toBe(box.path('.git/deck'));

  const { file } = await box.json('backup ..');
  const { replaced } = await box.json(`restore ${file} --replace`);
  box.git('.', 'clean', '-ffdx');
  box.write(own());
  expect([await logsOf(box), box.exists(`${replaced}/deck.db`)]).toEqual([kept, true]);
});

test('records in a checkout move whole once nobody uses them, and follow a renamed folder', async () => {
  const box = sandbox(project('a'));
  await box.deck('gate run --task T-1', { cwd: 'a' });
  box.initRepos('.');

  const server = new Sqlite(box.path('a/.deck/deck.db'));
  server.exec("pragma wal_autocheckpoint = 0; insert into told values ('last', 'word')");
  expect(await logsOf(box, { cwd: 'a' })).toEqual([[box.path('a/.deck'), 'said\n']]);
  expect((await box.deck('doctor', { cwd: 'a' })).stdout).toContain('"git clean" would delete them');
  // As a kill leaves them: the last record is in the log alone.
  cpSync(box.path('a/.deck'), box.path('../killed'), { recursive: true });
  server.close();
  cpSync(box.path('../killed'), box.path('a/.deck'), { recursive: true });

  expect(await logsOf(box, { cwd: 'a' })).toEqual([[box.path('.git/deck-a'), 'said\n']]);
  expect(readdirSync(box.path('a/.deck')).filter((name) => /^(deck\.db(-wal)?|logs)$/.test(name))).toEqual([]);
  renameSync(box.path('a'), box.path('b'));
  expect(await logsOf(box, { cwd: 'b' })).toEqual([[box.path('.git/deck-b'), 'said\n']]);
  expect(openDatabase(box.path('b/.deck')).$client.prepare('select state from told').pluck().all()).toEqual(['word']);

  cpSync(box.path('b'), box.path('copy'), { recursive: true });
  expect(await logsOf(box, { cwd: 'copy' })).toEqual([[box.path('.git/deck-copy'), 'said\n']]);
  expect(await logsOf(box, { cwd: 'b' })).toEqual([[box.path('.git/deck-b'), 'said\n']]);
  box.write({ 'b/.deck/deck.db': 'made by an older deck' });
  expect((await box.deck('bundle --task T-1', { cwd: 'b' })).stderr).toContain('two databases');
});

test('a workspace that becomes a named one takes its records along', async () => {
  const box = sandbox(project());
  box.initRepos('.');
  await box.deck('gate run --task T-1');
  expect((await box.deck('setup --force --packs-root ../collection --create-packs')).stderr).not.toContain('records');
  expect(await logsOf(box)).toEqual([[`${box.home}/.deck/workspaces/shop`, 'said\n']]);
  expect(box.exists('.git/deck/deck.db')).toBe(false);
});

test('a named workspace whose folder was renamed is not set up anew without its records', async () => {
  const box = sandbox({ 'old/app/go.mod': '' });
  box.initRepos('old/app');
  await box.deck('setup --packs-root ../packs --create-packs', { cwd: 'old' });
  await box.deck('ask new Why?', { cwd: 'old' });
  renameSync(box.path('old'), box.path('new'));
  const again = 'setup --workspace old --force';
  for (const command of ['ask list', 'setup --packs-root ../packs'])
    expect((await box.deck(command, { cwd: 'new' })).stderr).toContain(again);
  await box.deck(`${again} --packs-root ../packs`, { cwd: 'new' });
  expect((await box.deck('ask list', { cwd: 'new' })).stdout).toContain('Why?');
});

test('first commands that start together share one database', async () => {
  const box = sandbox(project());
  box.initRepos('.');
  const runs = await Promise.all([1, 2, 3, 4].map((n) => box.deck(`gate run --task T-${n}`)));
  expect(runs.map(({ code, stderr }) => code && stderr)).toEqual([0, 0, 0, 0]);
  expect((await callIn(box, listRuns)).runs).toHaveLength(4);
});

test.each([
  ['cut to nothing', (file) => truncateSync(file), 'empty'],
  ['cut to one byte', (file) => truncateSync(file, 1), 'empty'],
  [
    'a blank database',
    (file) => writeFileSync(file, new Sqlite(':memory:').exec('create table t (a)').serialize()),
    'empty',
  ],
  ['deleted', (file) => rmSync(file), 'missing'],
])(
  'a database that is %s stops every verdict, until somebody chooses to start afresh',
  { tags: 'slow' },
  async (_, lose, how) => {
    const box = shop({ repos: { web: { path: 'web' } } });
    await box.run();
    openDatabase(box.path('.deck')).$client.close();
    lose(box.path('.deck/deck.db'));

    const lost = `The database is ${how}, so the records of this workspace are lost.`;
    await expect(box.run()).rejects.toThrow(lost);
    await expect(box.bundle()).rejects.toThrow(lost);
    expect(JSON.stringify(await callIn(box, doctor))).toContain(lost);

    for (const name of ['deck.db', 'records-at']) rmSync(box.path(`.deck/${name}`), { force: true });
    expect((await box.run()).status).toBe('passed');
  },
);

test('a database that is cut while it is open is noticed too', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  await box.run();
  truncateSync(box.path('.deck/deck.db'));
  await expect(box.bundle()).rejects.toThrow('The database is empty');
});

test('only their owner can read the records, also those that were open to all', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  const names = ['.deck', '.deck/deck.db', '.deck/deck.db-wal'];
  const modes = () => names.map((name) => statSync(box.path(name)).mode & 0o777);
  await box.run();
  expect(modes()).toEqual([0o700, 0o600, 0o600]);
  for (const [index, name] of names.entries()) chmodSync(box.path(name), index === 0 ? 0o755 : 0o644);
  await box.deck('activity');
  expect(modes()).toEqual([0o700, 0o600, 0o600]);
});

test('an exported log takes no room of its own, and the next run leaves the older log as it was', async () => {
  const box = shop({ repos: { web: { path: 'web' } }, gates: [{ id: 'unit', per_repo: 'cat code.txt' }] });
  const logs = [];
  for (const _ of [1, 2]) {
    box.change('web');
    const { id } = await box.run();
    logs.push(`.deck/logs/${id}/${readdirSync(box.path(`.deck/logs/${id}`))[0]}`);
  }
  expect(statSync(box.path('.deck/gates/logs/T-1/unit-web.log')).ino).toBe(statSync(box.path(logs[1])).ino);
  expect(logs.map((log) => box.read(log))).toEqual(['edit 1\n', 'edit 2\n']);
});
