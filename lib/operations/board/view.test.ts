import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { listPendingDecisions } from './plan';
import { viewBoard } from './view';

const idsOf = (cards) => cards.map(({ id }) => id);

test('a long board comes in pages and capped columns, and every task is on one page', async () => {
  const tasks = Array.from({ length: 100 }, (_, at) => ({ id: `T-${at}`, repos: [at % 2 ? 'docs' : 'web'] }));
  const box = shopWithBoard(tasks, { git: false });
  const pages = await Promise.all([1, 2, 99].map((page) => callIn(box, viewBoard, { page })));
  expect(pages.flatMap(({ groups }) => groups.flatMap(({ cards }) => idsOf(cards)))).toEqual(idsOf(tasks));
  const [open] = (await callIn(box, viewBoard, { view: 'status' })).columns;
  expect([open.total, open.cards.length]).toEqual([100, 12]);
});

test('filters hide cards, and leave groups and collisions as they are', async () => {
  const tasks = [
    { id: 'A', title: 'Gift notes', repos: ['schema'], assignee: 'Bea' },
    { id: 'B', title: 'Receipts', repos: ['web'], labels: ['gift'] },
    { id: 'C', repos: ['docs'], depends_on: ['C'] },
  ];
  const box = shopWithBoard(tasks, { git: false, descriptor: { scopes: { front: { repos: ['web'] } } } });
  const rows = async (input, where) => (await callIn(box, viewBoard, { view: 'table', ...input }, where)).rows;
  expect(idsOf(await rows({ repo: 'web' }))).toEqual(['A', 'B']);
  expect(idsOf(await rows({ holder: 'bea' }))).toEqual(['A']);
  expect(idsOf(await rows({ status: 'unplaced' }))).toEqual(['C']);
  const waits = [{ kind: 'collision', task: 'A', holder: 'Bea' }];
  expect(await rows({ q: 'GIFT rec' })).toMatchObject([{ id: 'B', group: 2, waits }]);
  expect(await rows({}, { scope: 'front' })).toMatchObject([{ id: 'B', group: 1, waits }]);
});

test('a card is ready only by its bundle', async () => {
  const box = shopWithBoard([
    { id: 'T-1', repos: ['docs'] },
    { id: 'T-2', repos: ['web'], status: 'done' },
  ]);
  const states = async () =>
    (await callIn(box, viewBoard, { view: 'table' })).rows.map(({ readiness }) => readiness.state);
  box.change('docs');
  await box.run();
  expect(await states()).toEqual(['ready', 'no_run']);
  box.setGates('not a list');
  expect(await states()).toEqual(['unknown', 'no_run']);
});

test('one task is not asked what another is to decide', async () => {
  const tasks = [
    { id: 'A', repos: ['web'] },
    { id: 'B', repos: ['docs'], decides: ['doc_sync'] },
  ];
  const { questions } = await callIn(shopWithBoard(tasks, { git: false }), listPendingDecisions, { task: 'A' });
  expect(idsOf(questions)).toContain('push_policy');
  expect(idsOf(questions)).not.toContain('doc_sync');
  expect(questions[0].blocks).toEqual(['A']);
});
