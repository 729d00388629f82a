import { readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';

test('the verdict, and all that it imports, asks no file, no process and no clock', async () => {
  const { metafile } = await build({
    entryPoints: ['compute', 'findings', 'inputs', 'results'].map((name) =>
      path.join(import.meta.dirname, `${name}.ts`),
    ),
    ...{ absWorkingDir: PACKAGE_ROOT, bundle: true, packages: 'external', platform: 'node', format: 'esm' },
    ...{ alias: { '@': PACKAGE_ROOT }, outdir: 'unused', write: false, metafile: true },
  });
  const inputs = Object.entries(metafile.inputs);
  const builtIn = inputs.flatMap(([, { imports }]) =>
    imports.map((each) => each.path).filter((name) => name.startsWith('node:')),
  );
  const impure = inputs.filter(([file]) =>
    /Date\.now|new Date\(\)|process\.\w/.test(readFileSync(path.join(PACKAGE_ROOT, file), 'utf8')),
  );
  expect(inputs.map(([file]) => file)).toContain('lib/system/words.ts');
  expect([...new Set(builtIn)]).toEqual(['node:crypto']);
  expect(impure.map(([file]) => file)).toEqual([]);
});
