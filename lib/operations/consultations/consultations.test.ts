import { describe, expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, caveatKinds, executed, SHARED_PACK, shop } from '@/e2e/support/shop';
import { valuesNamedIn } from '@/lib/engine/consultations/fold';
import { readDocuments } from '@/lib/engine/packs/documents';
import { planBoard } from '@/lib/operations/board/plan';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { foldConsultation } from './fold';
import { askQuestion, recordFact } from './new';
import { publishConsultation } from './publish';
import { resolveConsultation } from './reply';
import { listConsultations, searchSettled, showConsultation } from './show';
import { deferConsultation } from './triage';

const INTO = { into: 'all/default' };

async function answered(box, question, text, more = {}) {
  const { id } = await callIn(box, askQuestion, { question, ...more });
  return callIn(box, resolveConsultation, { id, text });
}

test('an end of an id finds one consultation, and an ambiguous one is refused', async () => {
  const box = shop({ git: false });
  for (const question of ['Retry refunds?', 'Log refunds?']) await callIn(box, askQuestion, { question });
  expect((await callIn(box, showConsultation, { id: 'log-refunds' })).id).toMatch(/^\d{8}-\d{6}-log-refunds$/);
  await expect(callIn(box, showConsultation, { id: 'refunds' })).rejects.toMatchObject({
    code: 'conflict',
    next: expect.stringContaining('retry-refunds'),
  });
});

test('a changed answer keeps the earlier one, and a stale form is told of it', async () => {
  const box = shop({ git: false });
  const { id } = await answered(box, 'Retry?', 'Twice');
  await expect(callIn(box, resolveConsultation, { id, text: 'Never', seen: 0 })).rejects.toThrow('Ada answered: Twice');
  expect(await callIn(box, resolveConsultation, { id, text: 'Never', who: 'Bo' })).toMatchObject({
    answer: 'Never',
    answered_by: 'Bo',
    history: [{ text: 'Twice' }, { recorded_by: 'Ada' }],
  });
});

test('wait returns when the answer does, and exits 1 on its timeout', async () => {
  const box = shop({ git: false });
  const { id } = await box.json(['ask', 'new', 'Retry?', '--options', 'yes, no']);
  expect((await box.deck(`ask wait ${id} --timeout 0`)).code).toBe(1);
  const waiting = box.start(['ask', 'wait', id, '--json']);
  await expect.poll(() => waiting.output.stderr, { timeout: 60_000 }).toContain('Waiting');
  await callIn(box, resolveConsultation, { id, text: 'yes' });
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject({
    answered: true,
    questions: [{ answer: 'yes', options: ['yes', 'no'] }],
  });
});

test('search finds answers, facts, toggles, rules, instructions and decisions, whatever the case and accents', async () => {
  const files = {
    [`${SHARED_PACK}/rules/cafe.md`]: '# Menus\n\nA CAFE menu is never cached.',
    'web/AGENTS.md': '# Web\n\nUnrelated.\n\n- One\n- The café page\n  loads last.\n',
    'adr/0001.md': '# Café hours\n\nWe close at six.',
    '.deck/toggles.yaml': 'values: { changelog: bump }\nreasons: { changelog: The cafés read it }',
  };
  const box = shop({ git: false, files, descriptor: { decisions: ['adr', 'gone'] } });
  await answered(box, 'Does the cafe deliver?', 'No');
  await callIn(box, recordFact, { text: 'The Cafe has one till', source: 'till.ts:1' });
  const { matches, problems } = await callIn(box, searchSettled, { query: 'Café" OR NEAR(' });
  expect(matches.map(({ kind }) => kind).sort()).toEqual([
    'answer',
    'decision',
    'fact',
    'instructions',
    'rule',
    'toggle',
  ]);
  expect(matches.find(({ kind }) => kind === 'instructions')).toMatchObject({
    text: '- The café page loads last.',
    source: { line: 6 },
  });
  expect(problems).toEqual([expect.stringContaining('gone')]);
  expect(
    (await callIn(box, askQuestion, { question: 'Should a café deliver lunch on Sundays?' })).matches,
  ).toMatchObject([{ text: 'No' }]);
});

describe('publishing', () => {
  test("drops the session, takes a colleague's answer from the file, and is not filed again", async () => {
    const box = shop({ git: false });
    const { id } = await callIn(
      box,
      askQuestion,
      { question: 'Retry?', task: 'T-1' },
      { vars: { DECK_SESSION: 'my-session' } },
    );
    const { file } = await callIn(box, publishConsultation, { id, ...INTO });
    expect(box.read(file)).not.toMatch(/my-session|asked_in|_path/);
    await expect(callIn(box, publishConsultation, { id, ...INTO })).rejects.toThrow('published already');
    box.write({
      [file]: JSON.stringify({ ...JSON.parse(box.read(file)), status: 'resolved', answer: 'Twice', ticket: 7 }),
    });
    expect(await callIn(box, askQuestion, { question: 'retry', task: 'T-2' })).toMatchObject({
      id,
      already: true,
      answer: 'Twice',
      _origin: 'all/default',
    });
    await callIn(box, resolveConsultation, { id, text: 'Never' });
    expect(JSON.parse(box.read(file))).toMatchObject({
      ticket: 7,
      answer: 'Never',
      history: [{ text: 'Twice' }, { text: 'Never' }],
    });
  });

  test("reads the earlier tool's files, and one too broken to tell its task blocks", async () => {
    const old = {
      id: '20260302-101500-retry',
      status: 'open',
      question: 'Retry?',
      options: [],
      asked_at: '2026-03-02T10:15:00',
      task: 'T-1',
      answer: null,
    };
    const box = shop({
      files: {
        [`${SHARED_PACK}/consultations/${old.id}.json`]: JSON.stringify(old),
        [`${SHARED_PACK}/consultations/x.json`]: '{',
      },
    });
    expect(await callIn(box, listConsultations)).toMatchObject([old]);
    const bundle = await box.bundle();
    expect(caveatKinds(bundle)).toEqual(['open_question']);
    expect(blockerIds(bundle)).toContain('question:x.json');
  });

  test("a request names a pack, never a server's folder", async () => {
    const box = shop({ git: false, files: { '../other/config/gates.yaml': '' } });
    const { id } = await callIn(box, askQuestion, { question: 'Retry?' });
    await expect(callIn(box, publishConsultation, { id, into: '../other' })).rejects.toThrow('Unknown pack');
  });
});

describe('folding', () => {
  const AWKWARD = 'Retry, then give up.\n---\npaths: ["*"]\n# x: y\n- id: evil\n-->';

  test.each([
    ['Retry, then give up.', ['retry']],
    ['RETRY-LATER', ['retry-later']],
    ['give up', ['give up']],
    ['Give in, or give up', ['give', 'give up']],
    ['Retrying is fine', []],
  ])('%s names %j', (answer, named) => {
    expect(
      valuesNamedIn(answer, ['retry', 'retry-later', ...(/^give/i.test(answer) ? ['give', 'give up'] : [])]),
    ).toEqual(named);
  });

  test('an answer becomes a rule, a toggle and a gate, breaks out of none, and is cited by later bundles', async () => {
    const box = shop({ files: { [`${SHARED_PACK}/config/toggles.yaml`]: '# Ours\ntoggles:\n' } });
    const { id, suggestion } = await answered(box, 'Retry a refund?', AWKWARD, {
      options: ['retry', 'retry-later'],
      decision: 'Refund retries',
    });
    expect(suggestion.as).toBe('toggle');
    const fold = (input, where) => callIn(box, foldConsultation, { id, ...INTO, again: true, ...input }, where);

    expect(await fold({ as: 'rule', paths: ['orders/**'], dry_run: true })).toMatchObject({
      written: false,
      diff: expect.stringContaining('+# Refund retries'),
    });
    await fold({ as: 'rule', paths: ['orders/**'], again: false });
    await expect(fold({ as: 'gate', command: 'true', again: false })).rejects.toThrow('folded already');
    await expect(fold({ as: 'rule', paths: ['x'] })).rejects.toMatchObject({
      message: expect.stringMatching(/"refund-retries" exists already/),
      next: expect.stringContaining('--gate-id'),
    });
    expect(readDocuments(box.path(SHARED_PACK))).toMatchObject({
      problems: [],
      documents: [{ paths: ['orders/**'], text: expect.stringContaining(AWKWARD) }],
    });

    await expect(fold({ as: 'toggle', group: 'quality' })).rejects.toThrow('consequence');
    await fold({
      as: 'toggle',
      group: 'quality',
      header: 'Retries',
      impact: { retry: AWKWARD, 'retry-later': 'Slow' },
    });
    expect(await callIn(box, explainToggle, { id: 'refund_retries' })).toMatchObject({
      setting: { value: 'retry' },
      impact: [{ text: AWKWARD }, {}],
    });

    await expect(fold({ as: 'gate', command: 'true' }, { role: 'lead' })).rejects.toMatchObject({ code: 'forbidden' });
    await fold({ as: 'gate', command: 'test -f README.md # "a": b' });
    for (const command of [`pack validate ${SHARED_PACK}`, 'toggle validate --strict'])
      expect((await box.deck(command)).code).toBe(0);
    box.change('web');
    expect(executed(await box.run())).toContain('refund-retries@web');
    const bundle = await box.bundle();
    expect(blockerIds(bundle)).toEqual([]);
    expect(bundle.citations).toMatchObject([
      { kind: 'gate', consultation: id, answer: AWKWARD },
      { kind: 'toggle', id: 'refund_retries' },
    ]);
  });
});

test('a deferrable question becomes a task that the work which needs it waits for', async () => {
  const backlog = [{ type: 'tasks', file: 'board.yaml' }, { file: 'TODO.md' }];
  const box = shopWithBoard([{ id: 'T-1', repos: ['web'] }], {
    git: false,
    descriptor: { backlog },
    files: { 'TODO.md': '- [ ] OPS-1 Print `docs`' },
  });
  const blocking = await callIn(box, askQuestion, { question: 'Now?', weight: 'blocking', task: 'T-1' });
  await expect(callIn(box, deferConsultation, { id: blocking.id })).rejects.toThrow('deferrable');
  const { id } = await callIn(box, askQuestion, {
    question: 'Which language?',
    weight: 'deferrable',
    decision: 'the language of receipts',
  });
  const { task } = await callIn(box, deferConsultation, { id, needed_by: ['T-1', 'OPS-1'] });
  expect(task.acceptance).toEqual([expect.stringContaining('the language of receipts')]);
  expect(box.read('board.yaml')).toContain('depends_on');
  expect((await callIn(box, planBoard)).groups.map(({ tasks }) => tasks.map((each) => each.id).sort())).toEqual([
    [task.id],
    ['OPS-1', 'T-1'],
  ]);
});

test('a value that the answer denies is no default, and a fold is cited with the answer that it took', async () => {
  const box = shop({ git: false });
  const { id } = await answered(box, 'Keep logs?', 'Do not keep them', { options: ['keep', 'delete'] });
  const toggle = { id, ...INTO, as: 'toggle', group: 'quality', impact: { keep: 'They stay', delete: 'They go' } };
  await expect(callIn(box, foldConsultation, toggle)).rejects.toThrow('speak against "keep"');
  await callIn(box, resolveConsultation, { id, text: 'No doubt: delete' });
  await callIn(box, foldConsultation, toggle);
  await callIn(box, resolveConsultation, { id, text: 'keep' });
  expect((await box.bundle()).citations).toMatchObject([{ answer: 'No doubt: delete' }]);
});

test('rules with no Latin letter in their titles get a file each', async () => {
  const box = shop({ git: false });
  const places = [];
  for (const question of ['Хранить логи?', 'Повторять возврат?']) {
    const { id } = await answered(box, question, 'Да');
    places.push((await callIn(box, foldConsultation, { id, ...INTO, as: 'rule', paths: ['**'] })).place);
  }
  expect(new Set(places).size).toBe(2);
});
