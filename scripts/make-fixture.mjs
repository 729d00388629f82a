// Stores a workspace and its records as this deck writes them: node scripts/make-fixture.mjs format-2
// Every later deck must open the result, so an existing fixture is never made again.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { create } from 'tar';
import { buildIfStale, fail, ROOT } from './support/project.mjs';

const archive = path.join(ROOT, 'e2e', 'fixtures', `${process.argv[2]}.tar.gz`);
if (!/^format-\d+$/.test(process.argv[2] ?? '')) fail('name the fixture, such as format-2.');
if (existsSync(archive)) fail(`${archive} exists. Choose the next number.`);
if (!buildIfStale()) fail('the build failed; its output is above.');

const home = mkdtempSync(path.join(tmpdir(), 'deck-fixture-'));
const shop = path.join(home, 'shop');
// Runs record the machine's name.
writeFileSync(path.join(home, 'name.cjs'), "require('node:os').hostname = () => 'laptop';");
writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Ada\nemail = ada@example.com\n[init]\ntemplateDir =\n');
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', NODE_OPTIONS: `-r "${home}/name.cjs"` };
const deck = (...args) =>
  JSON.parse(
    execFileSync(process.execPath, [path.join(home, 'deck', 'bin', 'deck.cjs'), ...args, '--json'], { cwd: shop, env }),
  );

try {
  // From a copy, since records name the packs that ship by their paths.
  for (const part of ['bin', 'dist', 'packs', 'schemas', 'db/migrations', 'package.json']) {
    const filter = (file) => file !== path.join(ROOT, 'dist', 'web');
    cpSync(path.join(ROOT, part), path.join(home, 'deck', part), { recursive: true, filter });
  }
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(home, 'deck', 'node_modules'));
  mkdirSync(shop);
  deck('demo', '.');
  // What the demo has none of.
  deck('people', 'add', 'Grace', '--email', 'grace@example.com', '--role', 'lead');
  deck('token', 'create', '--name', 'laptop', '--role', 'viewer', '--for', 'Grace', '--days', '3650');
  deck('notify', 'add', 'team', '--kind', 'webhook', '--url', 'http://127.0.0.1:9/hook');
  deck('notify', 'change', 'team', '--pause');
  deck('share', 'create', '--task', 'SHOP-101', '--note', 'Audit');
  deck('bundle', '--task', 'SHOP-101', '--publish');
  deck('toggle', 'set', 'ai_assist', 'off', '--why', 'Not on this laptop');

  const db = new Sqlite(path.join(shop, '.deck', 'deck.db'));
  db.exec('PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM').close();
  writeFileSync(path.join(shop, 'fixture.json'), JSON.stringify({ root: shop, deck: path.join(home, 'deck') }));
  mkdirSync(path.dirname(archive), { recursive: true });
  await create({ file: archive, cwd: shop, gzip: { level: 9 }, portable: true }, ['.']);
} finally {
  rmSync(home, { recursive: true, force: true });
}
