import path from 'node:path';
import { build } from 'esbuild';

await build({
  absWorkingDir: path.join(import.meta.dirname, '..'),
  entryPoints: ['lib/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Libraries written as ES modules ask for their own URL, which CommonJS does not have.
  define: { 'import.meta.url': '__filename' },
  external: ['better-sqlite3'],
  logLevel: 'warning',
});
