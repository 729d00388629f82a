import path from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';

/** Bundles each shipped pack's `src/main.ts` into its `dist/main.cjs`, so that a pack is one folder. */
export function buildPacks(root) {
  const entries = globSync('packs/*/src/main.ts', { cwd: root });
  return Promise.all(
    entries.map((entry) =>
      build({
        absWorkingDir: root,
        entryPoints: [entry],
        outfile: path.join(entry, '../../dist/main.cjs'),
        ...{ bundle: true, minify: true, platform: 'node', target: 'node20', format: 'cjs', logLevel: 'warning' },
        define: { 'import.meta.url': '__filename' },
      }),
    ),
  );
}
