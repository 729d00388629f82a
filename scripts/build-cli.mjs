import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.join(import.meta.dirname, '..');
const caches = path.join(root, 'dist', 'code-cache');

// V8 tells an outdated cache only by the length of its source.
rmSync(caches, { recursive: true, force: true });
const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Libraries written as ES modules ask for their own URL, which CommonJS does not have.
  define: { 'import.meta.url': '__filename' },
  // Code from a cache cannot use import(), so each becomes a require().
  supported: { 'dynamic-import': false },
  external: ['better-sqlite3'],
  logLevel: 'warning',
};
// The status line loads the engine only when a file has changed, so the engine is a bundle of its own.
const engineApart = {
  name: 'engine-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/read$/ }, () => ({ path: './statusline-read.cjs', external: true })),
};
// Every command reads the whole of cli.cjs, so the MCP server and its SDK are a bundle of their own.
const mcpApart = {
  name: 'mcp-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^@\/lib\/mcp\/stdio$/ }, () => ({ path: './mcp.cjs', external: true })),
};
// The same library. Under the name that the SDK uses, esbuild runs the SDK before zod's classes exist.
const oneZod = {
  name: 'one-zod',
  setup: ({ onResolve, resolve }) =>
    onResolve({ filter: /^zod\/v4$/ }, ({ kind }) => resolve('zod', { kind, resolveDir: root })),
};
await Promise.all([
  build({ ...options, entryPoints: ['lib/cli/main.ts'], outfile: 'dist/cli.cjs', plugins: [mcpApart] }),
  build({ ...options, entryPoints: ['lib/mcp/stdio.ts'], outfile: 'dist/mcp.cjs', plugins: [oneZod] }),
  build({
    ...options,
    entryPoints: ['lib/cli/statusline/main.ts'],
    outfile: 'dist/statusline.cjs',
    plugins: [engineApart],
  }),
  build({ ...options, entryPoints: ['lib/cli/statusline/read.ts'], outfile: 'dist/statusline-read.cjs' }),
]);

// The help loads every command, so what it has compiled by its end is what any of them starts with.
const keepCompiled = `const { script, cache } = require('./bin/deck.cjs');
process.on('exit', () => require('node:fs').writeFileSync(cache, script.createCachedData()));`;
mkdirSync(caches);
execFileSync(process.execPath, ['-e', keepCompiled, 'deck', '--help'], { cwd: root });
