import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { impactOfDiff } from './changed';

test('in a monorepo, files lead to their units, and a file of none to all', async () => {
  const files = { 'schema/a': '1', 'orders/a': '2', 'web/a': '3', 'docs/a': '4' };
  const box = shop({ git: false, files, descriptor: { ignore: ['*.log'] } });
  box.initRepos('.');
  const changed = (input = {}) => callIn(box, impactOfDiff, { base: 'main', ...input });
  box.git('.', 'switch', '-q', '-c', 'work');
  expect(await changed()).toMatchObject({ changed: [], order: [] });

  box.commit('.', 'Edit', { 'orders/a': 'x', 'build.log': '' });
  box.git('.', 'switch', '-q', 'main');
  box.commit('.', 'The base moves on', { 'schema/a': 'y' });
  box.git('.', 'switch', '-q', 'work');
  expect(await changed()).toMatchObject({ changed: ['orders'], impacted: ['web'], order: ['orders', 'web'] });

  box.write({ 'docs/keep': '' });
  box.git('.', 'mv', 'docs/a', 'web/moved é');
  expect((await changed()).changed).toEqual(['orders', 'web', 'docs']);

  box.write({ Makefile: '' });
  expect(await changed()).toMatchObject({ changed: ['schema', 'orders', 'web', 'docs'], unowned: ['Makefile'] });
  for (const base of ['nowhere', '--all']) await expect(changed({ base })).rejects.toThrow(`has no commit "${base}"`);
});

test('inside one of several repositories only that one is compared, and a shallow one says so', async () => {
  const box = shop();
  const base = box.git('orders', 'rev-parse', 'HEAD');
  box.change('orders');
  expect(await callIn(box, impactOfDiff, { base }, { cwd: 'orders' })).toMatchObject({
    order: ['orders', 'web'],
    not_compared: ['schema', 'web', 'docs'],
  });
  box.write({ 'orders/.git/shallow': `${box.git('orders', 'rev-parse', 'HEAD')}\n` });
  await expect(callIn(box, impactOfDiff, { base }, { cwd: 'orders' })).rejects.toMatchObject({
    next: expect.stringContaining('--unshallow'),
  });
});
