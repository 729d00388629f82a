// @module-tag slow

import { describe, expect, test } from 'vitest';
import { clonedShop, expectReady } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds } from '@/e2e/support/shop';
import { claimTask } from '@/lib/operations/board/claim';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { askQuestion, fileQuestion } from './new';
import { resolveConsultation } from './reply';
import { judgeStage } from './stages';

const BLOCKING = { question: 'Drop the table?', weight: 'blocking' };
const TASKS = [
  { id: 'T-1', title: 'Refunds' },
  { id: 'T-2', title: 'Tax' },
];
const IN_API = { cwd: 'api' };
const stop = (box, task) => callIn(box, judgeStage, { task, verdict: 'stop', text: 'Do not ship' });
const approve = (box, task) => callIn(box, judgeStage, { task, verdict: 'approve' });

describe('what blocks a task holds its commits under another name', () => {
  const login = (box) => box.branch('api', { name: 'add-login', message: 'Add login' });
  const rename = (box) => box.git('api', 'branch', '-m', 'feat/login');

  test.each([
    ['a commit names a ticket', (box) => box.change('api', 'SHOP-7 Tidy')],
    ['the branch is renamed, and goes on', (box) => [rename(box), box.change('api', 'More')]],
    ['the commit is reworded on a new branch', (box) => [rename(box), box.git('api', 'commit', '--amend', '-m', 'Hi')]],
    [
      'the commit is picked onto another branch',
      (box) => [
        box.git('api', 'switch', '-qc', 'again', 'main'),
        box.change('api', 'Prepare', { other: '1' }),
        box.git('api', 'cherry-pick', 'add-login'),
      ],
    ],
  ])('when %s, until it is answered and lifted', async (_, move) => {
    const box = clonedShop({ remote: false });
    login(box);
    await stop(box, 'add-login');
    const { id } = await callIn(box, fileQuestion, BLOCKING, IN_API);
    move(box);
    // This look finds the old name without its work.
    await box.bundle({ task: 'add-login' });
    const bundle = await box.verify({ task: undefined }, IN_API);
    expect(bundle.task.id).not.toBe('add-login');
    expect(blockerIds(bundle)).toEqual([`question:${id}`, 'approval:intent:add-login']);
    expect(bundle.verdict.steps.at(-1).command).toBe('deck ask approve --task add-login --stage intent');
    await callIn(box, resolveConsultation, { id, text: 'No' });
    await approve(box, 'add-login');
    const after = await callIn(box, storedBundle, { task: bundle.task.id });
    expectReady(after);
    expect(after.verdict.qualifiers.join()).toContain('Do not ship');
  });

  test('on a branch that is stacked on it, and not on the one below', async () => {
    const box = clonedShop({ remote: false, tasks: TASKS });
    box.branch('api', { message: 'Refund' });
    await box.run();
    box.git('api', 'switch', '-qc', 'T-2-tax');
    const { id } = await callIn(box, fileQuestion, BLOCKING, IN_API);
    expectReady(await box.bundle());
    await callIn(box, resolveConsultation, { id, text: 'No' });
    box.change('api', 'Tax', { tax: '1' });
    await stop(box, 'T-1');
    expect(blockerIds(await box.verify({ task: 'T-2' }))).toEqual(['approval:intent:T-1']);
    box.git('api', 'rebase', '-q', '--onto', 'main', 'T-1-refunds');
    expectReady(await box.verify({ task: 'T-2' }));
  });

  test('of a session that had no work, on the task that it claims', async () => {
    const box = clonedShop({ remote: false, tasks: TASKS });
    const session = { vars: { DECK_SESSION: 'agent-a' } };
    await callIn(box, claimTask, { id: 'T-1' }, session);
    const { id, task } = await callIn(box, fileQuestion, BLOCKING, session);
    expect(task).toBe('agent-a');
    box.branch('api');
    expect(blockerIds(await box.verify())).toEqual([`question:${id}`]);
  });
});

describe('the task of what blocks', () => {
  function onBranch(tasks = TASKS) {
    const box = clonedShop({ remote: false, tasks });
    box.branch('api');
    return box;
  }

  test("is the branch's, unless the session is a task itself", async () => {
    const box = onBranch();
    const filedIn = async (DECK_SESSION) =>
      (await callIn(box, fileQuestion, BLOCKING, { ...IN_API, vars: { DECK_SESSION } })).task;
    expect([await filedIn('agent-a'), await filedIn('T-2')]).toEqual(['T-1', 'T-2']);
  });

  test("is the one that a branch's name stands for, and never a base", async () => {
    const box = onBranch([{ ...TASKS[0], acceptance: ['Works offline'] }]);
    expect((await stop(box, 'T-1-refunds')).task).toBe('T-1');
    expect(blockerIds(await box.verify({ task: 'T-1-refunds' }))).toEqual(['approval:intent', 'criterion:1']);
    await expect(callIn(box, askQuestion, { ...BLOCKING, task: 'main' })).rejects.toThrow('Unknown task');
  });

  test.each([{}, { CLAUDE_SESSION_ID: 'abc' }])('is not guessed among several, with %j', async (vars) => {
    const box = onBranch();
    box.branch('lib', { name: 'T-2-tax', message: 'Tax' });
    await expect(callIn(box, fileQuestion, BLOCKING, { vars })).rejects.toThrow(/T-\d and T-\d are checked out/);
    await expect(callIn(box, fileQuestion, BLOCKING, { vars, cwd: 'docs' })).rejects.toThrow('No task is checked out');
  });
});

test("a password in a question does not stand in the question's id", async () => {
  const box = clonedShop({ remote: false });
  const { id } = await callIn(box, askQuestion, { question: 'Is postgres://app:hunter2pw9@db/x right?' });
  expect(id).toMatch(/-is-postgres-.*db-x-right$/);
  expect(id).not.toContain('hunter2');
});
