import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { largeDescriptor } from '@/e2e/support/large-workspace';
import { exploreGraph } from './explore';
import { showImpact } from './impact';

const SHOP = `repos:
  schema: { impacts: [suite, api, ledger] }
  ledger: { impacts: [api] }
  api: { impacts: [web] }
  web: {}
  docs: { couples: [ledger] }
  suite: { downstream: true }
scopes:
  core: { repos: [schema, ledger] }
`;
const workspace = (descriptor) => sandbox({ '.deck/workspace.yaml': descriptor });
const arrows = (edges) => edges.map(({ from, to, source }) => `${from}>${to}:${source.line}`);

test('gives the order and the paths that impact gives', async () => {
  const box = workspace(SHOP);
  const { table } = await callIn(box, exploreGraph, { repos: ['schema'] });
  for (const { name, step, why } of table.rows) {
    const answer = await callIn(box, showImpact, { repo: 'schema', why: name });
    expect(answer.order[step - 1]).toBe(name);
    expect(why.map(({ from, to, source }) => ({ from, to, ...source }))).toEqual(answer.why.edges);
  }
  expect(table.rows).toHaveLength(5);
});

test('a coupled repository has no step, and its line may be on either side', async () => {
  const { table } = await callIn(workspace(SHOP), exploreGraph, { repos: ['ledger'] });
  expect(table.rows.at(-1)).toMatchObject({ name: 'docs', effect: 'coupled', step: null });
  expect(arrows(table.rows.at(-1).why)).toEqual(['ledger>docs:6']);
});

test('a scope leaks by every edge out of it, or by those that the change travels', async () => {
  const box = workspace(SHOP);
  const whole = await callIn(box, exploreGraph, { scope: 'core' });
  expect(arrows(whole.overlay.leaks)).toEqual(['schema>suite:2', 'schema>api:2', 'ledger>api:3']);
  const chosen = await callIn(box, exploreGraph, { scope: 'core', repos: ['ledger'] });
  expect(arrows(chosen.overlay.leaks)).toEqual(['ledger>api:3']);
  expect(chosen.overlay.outside).toEqual(['api', 'web']);
});

test('a reach that meets an unknown name is partial', async () => {
  const box = workspace('repos:\n  a: { impacts: [b] }\n  b: { impacts: [gone] }\n  c: {}\n');
  expect(await callIn(box, exploreGraph, { repos: ['a'] })).toMatchObject({
    partial: true,
    drawing: { unknown: ['gone'] },
  });
  expect(await callIn(box, exploreGraph, { repos: ['c'] })).toMatchObject({ partial: false });
});

test('an unknown repository or scope is refused with the nearest name', async () => {
  const box = workspace(SHOP);
  await expect(callIn(box, exploreGraph, { repos: ['ledgr'] })).rejects.toMatchObject({
    next: expect.stringContaining('"ledger"'),
  });
  await expect(callIn(box, exploreGraph, { scope: 'cor' })).rejects.toMatchObject({
    next: expect.stringContaining('"core"'),
  });
});

test('in a large graph, every edge of a drawn unit is drawn or counted', async () => {
  const { drawing, table, totals, order } = await callIn(workspace(largeDescriptor()), exploreGraph, {
    repos: ['unit-003'],
    page: 999,
  });
  expect(totals).toEqual({ units: 1000, edges: 2500, couplings: 0 });
  expect(drawing.units).toHaveLength(22);
  for (const { name, hidden_after } of drawing.units) {
    expect(drawing.edges.filter(({ from }) => from === name).length + hidden_after).toBe(3);
  }
  expect(table.rows.at(-1).name).toBe(order.at(-1));
});
