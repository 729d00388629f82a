import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { sandbox } from '../support/fixtures';
import { PACKAGE_ROOT } from '../support/sandbox';

function lint(files) {
  const options = { cwd: sandbox(files).path('.'), encoding: 'utf8' };
  const { status, stderr } = spawnSync(process.execPath, [`${PACKAGE_ROOT}/scripts/lint-imports.mjs`], options);
  return { status, stderr };
}

const imports = (name) => `import {\n  a,\n} from '${name}';\n`;

test('imports that go down, or one way within a tier, pass', () => {
  const files = {
    'lib/operations/board/claim.ts': imports('@/lib/engine/gates/plan') + imports('@/db/open'),
    'lib/engine/gates/plan.ts': imports('@/lib/engine/change/report'),
    'lib/engine/change/report.ts': '',
    'db/open.ts': imports('@/lib/engine/change/report'),
  };
  expect(lint(files)).toEqual({ status: 0, stderr: '' });
});

test.each([
  ['in a higher tier', { 'components/a.tsx': imports('@/app/b'), 'app/b.ts': '' }],
  ['in a higher tier', { 'lib/mcp/a.ts': "await import('../cli/b');", 'lib/cli/b.ts': '' }],
  ['in a higher tier', { 'lib/engine/packs/a.ts': imports('@/lib/engine/gates/b'), 'lib/engine/gates/b.ts': '' }],
  ['only for', { 'lib/cli/a.ts': imports('@/db/open'), 'db/open.ts': '' }],
  ['only for', { 'lib/operations/a.ts': imports('next/headers') }],
  ['in no tier', { 'lib/engine/new/a.ts': '' }],
  ['A circle', { 'lib/system/a.ts': imports('./b'), 'lib/system/b.ts': "import type { A } from './a';" }],
  [
    'A circle',
    {
      'lib/operations/board/a.ts': imports('@/lib/operations/runs/a'),
      'lib/operations/board/b.ts': '',
      'lib/operations/runs/a.ts': '',
      'lib/operations/runs/b.ts': imports('@/lib/operations/board/b'),
    },
  ],
])('lint says "%s" of %j', (words, files) => {
  expect(lint(files)).toEqual({ status: 1, stderr: expect.stringContaining(words) });
});
