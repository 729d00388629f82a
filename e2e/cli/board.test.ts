import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';

test('agents that ask for the next task at once get different ones that do not collide', async () => {
  const tasks = [
    ['A', 'schema'],
    ['B', 'web'],
    ['C', 'docs'],
  ].map(([id, repo]) => ({ id, repos: [repo] }));
  const box = shopWithBoard(tasks, { git: false });
  const results = await Promise.all([1, 2, 3, 4].map(() => box.deck('board next --claim --json')));
  expect(
    results
      .filter(({ code }) => code === 0)
      .map(({ stdout }) => JSON.parse(stdout).task.id)
      .sort(),
  ).toEqual(['A', 'C']);
  expect(results.filter(({ code }) => code === 1).map(({ stderr }) => stderr)).toEqual(
    Array(2).fill(expect.stringContaining('No task is free')),
  );
});

test("the template is a board, and a title's control characters never reach the terminal", async () => {
  const box = shopWithBoard([], { git: false });
  const { stdout } = await box.deck('board template');
  box.write({ 'board.yaml': `${stdout}  - { id: X, title: "a\\e[2Jb\\nc" }\n` });
  const list = await box.deck('board list');
  expect(list).toMatchObject({ code: 0, stderr: '' });
  expect(list.stdout.split('\n')).toEqual([expect.stringContaining('SHOP-4'), expect.stringContaining('a [2Jb c'), '']);
  const { areas } = await box.json('doctor');
  expect(JSON.stringify(areas.find(({ id }) => id === 'backlog'))).toContain('SHOP-4 names the unknown repository');
});

test('a refused input goes by its flag', async () => {
  const box = shopWithBoard([], { git: false });
  const { stderr } = await box.deck(['board', 'new', 'Refunds', '--criterion', 'Kept', '--criterion', ' ']);
  expect(stderr).toContain('Item 2 of --criterion is not valid: a criterion cannot be empty.');
});
