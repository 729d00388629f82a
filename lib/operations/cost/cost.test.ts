import { rmSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { at, reply, transcript } from '@/e2e/support/transcripts';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { costRemarks } from '@/lib/engine/cost/task-cost';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { runGates } from '@/lib/operations/gates/run';
import { measureCost } from './measure';
import { listCosts, recordCost, showCost } from './records';

const PACK = 'packs/_workspaces/all/default/config';
const MILLION = { input_tokens: 1e6 };

function shop(window = { started: at(9), ended: at(12) }) {
  const box = sandbox({
    '.deck/workspace.yaml': 'packs_root: packs\nrepos: { api: { path: api } }\n',
    '.deck/state/tasks/T-1.json': JSON.stringify(window),
    [`${PACK}/gates.yaml`]: 'gates: [{ id: unit, from_level: static, per_repo: "true" }]\n',
  });
  box.vars.CLAUDE_CONFIG_DIR = `${box.home}/claude`;
  return box;
}
const measure = (box, input = {}, where = {}) => callIn(box, measureCost, input, where);
const recorded = async (box) => (await callIn(box, showCost, { id: 'T-1' })).cost;

test.each([
  ['claude-opus-5', { ...MILLION, output_tokens: 1e6, cache_read_input_tokens: 1e6 }, 30.5],
  ['claude-opus-5', { cache_creation_input_tokens: 1e6, cache_creation: null }, 6.25],
  [
    'claude-opus-5',
    {
      cache_creation_input_tokens: 3e6,
      cache_creation: { ephemeral_5m_input_tokens: 1e6, ephemeral_1h_input_tokens: 2e6 },
    },
    26.25,
  ],
  ['claude-opus-5', { ...MILLION, speed: 'fast', inference_geo: 'us' }, 11],
  ['claude-opus-4-1-20250805', MILLION, 15],
  ['claude-opus-5-5', { cache_read_input_tokens: 1e6 }, 0.2],
  ['claude-haiku-5-5', { input_tokens: 100_000 }, 0.01],
  ['claude-haiku-5-5', MILLION, 0.5],
  ['claude-opus-5-9', MILLION, null],
  ['constructor', MILLION, null],
])('%s with %j costs %s', async (model, usage, usd) => {
  const box = shop();
  transcript(box, 'a', [reply('1', usage, { model })]);
  expect(await measure(box)).toMatchObject({ models: { [model]: { usd } }, total: { usd, priced: usd !== null } });
});

test("a pack's price beats deck's, and this machine's beats the pack's", async () => {
  const box = shop();
  transcript(box, 'a', [reply('1', { ...MILLION, cache_read_input_tokens: 1e6 })]);
  box.write({ [`${PACK}/pricing.yaml`]: 'as_of: 2026-09-01\nmodels: { claude-opus-5: { input: 2, output: 9 } }\n' });
  expect(await measure(box)).toMatchObject({
    total: { usd: 2.2 },
    price_source: expect.stringMatching(/2026-08-21.*2026-09-01/),
  });
  box.write({ '.deck/pricing.yaml': 'multipliers: { cache_read: 0.5 }\n' });
  expect((await measure(box)).total.usd).toBe(3);
  box.write({ '.deck/pricing.yaml': 'models:\n  claude-opus-5: { input: -1, output: 9 }\n' });
  await expect(measure(box)).rejects.toMatchObject({ code: 'invalid_file', source: { line: 2 } });
});

test("it reads the newest of this workspace, and not a neighbour's whose name collides", async () => {
  const box = shop();
  await expect(measure(box)).rejects.toThrow(/cost is unknown/);
  utimesSync(transcript(box, 'old', [reply('1', MILLION)]), 1, 1);
  utimesSync(transcript(box, 'new', [reply('2', MILLION, { cwd: box.path('api') })], box.path('api')), 2, 2);
  transcript(box, 'next-door', [reply('3', MILLION, { cwd: `${box.root}-api` })], `${box.root}-api`);
  expect((await measure(box)).sessions).toEqual(['new']);
  expect((await measure(box, {}, { vars: { CLAUDE_SESSION_ID: 'old' } })).sessions).toEqual(['old']);
  expect((await measure(box, { all_sessions: true })).sessions).toEqual(['new', 'old']);
  expect((await measure(box, { all_sessions: true, any_project: true })).total.messages).toBe(3);
  await expect(measure(box, { session: 'gone' })).rejects.toThrow(/session gone/);
  expect(box.exists('.deck/deck.db')).toBe(false);
});

test('a window is given by times, or by the task, which overrides them', async () => {
  const box = shop();
  transcript(
    box,
    'a',
    [8, 10, 13].map((hour) => reply(`${hour}`, { input_tokens: hour }, { hour })),
  );
  expect((await measure(box, { since: at(10) })).total.input).toBe(23);
  expect((await measure(box, { task: 'T-1', since: at(1) })).total.input).toBe(10);
  await expect(measure(box, { task: 'T-2' })).rejects.toThrow(/never mounted/);
  await expect(measure(box, { since: '2026-02-30' })).rejects.toThrow('"since" is not valid');
  await expect(measure(box, { since: at(2), until: at(1) })).rejects.toThrow(/ends before/);
});

test('a task that was never unmounted ends with its last gate run', async () => {
  const box = shop({ started: at(9) });
  box.initRepos('api');
  transcript(box, 'a', [reply('1', MILLION), reply('2', MILLION, { timestamp: '2999-01-01T00:00:00Z' })]);
  await callIn(box, runGates, { task: 'T-1', repos: ['api'], level: 'static' });
  expect(await measure(box, { task: 'T-1' })).toMatchObject({
    window: expect.stringContaining('gate run'),
    total: { messages: 1 },
  });
});

test('counting again, a fork and an expired transcript leave each reply recorded once', async () => {
  const box = shop();
  const bundle = () => callIn(box, storedBundle, { task: 'T-1' });
  expect(bundleMarkdown(await bundle())).toContain('## Cost\n\nUnknown');
  const parent = transcript(box, 'a', [reply('1', MILLION)]);
  utimesSync(parent, 1, 1);
  transcript(box, 'b', [reply('1', MILLION), reply('2', MILLION)]);
  await measure(box, { task: 'T-1', session: 'a', record: false });
  expect(await recorded(box)).toBeNull();
  for (const session of ['a', 'a', 'b', 'a']) await measure(box, { task: 'T-1', session });
  expect((await recorded(box)).total).toMatchObject({ messages: 2, usd: 10 });
  rmSync(parent);
  await measure(box, { task: 'T-1', session: 'b' });
  expect((await bundle()).cost.total).toMatchObject({ messages: 2, usd: 10 });
  expect(bundleMarkdown(await bundle())).toMatch(/Estimate: .*10\.00/);
  expect(JSON.stringify(await callIn(box, listCosts))).not.toContain('PRIVATE');
});

test("a task's holders are read wherever they worked, and a missing one is told", async () => {
  const box = shop({ started: at(9), sessions: ['terminal', 'a', 'gone'] });
  transcript(box, 'a', [reply('1', MILLION), '{"type":"assis'], '/elsewhere');
  transcript(box, 'a/subagents/x/agent-1', [reply('2', MILLION, { model: 'claude-haiku-4-5' })], '/elsewhere');
  transcript(box, 'unrelated', [reply('3', MILLION)]);
  const expected = { total: { usd: 6 }, missing_sessions: 1, skipped_lines: 1 };
  expect(await measure(box, { task: 'T-1' })).toMatchObject(expected);
  expect(await recorded(box)).toMatchObject(expected);
});

test('a count that arrives late does not replace a newer one', async () => {
  const box = shop();
  transcript(box, 'a', [reply('1', MILLION)]);
  await measure(box, { task: 'T-1' });
  const old = {
    session: 'a',
    measured: at(1),
    models: {},
    claude_code: null,
    price_source: '',
    skipped_lines: 0,
    generated: false,
  };
  expect(await callIn(box, recordCost, { task: 'T-1', sessions: [old] })).toEqual({ changed: false });
});

test("the host's figure needs two samples, outlasts a reset, and is remarked on when it differs", async () => {
  const box = shop();
  transcript(box, 'a', [reply('1', MILLION)]);
  const sampled = (...figures) => {
    const lines = figures.map((usd, hour) => `${JSON.stringify({ at: at(hour), session: 'a', usd })}\n`);
    box.write({ '.deck/cost/samples.jsonl': lines.join('') });
    return measure(box);
  };
  expect((await sampled(1)).claude_code).toBeNull();
  const close = await sampled(1, 4, 2.2);
  expect(close.claude_code).toEqual({ usd: 5.2, samples: 3, from: at(0), to: at(2) });
  expect(costRemarks(close)).toEqual([]);
  expect(costRemarks(await sampled(0, 7))).toEqual([expect.stringContaining('$7.00')]);
});
