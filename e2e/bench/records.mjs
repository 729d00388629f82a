// node e2e/bench/records.mjs DIR [SCALE] [SEED]: a large workspace with its records. Scale 1 is the usual size.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';

const root = path.join(import.meta.dirname, '..', '..');

/** Fills an empty folder, in a process of its own. Returns what it holds, and an id of each kind. */
export function makeRecords(dir, { scale = 1, seed = 1 } = {}) {
  // Beside the command, where the engine finds its packs and migrations.
  const outfile = path.join(root, 'dist', `records-${process.pid}.cjs`);
  const bundle = { bundle: true, platform: 'node', external: ['better-sqlite3'], logLevel: 'error' };
  buildSync({
    ...bundle,
    entryPoints: [path.join(import.meta.dirname, 'records', 'make.ts')],
    outfile,
    define: { 'import.meta.url': '__filename' },
  });
  try {
    const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
    return JSON.parse(execFileSync(process.execPath, [outfile, path.resolve(dir), scale, seed], options));
  } finally {
    rmSync(outfile);
  }
}

if (process.argv[1] === import.meta.filename) {
  const [dir, scale, seed] = process.argv.slice(2);
  if (!dir) throw new Error('Usage: node e2e/bench/records.mjs DIR [SCALE] [SEED]');
  console.log(JSON.stringify(makeRecords(dir, { scale, seed }), null, 2));
}
