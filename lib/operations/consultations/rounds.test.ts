import { describe, expect, test } from 'vitest';
import { question, round } from '@/e2e/support/ask';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, caveatKinds, shop } from '@/e2e/support/shop';
import { describeStage } from '@/lib/engine/consultations/stages';
import { askQuestion, proposeConstraint, recordFact } from './new';
import { decideConsultation, delegateConsultation, resolveConsultation, vetoConsultation } from './reply';
import { searchSettled } from './show';
import { askRound, judgeStage, setRoute, showStageSummaries } from './stages';
import { classifyConsultation } from './triage';

const AGENT = { role: 'agent' };
const T1 = { task: 'T-1' };
const ask = (box, text, more = {}, stage = undefined) =>
  callIn(box, askRound, round([question(text, more)], { stage }), AGENT);
const approve = (box, more = {}) => callIn(box, judgeStage, { ...T1, verdict: 'approve', ...more });
const approvals = async (box) => (await callIn(box, showStageSummaries, T1)).summaries.map(({ approval }) => approval);
const answerAll = (box, { questions }) =>
  Promise.all(questions.map(({ id }) => callIn(box, resolveConsultation, { id, text: 'keep' })));

describe('the route table', () => {
  test('highway, intent: one round of blocking questions, and the rest are kept for the spec to classify', async () => {
    const box = shop({ git: false });
    await expect(ask(box, 'Which colour?', { weight: 'design' })).rejects.toThrow('blocking questions only');
    await answerAll(box, await ask(box, 'Keep rows?'));
    const kept = await ask(box, 'Keep logs?');
    expect(kept).toMatchObject({
      round: null,
      question_box: { questions: [] },
      questions: [{ status: 'open', weight: null }],
    });
    expect((await approve(box)).stage).toBe('spec');
    await expect(approve(box)).rejects.toThrow('must be classified');
    const { id } = kept.questions[0];
    await callIn(box, classifyConsultation, { id, weight: 'blocking' }, AGENT);
    await expect(approve(box)).rejects.toThrow('neither answered nor delegated');
    await expect(callIn(box, classifyConsultation, { id, weight: 'deferrable' }, AGENT)).rejects.toMatchObject({
      code: 'forbidden',
    });
    await callIn(box, delegateConsultation, { id });
    await approve(box);
    expect(await approvals(box)).toEqual(['approved', 'approved']);
  });

  test('highway, spec: three rounds of blocking questions, then a refusal that lists what remains', async () => {
    const box = shop({ git: false });
    await expect(ask(box, 'Which colour?', { weight: 'design' }, 'spec')).rejects.toThrow('blocking questions only');
    for (const text of ['One?', 'Two?', 'Three?']) expect((await ask(box, text, {}, 'spec')).stage).toBe('spec');
    const refusal = await ask(box, 'Four?').catch((error) => error);
    expect(refusal).toMatchObject({
      message: expect.stringMatching(/One\?[\s\S]*Four\?/),
      next: expect.stringContaining('off-road'),
    });
  });

  test.each(['intent', 'spec'])('off-road, %s: any number of rounds, and design choices too', async (stage) => {
    const box = shop({ git: false });
    await callIn(box, setRoute, { ...T1, route: 'off-road' });
    for (const count of [1, 2, 3, 4])
      expect(await ask(box, `Choice ${count}?`, { weight: 'design' }, stage)).toMatchObject({
        stage,
        round: expect.any(String),
      });
    await expect(ask(box, 'Later?', { weight: 'deferrable' })).rejects.toThrow('deferrable');
  });

  test('an agent only suggests off-road, and it ends when the spec is approved', async () => {
    const box = shop({ git: false });
    await expect(callIn(box, setRoute, { ...T1, route: 'off-road' }, AGENT)).rejects.toMatchObject({
      code: 'forbidden',
    });
    expect(await callIn(box, setRoute, { ...T1, route: 'off-road', suggest: true, why: 'Vague' }, AGENT)).toMatchObject(
      { route: 'highway', suggestion: { text: 'Vague' } },
    );
    expect(await callIn(box, setRoute, { ...T1, route: 'off-road' })).toMatchObject({
      route: 'off-road',
      suggestion: null,
    });
    await answerAll(box, await ask(box, 'Keep rows?'));
    expect((await approve(box)).route).toBe('off-road');
    expect((await approve(box)).route).toBe('highway');
  });

  test('the spec waits for an intent that had a round, and a stopped task takes no round', async () => {
    const box = shop({ git: false });
    await ask(box, 'Keep rows?');
    await expect(ask(box, 'How?', {}, 'spec')).rejects.toThrow('not approved yet');
    await callIn(box, judgeStage, { ...T1, verdict: 'stop', text: 'We buy it in' });
    await expect(ask(box, 'Why?')).rejects.toThrow('We buy it in');
  });
});

test('a round is filed whole or not at all, and is printed for a question box with the recommendation first', async () => {
  const box = shop({ git: false });
  const bad = [
    [question('No question mark')],
    [question('A?'), question('B?', { recommendation: 'neither' })],
    Array(5).fill(question('A?')),
    [question('A?', { options: ['one'] })],
  ];
  for (const questions of bad)
    await expect(callIn(box, askRound, round(questions))).rejects.toMatchObject({ code: 'invalid_input' });
  expect(await approvals(box)).toEqual(['not_needed', 'not_needed']);
  const input =
    'theme: Refunds\r\nquestions:\r\n  - question: Keep rows?\r\n    decision: Storage of old rows\r\n    options: [yes, no]\r\n    recommendation: no\r\n';
  const { stdout } = await box.deck('ask round --task T-1 --question-box', { input });
  expect(JSON.parse(stdout).questions).toMatchObject([
    { header: 'Storage of o', multiSelect: false, options: [{ label: 'no (Recommended)' }, { label: 'yes' }] },
  ]);
  expect((await box.deck('ask round', { input: input.replace('rows?', 'rows') })).stderr).toMatch(
    /stdin:3: .*question mark/,
  );
});

describe('in the bundle', () => {
  async function verified() {
    const box = shop();
    box.change('web');
    await box.run();
    return box;
  }
  const kinds = async (box) => (await box.bundle()).verdict.blockers.map(({ kind }) => kind);

  test('only a blocking question blocks, and a task with no rounds needs no approval', async () => {
    const box = await verified();
    await callIn(box, askQuestion, { ...T1, question: 'Which colour?' });
    const { id } = await callIn(box, askQuestion, { ...T1, question: 'Log card numbers?', affects: ['security'] });
    expect(blockerIds(await box.bundle())).toEqual([`question:${id}`]);
    await callIn(box, resolveConsultation, { id, text: 'Never' });
    const bundle = await box.bundle();
    expect([bundle.verdict.ready, caveatKinds(bundle), bundle.course]).toEqual([true, ['open_question'], null]);
    expect(bundle.questions).toMatchObject([
      { status: 'open', answer: null },
      { id, status: 'resolved', answer: 'Never' },
    ]);
  });

  test('a question is delegated, decided, vetoed and revised, and the approval lapses with it', async () => {
    const box = await verified();
    const [{ id }] = (await ask(box, 'Keep rows?')).questions;
    for (const operation of [decideConsultation, resolveConsultation])
      await expect(callIn(box, operation, { id, text: 'delete' }, AGENT)).rejects.toThrow();
    await callIn(box, delegateConsultation, { id });
    expect(await kinds(box)).toEqual(['question', 'approval']);
    await callIn(box, decideConsultation, { id, text: 'delete' }, AGENT);
    expect(caveatKinds(await box.bundle())).toEqual(['delegated']);
    const { version } = (await approve(box)).summaries[0];
    await callIn(box, askQuestion, { ...T1, question: 'A side question?' });
    expect(await kinds(box)).toEqual([]);

    await callIn(box, vetoConsultation, { id, text: 'Archive them' });
    expect(await kinds(box)).toEqual(['veto', 'approval']);
    await expect(approve(box)).rejects.toThrow('veto');
    await callIn(box, decideConsultation, { id, text: 'Archived' }, AGENT);
    expect(await approvals(box)).toEqual(['lapsed', 'not_needed']);
    await expect(approve(box, { seen: version })).rejects.toThrow('changed since you read it');
    await approve(box);
    expect(await kinds(box)).toEqual([]);
    await callIn(box, judgeStage, { ...T1, stage: 'intent', verdict: 'change', text: 'Leave out the export' });
    expect(await kinds(box)).toEqual(['approval']);
  });

  test('a constraint stands until it is vetoed', async () => {
    const box = await verified();
    const { id } = await callIn(box, proposeConstraint, { ...T1, text: 'Old rows stay', risk: 'data-loss' }, AGENT);
    expect((await box.bundle()).verdict).toMatchObject({
      ready: true,
      qualifiers: [expect.stringContaining('Old rows stay')],
    });
    await callIn(box, vetoConsultation, { id, text: 'Convert them' });
    expect(blockerIds(await box.bundle())).toEqual([`veto:${id}`]);
  });
});

test('a member answers and approves on a task that they hold, unless the question names another owner', async () => {
  const box = shopWithBoard(
    [
      { id: 'T-1', assignee: 'ada' },
      { id: 'T-2', assignee: 'bo' },
    ],
    { git: false },
  );
  const may = async (more) => {
    const { id } = await callIn(box, askQuestion, { question: 'May I?', again: true, ...more });
    return callIn(box, resolveConsultation, { id, text: 'Yes' }, { role: 'member' }).then(
      () => true,
      () => false,
    );
  };
  expect([
    await may(T1),
    await may({ ...T1, owner: 'bo' }),
    await may({ task: 'T-2' }),
    await may({ task: 'T-2', owner: 'Ada' }),
    await may({}),
  ]).toEqual([true, false, false, true, false]);
  await expect(callIn(box, judgeStage, { task: 'T-2', verdict: 'stop' }, { role: 'member' })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

test('the summary exports in reading order, with typed text as text, and replaces no file unasked', async () => {
  const box = shop({ git: false });
  await callIn(box, recordFact, { ...T1, text: 'Refunds are <b>idempotent</b>', source: 'payments/index.mjs:40' });
  const { questions } = await callIn(
    box,
    askRound,
    round([question('Open?'), question('Answered?'), question('Delegated?')]),
  );
  await callIn(box, resolveConsultation, { id: questions[1].id, text: 'keep\n# Not a heading' });
  await callIn(box, delegateConsultation, { id: questions[2].id });
  await callIn(box, proposeConstraint, { ...T1, text: 'No new table', risk: 'data-loss' });
  await box.deck('ask summary --task T-1 --write out');
  const intent = box.read('out/intent.md');
  expect(intent.match(/^#.*/gm)).toEqual([
    '# Intent of T-1',
    '## Delegated decisions',
    '## Proposed constraints',
    '## Answers',
    '## Verified facts',
    '## Open questions',
  ]);
  expect(intent).toContain('\\<b\\>idempotent\\</b\\>** Source: payments/index.mjs:40');
  box.write({ 'out/spec.md': 'Mine' });
  expect([(await box.deck('ask summary --task T-1 --write out')).code, box.read('out/spec.md')]).toEqual([1, 'Mine']);
});

test.each(['stop', 'change'])('a %s is refused for a task that nothing knows', async (verdict) => {
  const box = shopWithBoard([{ id: 'SHOP-2' }], { git: false });
  await callIn(box, askRound, round([question('Keep rows?')]), { vars: { DECK_SESSION: 'T-1' } });
  const judge = (task) => callIn(box, judgeStage, { task, verdict, text: 'Not now' });
  await expect(judge('SHPO-2')).rejects.toMatchObject({ code: 'not_found', next: expect.stringContaining('SHOP-2') });
  for (const task of ['T-1', 'SHOP-2']) expect((await judge(task)).summaries[0].verdict.kind).toBe(verdict);
  box.write({ 'board.yaml': 'tasks: [' });
  expect((await judge('SHOP-3')).summaries[0].verdict.kind).toBe(verdict);
});

test("a step names its question, and a search tells the agent's decision from an answer", async () => {
  const box = shop({ git: false });
  const [{ id }] = (await ask(box, 'Keep rows?', { owner: 'Bo' })).questions;
  const step = { title: 'Have Bo answer: Keep rows?', command: `deck ask resolve ${id} TEXT` };
  expect((await box.bundle()).verdict.steps[0]).toMatchObject(step);
  expect((await callIn(box, showStageSummaries, T1)).summaries.map(describeStage)[1]).toBe(
    'The spec needs no approval.',
  );
  await callIn(box, delegateConsultation, { id });
  await callIn(box, decideConsultation, { id, text: 'Keep' }, AGENT);
  const { matches } = await callIn(box, searchSettled, { query: 'keep rows' });
  expect(matches[0]).toMatchObject({ id, text: 'Decided by the agent: Keep' });
});
