import { expect, test } from 'vitest';
import { newBoardTask } from '@/lib/operations/board/new';
import { addGate } from '@/lib/operations/setup/guided-gates';
import { previewChoices } from '@/lib/operations/toggles/batch';
import { parseInput } from '@/lib/system/parse';
import { inFormWords } from './form';
import { failureOf } from './problem';

const form = new FormData();
const labels = { acceptance: 'Acceptance criteria', command: 'Command', why: 'Reason', id: 'Id', paths: 'Files' };
for (const [name, label] of Object.entries(labels)) form.set(`_label:${name}`, label);

function refusalOf({ input }, given) {
  try {
    parseInput(input, given);
  } catch (thrown) {
    return inFormWords(failureOf(thrown), form).message;
  }
}

test("a refused input goes by its field's label", () => {
  expect(refusalOf(newBoardTask, { title: 'A', id: 'a b/c' })).toContain('a branch cannot be named after it');
  expect(refusalOf(newBoardTask, { title: 'A', acceptance: ['x'.repeat(2000)] })).toBe(
    'Item 1 of “Acceptance criteria” is not valid: a criterion has at most 1000 characters.',
  );
  expect(refusalOf(addGate, { command: ' ', repos: ['a'] })).toMatch(/^“Command” is not valid: /);
  expect(refusalOf(previewChoices, { changes: [{ id: 'a', value: 'b', why: 'REASON' }] })).toMatch(/^“Reason” is not/);
});

test.each([
  ['Choose another with --id.', 'Choose another with “Id”.'],
  ['Give it with --paths GLOB.', 'Give it with “Files”.'],
  ['Ask them. A lead can add --force.', 'Ask them.'],
  ["Save it in the team's choices (--team), or for one task.", "Save it in the team's choices, or for one task."],
  ['Run "deck bundle --task T-1 --id 2".', 'Run "deck bundle --task T-1 --id 2".'],
  ['Add --yes.', 'Change the form, and send it again.'],
])('a next step names no flag: %s', (next, worded) => {
  expect(inFormWords({ code: 'refused', message: '', next }, form).next).toBe(worded);
});
