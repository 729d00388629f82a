// Builds the dashboard into dist/web and the CLI into dist/cli.cjs, in a form that npm can pack.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { BUILD_STAMP, ROOT, sourceDigest } from './support/project.mjs';

const web = path.join(ROOT, 'dist', 'web');
const standalone = path.join(ROOT, '.next', 'standalone');
const digest = sourceDigest();

if (process.argv.includes('--if-stale') && existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === digest)
  process.exit(0);
rmSync(BUILD_STAMP, { force: true });
buildNext();
copyDashboard();
useInstalledSqlite();
await import('./build-cli.mjs');
writeFileSync(BUILD_STAMP, digest);

function buildNext() {
  const next = path.join(ROOT, 'node_modules', 'next', 'dist', 'bin', 'next');
  const env = {
    ...process.env,
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    // It salts the ids of server actions. A fixed one lets a form that was opened before an upgrade be sent after it.
    // It has nothing to encrypt, because no action is a closure.
    NEXT_SERVER_ACTIONS_ENCRYPTION_KEY: Buffer.alloc(32).toString('base64'),
  };
  // In CI and in a container, Next's telemetry makes a cache/ in the working folder, even when it is switched off.
  const cwd = path.join(ROOT, '.next');
  mkdirSync(cwd, { recursive: true });
  const { status } = spawnSync(process.execPath, [next, 'build', ROOT], { cwd, env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function copyDashboard() {
  rmSync(web, { recursive: true, force: true });
  // npm packs no links. The rest of the standalone folder is what tracing swept up, such as .env and the demo.
  const filter = (file) => !lstatSync(file).isSymbolicLink();
  for (const name of ['.next', 'node_modules']) {
    cpSync(path.join(standalone, name), path.join(web, name), { recursive: true, filter });
  }
  for (const name of ['.next/static', 'public']) {
    cpSync(path.join(ROOT, name), path.join(web, name), { recursive: true });
  }
  writeFileSync(path.join(web, 'package.json'), '{"type":"module"}\n');
}

/** The native module must be the one built on the user's machine, so each of Next's links to it becomes a stub. */
function useInstalledSqlite() {
  const links = path.join(standalone, '.next', 'node_modules');
  for (const name of existsSync(links) ? readdirSync(links) : []) {
    if (!name.startsWith('better-sqlite3-')) throw new Error(`The build links ${name}, which dist/web would lack.`);
    const stub = path.join(web, '.next', 'node_modules', name);
    mkdirSync(stub, { recursive: true });
    writeFileSync(path.join(stub, 'package.json'), '{"type":"commonjs"}\n');
    writeFileSync(path.join(stub, 'index.js'), 'module.exports = require("better-sqlite3");\n');
  }
  for (const name of ['better-sqlite3', 'bindings', 'file-uri-to-path']) {
    rmSync(path.join(web, 'node_modules', name), { recursive: true, force: true });
  }
}
