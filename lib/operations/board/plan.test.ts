import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { SHARED_PACK } from '@/e2e/support/shop';
import { nextTask } from './next';
import { explainConflict, listPendingDecisions, planBoard } from './plan';
import { listBoard, showTask } from './show';

const board = (tasks, options = {}) => shopWithBoard(tasks, { git: false, ...options });
const idsOf = ({ groups }) => groups.map(({ tasks }) => tasks.map(({ id }) => id).join());
const task = (id, repos, more = {}) => ({ id, repos: repos.split(' ').filter(Boolean), ...more });

test('groups what shares no repository, and says why each task waits', async () => {
  const box = board([
    task('A', 'schema'),
    task('B', 'web'),
    task('C', 'docs'),
    task('D', 'docs', { status: 'done' }),
    task('E', ''),
  ]);
  const plan = await callIn(box, planBoard);
  expect(idsOf(plan)).toEqual(['A,C', 'B', 'E']);
  expect(plan).toMatchObject({ parallelism: 2, skipped: ['D'], partial: false });
  expect(plan.groups[0]).toMatchObject({
    index: 1,
    parallel: true,
    tasks: [{ reaches: ['orders', 'schema', 'web'], order: ['schema', 'orders', 'web'] }, {}],
  });
  expect(plan.groups[1].tasks[0].held_from).toEqual([{ group: 1, against: 'A', reason: 'both reach web' }]);
  expect(plan.groups[2].tasks[0].held_from).toMatchObject([
    { against: null },
    { against: 'B', reason: expect.stringContaining('no repository') },
  ]);
  expect(idsOf(await callIn(box, planBoard, { parallelism: 1 }))).toHaveLength(4);
  expect(await callIn(box, explainConflict, { a: 'A', b: 'B' })).toMatchObject({
    parallel: false,
    paths: { a: ['schema', 'orders', 'web'], b: ['web'] },
  });
  expect((await callIn(box, explainConflict, { a: 'A', b: 'C' })).parallel).toBe(true);
});

test('a shared downstream suite is no conflict, and a caution when one task edits it', async () => {
  const repos = {
    a: { path: 'a', impacts: ['qa'] },
    b: { path: 'b', impacts: ['qa'] },
    qa: { path: 'qa', downstream: true },
  };
  const plan = await callIn(board([task('A', 'a'), task('B', 'b'), task('Q', 'qa')], { repos }), planBoard, {
    parallelism: 3,
  });
  expect(idsOf(plan)).toEqual(['A,B,Q']);
  expect(plan.cautions).toHaveLength(2);
});

test('depends_on orders groups, and what can never start is reported', async () => {
  const waits = (id, ...depends_on) => task(id, 'docs', { depends_on });
  const box = board([waits('A', 'B'), task('B', 'web'), waits('X', 'Y'), waits('Y', 'X'), waits('Z', 'GONE')]);
  const plan = await callIn(box, planBoard);
  expect(idsOf(plan)).toEqual(['B', 'A']);
  expect(plan.unplaced.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('circle'),
    expect.stringContaining('circle'),
    expect.stringContaining('GONE, which is on no board'),
  ]);
  expect(await callIn(box, explainConflict, { a: 'B', b: 'A' })).toMatchObject({
    parallel: false,
    conflict: null,
    waits: { task: 'A', for: 'B' },
  });
});

test('next skips what is held, waits or collides, also with a task outside the scope', async () => {
  const tasks = [
    task('H', 'schema', { assignee: 'bo' }),
    task('A', 'web'),
    task('W', 'docs', { depends_on: ['H'] }),
    task('B', 'docs'),
  ];
  const box = board(tasks, { descriptor: { scopes: { front: { repos: ['web'] } } } });
  expect(await callIn(box, nextTask)).toMatchObject({
    task: { id: 'B' },
    passed_over: [{ id: 'H' }, { reason: expect.stringContaining('H, which bo holds') }, { id: 'W' }],
  });
  expect(await callIn(box, nextTask, {}, { scope: 'front' })).toMatchObject({ task: null, passed_over: [{ id: 'A' }] });
});

test('reads files, checklists and commands together, and a broken source hides no other', async () => {
  const backlog = [
    { type: 'tasks', file: 'board.yaml' },
    { type: 'github' },
    { file: 'broken.yaml' },
    { command: `echo noise >&2; echo '{"tasks": [{"id": 7, "title": "Seven", "repos": ["web"]}, {"id": "1.10"}]}'` },
    { command: 'echo "<html>"' },
    { type: 'roadmap', file: 'TODO.md' },
  ];
  const files = { 'TODO.md': '- [x] OPS-1 Tidy `docs`\n', 'broken.yaml': 'tasks:\n  - id: B\n    repos: web\n' };
  const answer = await callIn(
    board('tasks:\n  - id: 1.10\n  - title: A title that is far too long to serve as an id\n', {
      descriptor: { backlog },
      files,
    }),
    listBoard,
  );
  expect(answer.tasks.map(({ id }) => id)).toEqual(['1.10', 'A title that is far too long to', '7', 'OPS-1']);
  expect(answer.sources.map(({ state, count }) => `${state} ${count}`)).toEqual([
    'read 2',
    'unreadable null',
    'unreadable null',
    'read 2',
    'unreadable null',
    'read 1',
  ]);
  expect(answer.partial).toBe(true);
  expect(answer.problems).toEqual([
    expect.stringContaining('repo'),
    expect.stringContaining('broken.yaml:3'),
    expect.stringContaining('not JSON'),
    expect.stringContaining('Two tasks have the id 1.10'),
  ]);
});

test('a task is unknown only when every board was read', async () => {
  const box = board([task('SHOP-1', 'web')]);
  await expect(callIn(box, showTask, { id: 'SHOP-2' })).rejects.toMatchObject({
    code: 'not_found',
    next: expect.stringContaining('"SHOP-1"'),
  });
  box.write({ 'board.yaml': 'task:\n  - id: SHOP-2\n' });
  await expect(callIn(box, showTask, { id: 'SHOP-2' })).rejects.toMatchObject({
    code: 'unavailable',
    source: { line: 1 },
  });
});

test('gathers pending decisions by repository and file, the most awaited first, without those a task decides', async () => {
  const question = { options: [{ value: 'lazy' }, { value: 'eager' }] };
  const toggles = [
    {
      id: 'backfill',
      values: ['lazy', 'eager'],
      default: 'ask',
      stage: ['plan'],
      applies_to: ['*/migrations/*'],
      question,
    },
  ];
  const files = { [`${SHARED_PACK}/config/toggles.yaml`]: JSON.stringify({ toggles }), 'orders/migrations/1.sql': '' };
  const box = shopWithBoard([task('A', 'schema'), task('B', 'docs', { decides: ['doc_sync'] })], {
    files,
    values: { push_policy: 'draft' },
  });
  const { questions } = await callIn(box, listPendingDecisions);
  expect(questions.map(({ id, blocks }) => `${id} ${blocks}`)).toEqual(['requirement_link A,B', 'backfill A']);
  expect((await box.deck('board ask-plan --stage plan')).code).toBe(1);
  expect((await box.deck('board ask-plan --stage verify --json')).code).toBe(0);
});

test('an unquoted #31 is named as the cause, and an id does not depend on how an accent is stored', async () => {
  const backlog = [{ file: 'board.yaml' }, { file: 'TODO.md' }];
  const box = board('tasks:\n  - id: A\n    ext_id: #31\n', {
    descriptor: { backlog },
    files: { 'TODO.md': '- [ ] Cafe\u0301 menu' },
  });
  expect(await callIn(box, listBoard)).toMatchObject({
    tasks: [{ id: 'caf-menu' }],
    problems: [expect.stringMatching(/:3: YAML reads #31 as a comment/)],
  });
});
