import { stringify } from 'yaml';
import { button, expect, signIn, test } from '@/e2e/support/browser';

test('tasks that only share a consumer stand side by side, with a note', { tag: '@soak' }, async ({
  page,
  box,
  serve,
}) => {
  const names = ['app', 'dates', 'money', 'forms', 'icons'];
  const repos = Object.fromEntries(names.map((name) => [name, { path: name, impacts: name === 'app' ? [] : ['app'] }]));
  const tasks = [...names.slice(1), 'dates'].map((name, at) => ({
    id: `T-${at + 1}`,
    title: `Tidy ${name}`,
    repos: [name],
  }));
  box.write({
    '.deck/workspace.yaml': stringify({ repos, backlog: [{ type: 'tasks', file: 'board.yaml' }] }),
    '.deck/choices.yaml': 'values: { collide_on: edits, board_parallelism: 10 }\n',
    'board.yaml': stringify({ tasks }),
  });
  await signIn(page, await serve(), '/board?why=T-1&why=T-2');
  const region = (name) => page.getByRole('region', { name, exact: true });
  await expect(region('Group 1').getByRole('note')).toContainText('T-1, T-2, T-3 and T-4 share the checks of app.');
  await expect(region('Group 2')).toContainText('both edit dates');
  await expect(region('Comparison')).toContainText('T-1 and T-2 share the checks of app.');
  await button(page, 'Claim T-1').click();
  await expect(page.getByRole('status')).toContainText('You hold T-1.');
  await button(page, 'Claim T-2').click();
  await expect(page.getByRole('status')).toContainText('It shares the checks of app with T-1.');
  await page.getByRole('link', { name: 'Tidy forms' }).click();
  await expect(page.locator('#collisions')).toContainText('It shares the checks of app with T-1 and T-2.');
});
