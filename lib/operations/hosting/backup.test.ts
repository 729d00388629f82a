import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { callIn } from '@/e2e/support/fixtures';
import { teamHost } from '@/e2e/support/team';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { hashFile } from '@/lib/system/archive';
import { backUp } from './backup';
import { restore } from './restore';

async function backedUp() {
  const host = teamHost();
  onTestFinished(host.remove);
  const { box, where, state } = host;
  box.write({
    'state/logs/r1/unit.log': 'said\n',
    'state/session.key': 'key',
    'state/servers/999999999': 'http://x\n',
  });
  const db = openDatabase(state);
  const { file } = await callIn(box, backUp, { to: '.' }, where);
  const into = (name) => ({ vars: { ...where.vars, DECK_STATE: box.path(name) } });
  return { ...host, db, file, into };
}

test('a damaged, foreign or newer backup is refused, and nothing changes', async () => {
  const { box, file, into } = await backedUp();
  const bytes = readFileSync(file);
  const repacked = async (name, change) => {
    box.write({ [`${name}/.keep`]: '' });
    execFileSync('tar', ['xf', file], { cwd: box.path(name) });
    const manifest = JSON.parse(box.read(`${name}/backup.json`));
    await change(manifest, box.path(`${name}/state`));
    box.write({ [`${name}/backup.json`]: JSON.stringify(manifest) });
    execFileSync('tar', ['czf', `../${name}.tgz`, 'backup.json', 'state'], { cwd: box.path(name) });
    return `${name}.tgz`;
  };
  const flipped = Buffer.from(bytes).fill(7, 600, 640);
  box.write({ cut: bytes.subarray(0, bytes.length / 2), flipped, empty: '', text: 'no backup' });
  const newerDatabase = async ({ files }, dir) => {
    new Sqlite(`${dir}/deck.db`).exec('PRAGMA user_version = 9999').close();
    files['deck.db'] = await hashFile(`${dir}/deck.db`);
  };
  const refusals = [
    ...['cut', 'flipped', 'empty', 'text'].map((name) => [name, 'no whole backup']),
    ['absent', 'There is no file'],
    [await repacked('edited', (_, dir) => writeFileSync(`${dir}/logs/r1/unit.log`, 'lied\n')), 'unit.log is not as'],
    [await repacked('short', ({ files }) => Object.assign(files, { '../../x': '0' })), 'is missing'],
    [await repacked('format', (manifest) => Object.assign(manifest, { format: 2, files: 0 })), 'A newer deck'],
    [await repacked('schema', newerDatabase), 'A newer deck'],
    [await repacked('alone', (manifest) => Object.assign(manifest, { server: null })), "one machine's own"],
  ];
  box.write({ 'other/deck.db': 'damaged, and so being replaced' });
  for (const [from, said] of refusals) {
    await expect(callIn(box, restore, { from, replace: true }, into('other')), from).rejects.toThrow(said);
    expect(readdirSync(box.path('other'))).toEqual(['deck.db']);
  }
  expect(await callIn(box, restore, { from: file, replace: true }, into('other'))).toMatchObject({ restored: true });
});

test('records that are in use or in the way are never lost', async () => {
  const { box, where, file, db, into, state } = await backedUp();
  box.write({ 'state/logs/r2/later.log': 'later\n' });
  await expect(callIn(box, restore, { from: file, replace: true }, where)).rejects.toThrow('is using');
  expect(await callIn(box, restore, { from: file, dry_run: true }, where)).toMatchObject({ restored: false, files: 3 });
  db.$client.close();
  await expect(callIn(box, restore, { from: file }, where)).rejects.toThrow('holds records already');
  expect(box.exists('state/logs/r2')).toBe(true);

  const { replaced } = await callIn(box, restore, { from: file, replace: true }, where);
  expect(box.read(`${replaced}/logs/r2/later.log`)).toBe('later\n');
  expect(readdirSync(`${state}/logs`)).toEqual(['r1']);
  expect(box.read('state/session.key')).toBe('key');

  // What was set aside is not backed up again.
  const again = await callIn(box, backUp, { to: 'again.tgz' }, where);
  expect(await callIn(box, restore, { from: again.file }, into('fresh'))).toMatchObject({ files: 3, replaced: null });
  expect([file, box.path('fresh')].map((each) => statSync(each).mode & 0o077)).toEqual([0, 0]);
});

test('a backup overwrites nothing, stays out of the clone and the state, and says what it lacks', async () => {
  const { box, where, file, clone, into } = await backedUp();
  const refusals = { [file]: 'exists', state: 'lost with it', collection: 'committed', 'no/such/': 'no folder' };
  for (const [to, said] of Object.entries(refusals))
    await expect(callIn(box, backUp, { to }, where)).rejects.toThrow(said);
  await expect(callIn(box, backUp, { to: '.' }, into('typo'))).rejects.toThrow('no records');

  const warningsOf = async (operation, input, at) => {
    const context = createContext(box.env(at), { name: 'Ada', role: 'admin' });
    await call(operation, context, input);
    return context.knowledge.warnings.map(({ message }) => message).join();
  };
  expect(await warningsOf(backUp, { to: 'clean.tgz' }, where)).toBe('');
  box.commit(clone, 'Not pushed');
  expect(await warningsOf(backUp, { to: 'ahead.tgz' }, where)).toContain('does not hold the collection');
  expect(await warningsOf(restore, { from: file }, into('fresh'))).toContain('this clone is not');
});
