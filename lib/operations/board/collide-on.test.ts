import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { renderClaim, renderNext, renderPlan, renderWhy } from '@/lib/text/board';
import { claimTask } from './claim';
import { claimNext, nextTask } from './next';
import { explainConflict, planBoard } from './plan';
import { taskOutlook } from './show';
import { viewBoard } from './view';

const sizesOf = ({ groups }) => groups.map(({ tasks }) => tasks.length);
const EDITS = { collide_on: 'edits', board_parallelism: 10 };

/** `app`, 15 packages that reach it, and 7 that do not. There is one task in each. */
function monorepo(values, files = {}) {
  const names = ['app', ...Array.from({ length: 22 }, (_, at) => `p${at + 1}`)];
  const repos = Object.fromEntries(
    names.map((name, at) => [name, { path: `packages/${name}`, impacts: at > 0 && at <= 15 ? ['app'] : [] }]),
  );
  const tasks = names.map((name, at) => ({ id: `T-${at}`, title: `Mend ${name}`, repos: [name] }));
  return shopWithBoard(tasks, { git: false, repos, values, files });
}

test('23 one-package tasks take 16 groups by their reach, and three by their edits', async () => {
  expect(sizesOf(await callIn(monorepo({ board_parallelism: 10 }), planBoard))).toHaveLength(16);

  const box = monorepo(EDITS);
  const plan = await callIn(box, planBoard);
  expect(sizesOf(plan)).toEqual([10, 10, 3]);
  expect(plan.groups.map(({ shared }) => shared.map(({ repo, tasks }) => [repo, tasks.length]))).toEqual([
    [['app', 10]],
    [['app', 6]],
    [],
  ]);
  expect(renderPlan(plan)).toContain('  Note: T-0, T-1, T-2, T-3 and 6 more share the checks of app.');
  expect(await callIn(box, viewBoard)).toMatchObject({
    collide_on: 'edits',
    groups: plan.groups.map(({ shared }) => ({ shared })),
  });
});

test('a shared consumer is a note for next, claim and why, and an edited package is a collision', async () => {
  const box = monorepo(EDITS);
  await callIn(box, claimTask, { id: 'T-1' });
  const shared = [{ repo: 'app', tasks: ['T-1'] }];
  const next = await callIn(box, nextTask);
  expect(next).toMatchObject({ task: { id: 'T-0' }, shared });
  expect(renderNext(next)[1]).toContain('Note: It shares the checks of app with T-1.');
  expect(await callIn(box, taskOutlook, { id: 'T-2' })).toMatchObject({ collisions: [], shared });
  const claimed = await callIn(box, claimNext);
  expect(claimed).toMatchObject({ task: { id: 'T-0' }, collisions: [], shared });
  expect(renderClaim(claimed).join('\n')).toMatch(/^[^\n]*\nNote: It shares the checks of app with T-1\.[^\n]*$/);
  expect(renderWhy(await callIn(box, explainConflict, { a: 'T-2', b: 'T-3' })).join('\n')).toMatch(
    /can run side by side.*T-2 and T-3 share the checks of app/s,
  );

  expect(await callIn(box, claimTask, { id: 'T-2', repos: ['p1'] })).toMatchObject({
    collisions: [{ task: 'T-1', reason: 'both edit p1' }],
    shared: [{ repo: 'app', tasks: ['T-0'] }],
  });
});

test('a held task also edits the consumer that it was seen to change', async () => {
  const tasks = ['schema', 'orders', 'web'].map((repo, at) => ({ id: `T-${at + 1}`, repos: [repo] }));
  const box = shopWithBoard(tasks, { values: EDITS });
  await callIn(box, claimTask, { id: 'T-1' });
  expect((await callIn(box, nextTask)).task.id).toBe('T-2');
  box.change('orders');
  await box.bundle();
  const next = await callIn(box, nextTask);
  expect(next.task.id).toBe('T-3');
  expect(next.passed_over[1].reason).toContain('both edit orders');
  expect(sizesOf(await callIn(box, planBoard))).toEqual([2, 1]);
});

test.each(['reach', 'edits'])('with %s, a coupled or a nested unit is a note', async (collide_on) => {
  const repos = {
    a: { path: 'a', couples: ['b'] },
    b: { path: 'b' },
    outer: { path: 'outer' },
    middle: { path: 'outer/middle' },
    inner: { path: 'outer/middle/inner' },
  };
  const tasks = ['a', 'b', 'outer', 'inner'].map((repo) => ({ id: repo.toUpperCase(), repos: [repo] }));
  const plan = await callIn(shopWithBoard(tasks, { git: false, repos, values: { ...EDITS, collide_on } }), planBoard);
  expect(sizesOf(plan)).toEqual([4]);
  expect(renderPlan(plan).filter((line) => line.includes('Note'))).toEqual([
    '  Note: A and B share the checks of a and b.',
    '  Note: OUTER and INNER share the checks of outer.',
  ]);
});

test('only the team chooses it, and a misspelt value keeps the stricter rule', async () => {
  const own = monorepo({}, { '.deck/toggles.yaml': 'values: { collide_on: edits }\n' });
  expect((await callIn(own, planBoard, {}, { vars: { DECK_COLLIDE_ON: 'edits' } })).collide_on).toBe('reach');
  const view = await callIn(monorepo({ collide_on: 'edit' }), viewBoard);
  expect(view.collide_on).toBe('reach');
  expect(view.problems).toMatchObject([{ message: expect.stringContaining('"edit"') }]);
});
