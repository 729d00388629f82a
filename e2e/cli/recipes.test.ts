// @module-tag slow

import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fillWithDemo } from '@/e2e/support/demo';
import { sandbox } from '@/e2e/support/fixtures';
import { DECK_BIN, PACKAGE_ROOT, Sandbox } from '@/e2e/support/sandbox';

const recipes = readFileSync(join(PACKAGE_ROOT, 'docs/recipes.md'), 'utf8').split(/^## /m).slice(1);
let demo = null;
beforeAll(async () => {
  demo = new Sandbox();
  await fillWithDemo(demo);
}, 300_000);
afterAll(() => demo.remove());

test.each(recipes.map((recipe) => [recipe.split('\n')[0], recipe]))('%s', (_title, recipe) => {
  const box = sandbox({ '../bin/deck': `#!/bin/sh\nexec "${process.execPath}" "${DECK_BIN}" "$@"\n` });
  chmodSync(box.path('../bin/deck'), 0o755);
  cpSync(demo.root, box.root, { recursive: true });
  const env = { ...box.vars, PATH: `${box.path('../bin')}:${box.vars.PATH}` };
  const steps = [...recipe.matchAll(/```console\n(.*?)```/gs)].flatMap(([, block]) => block.split(/^\$ /m).slice(1));
  expect(steps.length).toBeGreaterThan(2);

  let cwd = box.root;
  for (const [line, ...printed] of steps.map((step) => step.trimEnd().split('\n'))) {
    const { status, stdout, stderr } = spawnSync('bash', ['-c', line], { cwd, env, encoding: 'utf8' });
    expect(status, `${line}\n${stdout}${stderr}`).toBe(line.endsWith('# exits 1') ? 1 : 0);
    for (const part of printed) expect(stdout + stderr, line).toContain(part);
    if (line.startsWith('cd ')) cwd = join(cwd, line.slice(3));
  }
});
