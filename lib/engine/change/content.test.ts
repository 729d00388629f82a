import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { readContent } from './content';

test('reads what a commit would hold, whatever flags hide an edit, and before the first commit too', async () => {
  const names = ['assumed', 'skipped', 'both', 'edited', 'gone', 'swap', 'same'];
  const box = new Sandbox(Object.fromEntries(names.map((name) => [name, 'old'])));
  onTestFinished(() => box.remove());
  const read = () =>
    readContent(findCheckout(box.root), box.vars, {
      isContent: () => true,
      isOutput: () => false,
      isOtherUnit: () => false,
    });
  box.git('.', 'init', '-q');
  expect((await read()).dirty).toEqual(names.toSorted());
  box.commit('.', 'Start');
  expect((await read()).dirty).toEqual([]);

  box.git('.', 'update-index', '--assume-unchanged', 'assumed', 'both');
  box.git('.', 'update-index', '--skip-worktree', 'skipped', 'both');
  for (const name of ['gone', 'swap']) rmSync(box.path(name));
  box.write({ assumed: 'new', skipped: 'new', both: 'new', edited: 'new', 'swap/in': 'new', 'C a\tb': 'new' });
  const { files, dirty } = await read();
  expect(dirty).toEqual(['C a\tb', 'assumed', 'both', 'edited', 'gone', 'skipped', 'swap', 'swap/in']);
  box.git('.', 'update-index', '--no-assume-unchanged', 'assumed', 'both');
  box.git('.', 'update-index', '--no-skip-worktree', 'skipped', 'both');
  box.commit('.', 'Change');
  expect(await read()).toEqual({ files, dirty: [], unfetched: [], untracked: [], sparse: [] });
});
