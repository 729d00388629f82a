// Node built-ins only: this runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import '../../bin/platform.cjs';

export const ROOT = path.join(import.meta.dirname, '..', '..');
export const BUILD_STAMP = path.join(ROOT, 'dist', '.built-from');

const SOURCE_FOLDERS = ['app', 'components', 'db', 'lib', 'packs', 'public', 'scripts'];
const SOURCE_FILES = ['next.config.ts', 'postcss.config.mjs', 'tsconfig.json', 'package.json', 'package-lock.json'];

const inRoot = (...parts) => path.join(ROOT, ...parts);
export const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : null);

export function say(text) {
  console.error(`deck: ${text}`);
}

export function fail(text) {
  say(text);
  process.exit(1);
}

/** Runs a program in the project with its output shown, and tells whether it succeeded. */
export function run(program, args, vars = {}) {
  return spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', env: { ...process.env, ...vars } }).status === 0;
}

/** Changes when anything that the build reads does. */
export function sourceDigest() {
  const nested = SOURCE_FOLDERS.flatMap((dir) =>
    readdirSync(inRoot(dir), { recursive: true }).map((file) => path.join(dir, file)),
  );
  const hash = createHash('sha256');
  for (const file of [...SOURCE_FILES, ...nested].sort()) {
    if (/\.test\.tsx?$|^packs\/[^/]+\/dist\//.test(file) || !statSync(inRoot(file)).isFile()) continue;
    hash.update(`${file}\0`).update(readFileSync(inRoot(file)));
  }
  return hash.digest('hex');
}

export function ensureInstalled() {
  if (!hasLockedPackages()) {
    say('installing dependencies');
    if (!run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'])) fail('"npm ci" failed; its output is above.');
  }
  if (canOpenSqlite()) return;
  say('building better-sqlite3 for this version of Node');
  if (!run('npm', ['rebuild', 'better-sqlite3', '--ignore-scripts=false']) || !canOpenSqlite()) {
    fail('better-sqlite3 could not be built. Install python3, make and a C++ compiler, then try again.');
  }
}

function hasLockedPackages() {
  return Object.entries(readJson(inRoot('package-lock.json')).packages)
    .filter(([dir, locked]) => dir !== '' && !locked.optional && !locked.devOptional && !locked.peer)
    .every(([dir, locked]) => readJson(inRoot(dir, 'package.json'))?.version === locked.version);
}

function canOpenSqlite() {
  const probe = 'new (require("better-sqlite3"))(":memory:")';
  return spawnSync(process.execPath, ['-e', probe], { cwd: ROOT }).status === 0;
}

/** Builds unless dist/ was made from these very sources. */
export function buildIfStale() {
  if (existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === sourceDigest()) return true;
  say('building');
  return run(process.execPath, [inRoot('scripts', 'build.mjs')]);
}

/** Runs a tool of the project, by its name in node_modules/.bin. */
export function runTool(name, args, vars = {}) {
  return run(inRoot('node_modules', '.bin', name), args, { NEXT_TELEMETRY_DISABLED: '1', ...vars });
}
