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
  external: ['better-sqlite3'],
  logLevel: 'warning',
});
