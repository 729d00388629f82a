import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { showRepo } from '@/lib/operations/workspace/repo';
import { addEdge, previewEdge, removeEdge } from './edges';

const FILE = '.deck/workspace.yaml';
const TEXT = `# Ours.
repos:
  a: { path: a, impacts: [b] } # first
  b:
    path: b
    impacts:
      - c
  c: { path: c }
  d: { path: d, couples: [a] }
`;
const workspace = (text = TEXT) => sandbox({ [FILE]: text });

test.each([TEXT, `\ufeff${TEXT.replaceAll('\n', '\r\n')}`])(
  'adds and removes one entry, and says how the reach changes',
  async (text) => {
    const box = workspace(text);
    const edge = { from: 'b', to: 'd' };
    const preview = await callIn(box, addEdge, { ...edge, dry_run: true });
    expect(preview.reach).toEqual(['b', 'a'].map((repo) => ({ repo, gains: ['d'], loses: [] })));
    expect([box.read(FILE), box.exists('.deck/deck.db')]).toEqual([text, false]);
    await callIn(box, addEdge, { ...edge, effect: preview.effect });
    expect(box.read(FILE)).toBe(text.replace(/ +- c\r?\n/, (line) => line + line.replace('c', 'd')));
    await callIn(box, removeEdge, edge);
    expect(box.read(FILE)).toBe(text);
  },
);

test('removes a coupling from both sides, repeats and unknown names, and never a repository', async () => {
  const box = workspace('repos:\n  a: { couples: [b, b] }\n  b: { path: b, couples: [a], impacts: [gone] }\n');
  await callIn(box, removeEdge, { from: 'b', to: 'a', couple: true });
  await callIn(box, removeEdge, { from: 'b', to: 'gone' });
  expect(box.read(FILE)).toBe('repos:\n  a: { couples: [] }\n  b: { path: b }\n');
});

test.each([
  ['c', ['c', 'a', 'b', 'c'], []],
  ['b', ['b', 'a', 'b'], ['the edge a → b']],
])('refuses the cycle %s → a, and offers a coupling that is granted', async (from, cycle, replaced) => {
  const box = workspace();
  await expect(callIn(box, addEdge, { from, to: 'a' })).rejects.toThrow(cycle.join(' → '));
  const { refusal } = await callIn(box, previewEdge, { action: 'add', from, to: 'a' });
  expect([refusal.cycle, box.read(FILE)]).toEqual([cycle, TEXT]);
  expect(await callIn(box, addEdge, refusal.offer)).toMatchObject({ couple: true, written: true, replaced });
});

test.each([
  [{ from: 'a', to: 'b' }, /already/],
  [{ from: 'a', to: 'd', couple: true }, /already/],
  [{ from: 'a', to: 'd' }, /both ordered and coupled/],
  [{ from: 'a', to: 'a' }, /itself/],
  [{ from: 'a', to: 'x' }, /Unknown repository/],
])('refuses %j', async (input, message) => {
  await expect(callIn(workspace(), addEdge, input)).rejects.toThrow(message);
});

test('only a lead or an admin edits', async () => {
  await expect(callIn(workspace(), removeEdge, { from: 'a', to: 'b' }, { role: 'member' })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

test('of two edges that make a cycle together, one is written', async () => {
  const box = workspace();
  const results = await Promise.allSettled([
    callIn(box, addEdge, { from: 'c', to: 'd' }),
    callIn(box, addEdge, { from: 'd', to: 'c' }),
  ]);
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('an old preview keeps a newer edit, and is refused when its effect has changed', async () => {
  const box = workspace();
  const edge = { from: 'a', to: 'b' };
  const { effect } = await callIn(box, removeEdge, { ...edge, dry_run: true });
  box.write({ [FILE]: `${TEXT}  e: { path: e, impacts: [a] }\n` });
  await expect(callIn(box, removeEdge, { ...edge, effect })).rejects.toMatchObject({ code: 'conflict' });
  box.write({ [FILE]: `${TEXT}  e: { path: e }\n` });
  await callIn(box, removeEdge, { ...edge, effect });
  expect(box.read(FILE)).toBe(`${TEXT.replace(', impacts: [b]', '')}  e: { path: e }\n`);
});

test("a repository's page lists the edges that lead nowhere, and each can be removed", async () => {
  const box = workspace('repos:\n  a: { path: a, impacts: [b, gone], couples: [lost, a] }\n  b: { path: b }\n');
  const { impacts, coupled, problems } = await callIn(box, showRepo, { repo: 'a' });
  expect(problems[1].next).toContain('"deck edge remove a lost --couple"');
  for (const { name } of impacts.filter(({ stray }) => stray)) await callIn(box, removeEdge, { from: 'a', to: name });
  for (const { name } of coupled) await callIn(box, removeEdge, { from: 'a', to: name, couple: true });
  expect(box.read(FILE)).toBe('repos:\n  a: { path: a, impacts: [b] }\n  b: { path: b }\n');
});
