import { expect, test } from 'vitest';
import { shopWithBoard } from '../support/board';

test("a board's text moves no cursor and starts no line, in refusals too", async () => {
  const text = 'x\u001b[2J\nREADY';
  const tasks = [
    { id: 'T-1', title: text, repos: ['web'], assignee: text, target: text, acceptance: [text] },
    { id: 'T-2', repos: ['docs'], target: text },
  ];
  const box = shopWithBoard(tasks, { git: false });
  const commands = [
    'board claim T-1',
    'board done T-1',
    'board accept T-1 9',
    'board why T-1 T-2',
    'bundle --task T-1',
  ];
  for (const { stdout, stderr } of await Promise.all(commands.map((command) => box.deck(command)))) {
    expect(stdout + stderr).toContain('[2J READY');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|^READY/mu);
  }
});

test('ask-plan does not pass over a board that it cannot read', async () => {
  expect((await shopWithBoard('tasks: [', { git: false }).deck('board ask-plan')).code).toBe(1);
});
